/* Chooses the route, and has SPIRV-Tools judge what comes of it. */
#include <spirv-tools/libspirv.h>
#include <string.h>

#include "base/diagnostic.h"
#include "driver/spirv/routes.h"
#include "pp/lex.h"

static const Target targets[] = {
    {"vulkan1.0 vulkan", 0, SPIRV_VERSION(1, 0)},
    {"vulkan1.1", 1, SPIRV_VERSION(1, 3)},
    {"vulkan1.2", 2, SPIRV_VERSION(1, 5)},
    {"vulkan1.3", 3, SPIRV_VERSION(1, 6)},
};
static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                              SPV_ENV_VULKAN_1_3};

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

static void validate(const Job *job, spv_context tools, Words words)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    bool hlsl = job->file->dialect.language == LANGUAGE_HLSL;
    spvValidatorOptionsSetRelaxBlockLayout(options, hlsl);
    spvValidatorOptionsSetScalarBlockLayout(options, !hlsl && uses_any(job, "scalar"));
    spvValidatorOptionsSetUniformBufferStandardLayout(options, !hlsl && uses_any(job, "std430"));
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_diagnostic fault = NULL;
    if (spvValidateWithOptions(tools, options, &(spv_const_binary_t){words.items, words.count}, &fault) !=
        SPV_SUCCESS) {
        const char *cause = fault ? fault->error : "";
        report_error(job->context, job->shader->entry_span, "this shader is not valid for Vulkan 1.%u: %.*s",
                     job->options.target->vulkan_minor, (int)strcspn(cause, "\n"), cause);
    }
    spvDiagnosticDestroy(fault);
    spvValidatorOptionsDestroy(options);
}

static bool has_limit(Diagnostics diagnostics)
{
    FOR_EACH (i, diagnostics)
        if (diagnostics.items[i]->is_limit)
            return true;
    return false;
}

/* Where both routes fail, glslang knows best what is wrong with GLSL, and dshade what is wrong with HLSL. */
static Words fall_back(const Job *job, spv_context tools, Diagnostics obstacles)
{
    Context *context = job->context;
    size_t reported = context->diagnostics.count;
    bool hlsl = job->file->dialect.language == LANGUAGE_HLSL;
    if (has_limit(job->shader->unsupported)) {
        restore(context, job->shader->unsupported);
        return NO_WORDS;
    }
    Words words = compile_with_glslang(job);
    if (hlsl && words.count)
        report_glslang_pitfalls(job->shader);
    if (hlsl && !has_errors(context))
        conform_to_dxc(job, words);
    if (!has_errors(context))
        validate(job, tools, words);
    if (!hlsl || !has_errors(context))
        return words;
    Diagnostics own = withdraw_errors(context, reported);
    restore(context, obstacles);
    if (obstacles.count)
        report_note(context, NULL, "glslang was tried in its place, and this stopped it:");
    restore(context, own);
    return NO_WORDS;
}

static Words compile(const Job *job, spv_context tools)
{
    if (!is_written_directly(job->shader))
        return fall_back(job, tools, (Diagnostics){0});
    if (job->shader->unsupported.count)
        return fall_back(job, tools, job->shader->unsupported);
    size_t reported = job->context->diagnostics.count;
    Words words = write_spirv(job->shader, writer_options(job));
    if (!words.count)
        return fall_back(job, tools, withdraw_errors(job->context, reported));
    validate(job, tools, words);
    return words;
}

static void disassemble(const Job *job, spv_context tools, Words words, Text *output)
{
    spv_text text = NULL;
    uint32_t style = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    if (spvBinaryToText(tools, words.items, words.count, style, &text, NULL) == SPV_SUCCESS)
        add_without_stand_ins(job, text->str, output);
    else
        report_error(job->context, NULL, "cannot disassemble the module");
    spvTextDestroy(text);
}

Text compile_to_spirv(Context *context, const Preprocessed *original, Text source, const PreprocessOptions *macros,
                      const SpirvOptions *options)
{
    Text output = {.arena = context->arena};
    Job job = {context, .options = *options};
    size_t reported = context->diagnostics.count;
    job.options.has_16_bit_types |= names_16_bit_type(original);
    job.file = preprocess_for_spirv(context, original->source->path, source,
                                    &(PreprocessOptions){original->dialect, .macros = macros->macros}, &job.options);
    restore(context, withdraw_errors(context, reported)); /* its warnings have been given once */
    job.shader = has_errors(context)
                     ? NULL
                     : read_shader(context, job.file, options->entry, job.options.stage, options->is_row_major);
    if (!job.shader)
        return output;
    if (!job.shader->derivative_group)
        job.shader->derivative_group = find_derivative_group(original, options->entry);
    job.options.stage = job.shader->stage;
    job.options.target = target_for(options, job.options.stage);

    spv_context tools = spvContextCreate(environments[job.options.target->vulkan_minor]);
    Words words = compile(&job, tools);
    if (!has_errors(context) && options->disassembles) {
        disassemble(&job, tools, words, &output);
    } else if (!has_errors(context)) {
        words = replace_stand_ins(&job, words);
        text_append(&output, (const char *)words.items, words.count * sizeof *words.items);
    }
    spvContextDestroy(tools);
    return output;
}
