/* For SPIR-V, dshade is the compiler, so it defines what DXC or glslang would.
 *
 * Some of those macros depend on the source, which can be read only with them: its stage, whether it names 16-bit
 * types, and which of GLSL's extensions it asks about. So it is read with a guess, and again where it tested what the
 * guess had wrong. */
#include <string.h>

#include "base/diagnostic.h"
#include "driver/spirv/routes.h"

typedef struct Guess {
    Context *context;
    const char *path;
    Text text;
    PreprocessOptions options;
    const SpirvOptions *spirv;
    Stage stage;
} Guess;

/* DXC's numbers. Every stage of ray tracing is a library to it. */
static const struct {
    const char *name;
    Stage stage;
    int number;
} dxc_stages[] = {
    {"__SHADER_STAGE_PIXEL", STAGE_FRAGMENT, 0},
    {"__SHADER_STAGE_VERTEX", STAGE_VERTEX, 1},
    {"__SHADER_STAGE_GEOMETRY", STAGE_GEOMETRY, 2},
    {"__SHADER_STAGE_HULL", STAGE_TESSCONTROL, 3},
    {"__SHADER_STAGE_DOMAIN", STAGE_TESSEVALUATION, 4},
    {"__SHADER_STAGE_COMPUTE", STAGE_COMPUTE, 5},
    {"__SHADER_STAGE_MESH", STAGE_MESH, 13},
    {"__SHADER_STAGE_AMPLIFICATION", STAGE_TASK, 14},
};
enum { DXC_LIBRARY = 6 };

static void predefine(Guess *guess, const char *name, int value)
{
    PUSH(guess->context->arena, guess->options.of_compiler, (CompilerMacro){name, value});
}

static Preprocessed *read_with(const Guess *guess)
{
    return preprocess(guess->context, guess->path, text_string(&guess->text), guess->text.length, &guess->options);
}

/* DXC takes these names only with -enable-16bit-types. */
bool names_16_bit_type(const Preprocessed *file)
{
    for (const Token *token = file->tokens.items; token->kind != TOKEN_END; token++)
        if (!strncmp(token->text, "float16_t", strlen("float16_t")) ||
            !strncmp(token->text + (*token->text == 'u'), "int16_t", strlen("int16_t")))
            return true;
    return false;
}

/* Whether the file tested or expanded what the compiler had made of the name. */
static bool is_consulted(const Symbol *symbol)
{
    return symbol && !symbol->is_of_option && (symbol->open_test || (symbol->last_call && !symbol->set_by_file));
}

static Preprocessed *read_as_dxc(Guess guess)
{
    static const CompilerMacro constants[] = {{"__hlsl_dx_compiler", 1},
                                              {"__DXC_VERSION_MAJOR", 1},
                                              {"__DXC_VERSION_MINOR", 8},
                                              {"__DXC_VERSION_RELEASE", 2407},
                                              {"__DXC_VERSION_COMMITS", 0},
                                              {"__SHADER_TARGET_MAJOR", 6},
                                              {"__SHADER_TARGET_MINOR", 6},
                                              {"__SHADER_STAGE_LIBRARY", DXC_LIBRARY},
                                              {"__spirv__", 1},
                                              {"__SPIRV_MAJOR_VERSION__", 1}};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        predefine(&guess, constants[i].name, constants[i].value);
    int stage = DXC_LIBRARY;
    for (size_t i = 0; i < COUNT_OF(dxc_stages); i++) {
        predefine(&guess, dxc_stages[i].name, dxc_stages[i].number);
        stage = dxc_stages[i].stage == guess.stage ? dxc_stages[i].number : stage;
    }
    predefine(&guess, "__SHADER_TARGET_STAGE", stage);
    predefine(&guess, "__SPIRV_MINOR_VERSION__", (uint8_t)(target_for(guess.spirv, guess.stage)->version >> 8));

    Name narrow = intern(guess.context, "__HLSL_ENABLE_16_BIT");
    if (!guess.spirv->has_16_bit_types) {
        size_t reported = guess.context->diagnostics.count;
        Preprocessed *file = read_with(&guess);
        if (!is_consulted(map_get(&file->symbol_of_name, narrow)) || !names_16_bit_type(file))
            return file;
        withdraw_errors(guess.context, reported);
    }
    predefine(&guess, narrow, 1);
    return read_with(&guess);
}

static const char *const glslang_stages[] = {[STAGE_VERTEX] = "GL_VERTEX_SHADER",
                                             [STAGE_TESSCONTROL] = "GL_TESSELLATION_CONTROL_SHADER",
                                             [STAGE_TESSEVALUATION] = "GL_TESSELLATION_EVALUATION_SHADER",
                                             [STAGE_GEOMETRY] = "GL_GEOMETRY_SHADER",
                                             [STAGE_FRAGMENT] = "GL_FRAGMENT_SHADER",
                                             [STAGE_COMPUTE] = "GL_COMPUTE_SHADER",
                                             [STAGE_RAYGEN] = "GL_RAY_GENERATION_SHADER_EXT",
                                             [STAGE_INTERSECT] = "GL_INTERSECTION_SHADER_EXT",
                                             [STAGE_ANYHIT] = "GL_ANY_HIT_SHADER_EXT",
                                             [STAGE_CLOSESTHIT] = "GL_CLOSEST_HIT_SHADER_EXT",
                                             [STAGE_MISS] = "GL_MISS_SHADER_EXT",
                                             [STAGE_CALLABLE] = "GL_CALLABLE_SHADER_EXT",
                                             [STAGE_TASK] = "GL_TASK_SHADER_NV",
                                             [STAGE_MESH] = "GL_MESH_SHADER_NV"};

