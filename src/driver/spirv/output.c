/* Chooses the route, and has SPIRV-Tools judge what comes of it. */
#include <stdlib.h>
#include <string.h>

#include "back/reflect/index.h"
#include "base/diagnostic.h"
#include "driver/spirv/routes.h"
#include "pp/lex.h"

static const Target targets[] = {
    {"vulkan1.0 vulkan", 0, SPIRV_VERSION(1, 0)},
    {"vulkan1.1", 1, SPIRV_VERSION(1, 3)},
    {"vulkan1.2", 2, SPIRV_VERSION(1, 5)},
    {"vulkan1.3", 3, SPIRV_VERSION(1, 6)},
};

const Target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (is_listed(name, targets[i].name))
            return &targets[i];
    return NULL;
}

const Target *target_for(const SpirvOptions *options, Stage stage)
{
    return options->target ? options->target : &targets[stage > STAGE_COMPUTE ? 2 : 1];
}

bool uses_any(const Job *job, const char *names)
{
    for (const Token *token = job->file->tokens.items; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_IDENTIFIER && is_listed(token->text, names))
            return true;
    return false;
}

WriterOptions writer_options(const Job *job)
{
    const SpirvOptions *options = &job->options;
    return (WriterOptions){options->target->version, options->entry, job->file->source->path, options->has_lines,
                           options->has_16_bit_types};
}

static bool is_written_directly(const Shader *shader)
{
    return shader->stage == STAGE_COMPUTE || (shader->dialect.language == LANGUAGE_HLSL &&
                                              (shader->stage == STAGE_VERTEX || shader->stage == STAGE_FRAGMENT));
}

static void restore(Context *context, Diagnostics diagnostics)
{
    FOR_EACH (i, diagnostics)
        PUSH(context->arena, context->diagnostics, diagnostics.items[i]);
}

Text take_answer(Context *context, ToolAnswer answer)
{
    Text text = {.arena = context->arena};
    if (answer.status == TOOL_OUT_OF_MEMORY)
        arena_fail(context->arena);
    hold_outside(context, answer.bytes, free);
    text_append(&text, answer.bytes, answer.length);
    release_held(context);
    return text;
}

static SpirvBinary binary_of(const Job *job, Words words)
{
    return (SpirvBinary){words.items, words.count, job->options.target->vulkan_minor};
}

/* A build without SPIRV-Tools lets every module pass. */
static void validate(const Job *job, Words words)
{
    bool hlsl = job->file->dialect.language == LANGUAGE_HLSL;
    Leniency leniency = {hlsl, !hlsl && uses_any(job, "scalar"), !hlsl && uses_any(job, "std430")};
    ToolAnswer answer = validate_spirv(binary_of(job, words), leniency);
    Text said = take_answer(job->context, answer);
    const char *cause = text_string(&said);
    if (answer.status == TOOL_REFUSED)
        report_error(job->context, job->shader->entry_span, "this shader is not valid for Vulkan 1.%u: %.*s",
                     job->options.target->vulkan_minor, (int)strcspn(cause, "\n"), cause);
}

static bool has_limit(Diagnostics diagnostics)
{
    FOR_EACH (i, diagnostics)
        if (diagnostics.items[i]->is_limit)
            return true;
    return false;
}

void put_obstacles_first(const Job *job, size_t kept)
{
    Diagnostics own = withdraw_errors(job->context, kept);
    restore(job->context, job->obstacles);
    if (job->obstacles.count)
        report_note(job->context, NULL, "glslang was tried in its place, and this stopped it:");
    restore(job->context, own);
}

/* Why glslang cannot be tried, or NULL. */
static const char *bar_to_glslang(const Job *job)
{
    if (!has_glslang)
        return "this dshade was configured --without-glslang";
    if (job->file->dialect.language == LANGUAGE_HLSL && !job->options.guard.call)
        return "that may crash on HLSL, so the library gives it none without dshade_set_guard";
    return NULL;
}

static void refuse_glslang(const Job *job)
{
    restore(job->context, job->obstacles);
    if (!job->obstacles.count)
        report_error(job->context, job->shader->entry_span, "SPIR-V of this stage is not supported without glslang");
    report_note(job->context, NULL, "only glslang could take this shader, and %s; write source, and compile that",
                bar_to_glslang(job));
}

/* Where both routes fail, glslang knows best what is wrong with GLSL, and dshade what is wrong with HLSL. */
static Words fall_back(Job *job, Diagnostics obstacles)
{
    Context *context = job->context;
    size_t reported = context->diagnostics.count;
    bool hlsl = job->file->dialect.language == LANGUAGE_HLSL;
    job->obstacles = obstacles;
    if (has_limit(job->shader->unsupported)) {
        restore(context, job->shader->unsupported);
        return NO_WORDS;
    }
    if (bar_to_glslang(job)) {
        refuse_glslang(job);
        return NO_WORDS;
    }
    Words words = compile_with_glslang(job);
    if (hlsl && words.count)
        report_glslang_pitfalls(job->shader);
    if (hlsl && !has_errors(context))
        conform_to_dxc(job, words);
    if (!has_errors(context))
        validate(job, words);
    if (!hlsl || !has_errors(context))
        return words;
    put_obstacles_first(job, reported);
    return NO_WORDS;
}

static Words compile(Job *job)
{
    size_t reported = job->context->diagnostics.count;
    if (job->options.prefers_glslang && is_written_directly(job->shader)) {
        Words words = fall_back(job, (Diagnostics){0});
        if (!withdraw_errors(job->context, reported).count)
            return words;
    }
    if (!is_written_directly(job->shader))
        return fall_back(job, (Diagnostics){0});
    if (job->shader->unsupported.count)
        return fall_back(job, job->shader->unsupported);
    Words words = write_spirv(job->shader, writer_options(job));
    if (!words.count)
        return fall_back(job, withdraw_errors(job->context, reported));
    validate(job, words);
    return words;
}

static void disassemble(const Job *job, Words words, Text *output)
{
    ToolAnswer answer = disassemble_spirv(binary_of(job, words));
    Text text = take_answer(job->context, answer);
    if (answer.status == TOOL_DONE) {
        add_without_stand_ins(job, text_string(&text), output);
    } else if (answer.status == TOOL_ABSENT) {
        report_error(job->context, NULL, "-S is not supported: this dshade was configured --without-spirv-tools");
        report_note(job->context, NULL, "write a .spv file, and give that to spirv-dis");
    } else {
        report_error(job->context, NULL, "cannot disassemble the module");
    }
}

SpirvModule compile_to_spirv(Context *context, const PlainSource *source, const SpirvOptions *options)
{
    const Preprocessed *original = source->file;
    SpirvModule module = {.output = {.arena = context->arena}};
    Job job = {context, .options = *options};
    size_t reported = context->diagnostics.count;
    job.options.has_16_bit_types |= names_16_bit_type(original);
    job.file =
        preprocess_for_spirv(context, original->source->path, source->text,
                             &(PreprocessOptions){original->dialect, .macros = source->macros->macros}, &job.options);
    restore(context, withdraw_errors(context, reported)); /* its warnings have been given once */
    job.shader =
        has_errors(context) ? NULL : read_shader(context, job.file, options->entry, job.options.stage, source->front);
    if (!job.shader)
        return module;
    if (!job.shader->group.derivative_group) /* the attribute that asked for it may be gone from the text */
        job.shader->group.derivative_group =
            map_number(&source->map->derivative_groups, intern(context, options->entry));
    job.options.stage = job.shader->stage;
    job.options.target = target_for(options, job.options.stage);

    Words words = compile(&job);
    if (has_errors(context))
        return module;
    module = (SpirvModule){replace_stand_ins(&job, words), module.output, job.shader, writer_options(&job),
                           job.options.target->vulkan_minor};
    if (options->disassembles)
        disassemble(&job, words, &module.output);
    else
        text_append(&module.output, (const char *)module.words.items, module.words.count * sizeof(uint32_t));
    return module;
}

Words compile_declarations(const SpirvModule *module)
{
    Shader *shader = module->shader;
    Context *context = shader->module->context;
    if (shader->dialect.language == LANGUAGE_GLSL && is_from_glslang(module->words))
        return NO_WORDS;
    size_t reported = context->diagnostics.count;
    Words words = read_all_bindings(shader) ? write_declarations(shader, module->options) : NO_WORDS;
    withdraw_errors(context, reported);
    return words;
}