static bool is_glslang_stage(Name name)
{
    return !strncmp(name, "GL_", strlen("GL_")) && strstr(name, "_SHADER");
}

/* Asking glslang takes longer than most shaders do, so those that dshade's own code tests are known without. */
static void predefine_among(Guess *guess, const Preprocessed *file, Strings names)
{
    Strings questions = {0};
    FOR_EACH (i, names) {
        Name name = names.items[i];
        if (is_glslang_stage(name) || is_listed(name, "GL_EXT_control_flow_attributes")) {
            if (!file->dialect.es && (!is_glslang_stage(name) || !strcmp(name, glslang_stages[guess->stage])))
                predefine(guess, name, 1);
        } else if (!is_listed(name, "GL_ES")) {
            PUSH(guess->context->arena, questions, name);
        }
    }
    Job job = {guess->context, file, .options = *guess->spirv};
    job.options.stage = guess->stage;
    job.options.target = target_for(guess->spirv, guess->stage);
    Strings defined = questions.count ? defined_by_glslang(&job, questions) : questions;
    FOR_EACH (i, defined)
        predefine(guess, defined.items[i], 1);
}

/* All but one of glslang's macros start with GL_. Each that turns out to be defined may lead the file to test more. */
static Preprocessed *read_as_glslang(Guess guess)
{
    Context *context = guess.context;
    Map seen = {.arena = context->arena};
    predefine(&guess, "VULKAN", 100);
    for (;;) {
        size_t reported = context->diagnostics.count, known = guess.options.of_compiler.count;
        Preprocessed *file = read_with(&guess);
        Strings names = {0};
        FOR_EACH (i, file->symbols) {
            const Symbol *symbol = file->symbols.items[i];
            if (!is_consulted(symbol) || symbol->assumed || map_number(&seen, symbol->name) ||
                strncmp(symbol->name, "GL_", strlen("GL_")) != 0)
                continue;
            map_put_number(&seen, symbol->name, 1);
            PUSH(context->arena, names, symbol->name);
        }
        predefine_among(&guess, file, names);
        if (guess.options.of_compiler.count == known)
            return file;
        withdraw_errors(context, reported);
    }
}

static Preprocessed *read_as_stage(Guess guess, Stage stage)
{
    guess.stage = stage;
    return (guess.options.dialect.language == LANGUAGE_HLSL ? read_as_dxc : read_as_glslang)(guess);
}

/* The first macro that the file consulted and that differs between stages, or NULL. */
static Name macro_of_stage(const Preprocessed *file)
{
    FOR_EACH (i, file->symbols) {
        Name name = file->symbols.items[i]->name;
        bool differs = file->dialect.language == LANGUAGE_HLSL
                           ? is_listed(name, "__SHADER_TARGET_STAGE __SPIRV_MINOR_VERSION__")
                           : !file->dialect.es && is_glslang_stage(name);
        if (differs && is_consulted(file->symbols.items[i]))
            return name;
    }
    return NULL;
}

/* The one stage that the source shows when it is read as that stage; else STAGE_UNSAID. */
static Stage find_fitting_stage(Guess guess)
{
    Stage found = STAGE_UNSAID;
    size_t fitting = 0, reported = guess.context->diagnostics.count;
    for (Stage stage = STAGE_VERTEX; stage <= STAGE_MESH; stage++) {
        const Preprocessed *file = read_as_stage(guess, stage);
        if (!has_errors(guess.context) && stage_of_entry(guess.context, file, guess.spirv->entry) == stage) {
            found = stage;
            fitting++;
        }
        withdraw_errors(guess.context, reported);
    }
    return fitting == 1 ? found : STAGE_UNSAID;
}

Preprocessed *preprocess_for_spirv(Context *context, const char *path, Text text, const PreprocessOptions *options,
                                   SpirvOptions *spirv)
{
    Guess guess = {context, path, text, *options, spirv, STAGE_UNSAID};
    size_t reported = context->diagnostics.count;
    Preprocessed *file = read_as_stage(guess, spirv->stage ? spirv->stage : STAGE_COMPUTE);
    Name macro = spirv->stage ? NULL : macro_of_stage(file);
    if (!macro)
        return file;
    withdraw_errors(context, reported);
    spirv->stage = find_fitting_stage(guess);
    if (spirv->stage)
        return read_as_stage(guess, spirv->stage);
    report_error(context, NULL, "'%s' tests %s, but does not show one stage that '%s' is for", path, macro,
                 spirv->entry);
    report_note(context, NULL, "name the stage with --stage");
    return file;
}
