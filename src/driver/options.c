/* One table describes the options, both to the parser and to --help. */
#include "driver/options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/diagnostic.h"
#include "base/disk.h"
#include "diff/diff.h"
#include "pp/lex.h"

#define SHIFT "N SPACE|all"

/* X(name, spelling, what follows it, help). */
#define OPTIONS(X)                                                                                                     \
    X(OUTPUT, "-o", "OUT", "write to OUT, not to standard output; OUT.spv gets SPIR-V")                                \
    X(FORWARD, "--fwd", "NAME", "add NAME_fwd; 'noise(vec3)' takes one overload")                                      \
    X(BACKWARD, "--bwd", "NAME", "add NAME_bwd")                                                                       \
    X(WRT, "--wrt", "A,B", "only these inputs carry gradients; resources get twins")                                   \
    X(NO_DIFF, "--no-diff", "NAME", "treat the results of function NAME as constants")                                 \
    X(SAMPLER, "--sampler", "NAME=FILTER,ADDRESS", "how that sampler filters; * is all that have no mode")             \
    X(MAP, "--map", "NAME", "add an entry point that maps function NAME over buffers")                                 \
    X(SHARE, "--share", "A,B", "with --map: all elements share these parameters")                                      \
    X(EDGES, "--edges", "FUNCTION:PARAMETER", "add what FUNCTION's jumps give, over the pixel at PARAMETER")           \
    X(BUDGET, "--budget", "BYTES", "memory that a thread's loops may store")                                           \
    X(TAPE, "--tape", NULL, "backward kernels keep the state of long loops in one more buffer")                        \
    X(ONLY_DERIVATIVES, "--only-derivatives", NULL, "write just the new declarations, to include after FILE")          \
    X(LINE_DIRECTIVES, "--line-directives", NULL, "emit #line, so that later errors point at FILE")                    \
    X(REPORT, "--report", NULL, "tell what each derivative stores and recomputes")                                     \
    X(REPORT_JSON, "--report-json", "FILE", "write to FILE all that a host needs to run the output")                   \
    X(PLATFORM, "--target", "KIND", "use only what all of vulkan, opengl, webgpu, d3d11 or d3d12 has")                 \
    X(ATOMICS, "--atomics", "native|exchange", "how kernels add floats; native by default in GLSL")                    \
    X(NO_WAVES, "--no-waves", NULL, "use no wave operations to save atomics")                                          \
    X(TWIN_SET, "--twin-set", "N", "put the buffers that dshade declares in that set, and space")                      \
    X(OVERDRAW, "--overdraw", NULL, "a fragment shader's derivative finds each pixel's last fragment")                 \
    X(VALIDATE, "--validate", NULL, "make kernels check their [WriteOnce] promises")                                   \
    X(CHECK, "--check", "NAME", "compare NAME's derivatives with finite differences")                                  \
    X(AT, "--at", "[INPUT=]A,B", "check, or fit, with an input or all parameters at these numbers")                    \
    X(RANGE, "--range", "[INPUT=]LOW:HIGH", "check with an input, or all floats, in this range")                       \
    X(POINTS, "--points", "N", "check at that many points")                                                            \
    X(SECONDS, "--seconds", "N", "check an entry point only where a dispatch ends so soon")                            \
    X(SEED, "--seed", "N", "check at other points, or fit with other restarts")                                        \
    X(FIT, "--fit", "PICTURE.png", "tune the constants that --wrt names until FILE draws that")                        \
    X(PLOT, "--plot", "OUT.png", "with --fit: draw the target, the start, the result and the loss")                    \
    X(STEPS, "--steps", "N", "with --fit: take no more steps")                                                         \
    X(NO_EDGES, "--no-edges", NULL, "with --fit: ignore what a moving edge changes")                                   \
    X(ENTRY, "--entry", "NAME", "the entry point of SPIR-V or of a .slang file; main by default")                      \
    X(STAGE, "--stage", "STAGE", "comp, vert, frag and so on, where FILE does not tell")                               \
    X(TARGET, "--target-env", "vulkan1.N", "for SPIR-V: the version of Vulkan; 1.1 by default")                        \
    X(NARROW_TYPES, "-enable-16bit-types", NULL, "for SPIR-V: HLSL's half has 16 bits")                                \
    X(GLSLANG, "--prefer-glslang", NULL, "for SPIR-V: take glslang's route wherever it can")                           \
    X(LINES, "-g", NULL, "for SPIR-V: add source lines")                                                               \
    X(DISASSEMBLE, "-S", NULL, "write SPIR-V as text")                                                                 \
    X(LANGUAGE, "-x", "hlsl|glsl", "the language, where FILE's extension does not tell")                               \
    X(ROW_MAJOR, "-Zpr", NULL, "HLSL matrices in buffers are row_major unless marked, as for dxc")                     \
    X(COLUMN_MAJOR, "-Zpc", NULL, "they are column_major, which is the default")                                       \
    X(B_SHIFT, "-fvk-b-shift", SHIFT, "for Vulkan, register bK of that space is binding N + K, as for dxc")            \
    X(S_SHIFT, "-fvk-s-shift", SHIFT, "likewise for sK")                                                               \
    X(T_SHIFT, "-fvk-t-shift", SHIFT, "likewise for tK")                                                               \
    X(U_SHIFT, "-fvk-u-shift", SHIFT, "likewise for uK")                                                               \
    X(HLSL_VERSION, "-HV", "2018|2021", "the version of HLSL; 2021 by default")                                        \
    X(FOLDER, "-I", "[ROOT=]FOLDER", "look for included files there too, or for those under ROOT")                     \
    X(DEFINE, "-D", "NAME[=BODY]", "define a macro")                                                                   \
    X(UNDEFINE, "-U", "NAME", "undefine a macro")                                                                      \
    X(INCLUDE, "-include", "FILE", "include that file first")                                                          \
    X(PREPROCESS, "-E", NULL, "only preprocess")                                                                       \
    X(DEPENDENCIES, "-MD", NULL, "also write a make rule that lists the files read")                                   \
    X(DEPENDENCY_FILE, "-MF", "FILE", "write that rule to FILE")                                                       \
    X(DEPENDENCY_TARGET, "-MT", "TARGET", "make TARGET the rule's target")                                             \
    X(DUMP_IR, "--dump-ir", NULL, "show the IR after each stage")                                                      \
    X(HELP, "--help", NULL, "show this help")                                                                          \
    X(VERSION, "--version", NULL, "show the version")

typedef enum OptionKind {
#define X(name, ...) OPTION_##name,
    OPTIONS(X)
#undef X
        OPTION_COUNT
} OptionKind;

static const struct {
    const char *spelling, *operand, *help;
} table[] = {
#define X(name, ...) {__VA_ARGS__},
    OPTIONS(X)
#undef X
};

static const struct {
    const char *extensions;
    Dialect dialect;
} kinds_of_file[] = {
    {".hlsl .hlsli .fx .fxh .usf .ush", {LANGUAGE_HLSL, 2021, false, ENGINE_NONE}},
    {".glsl .comp .frag .vert .geom .tesc .tese .mesh .task .rgen .rint .rahit .rchit .rmiss .rcall",
     {LANGUAGE_GLSL, 0, false, ENGINE_NONE}},
    {".compute .cginc", {LANGUAGE_HLSL, 2018, false, ENGINE_UNITY}},
    {".shader", {LANGUAGE_HLSL, 2018, false, ENGINE_SHADERLAB}},
    {".gdshader .gdshaderinc", {LANGUAGE_GLSL, 300, true, ENGINE_GODOT}},
    {".slang", {LANGUAGE_HLSL, 2021, false, ENGINE_SLANG}},
};

static const char foreign_extensions[] = ".wgsl .metal .msl .air .cu .ptx .cl .c .cc .cpp .dxil .dxbc .cso";

typedef struct Parser {
    Context *context;
    Options options;
    Strings files;
    bool given[OPTION_COUNT];
} Parser;

Text help_text(Arena *arena)
{
    Text text = {.arena = arena};
    text_add(&text, "usage: dshade [options] FILE [-o OUT]\n\n"
                    "Writes an HLSL or GLSL file back with derivative functions added.\n"
                    "A FILE of - is standard input.\n\n");
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++) {
        const char *operand = table[kind].operand ? table[kind].operand : "";
        text_format(&text, "  %-24s %s\n", format_string(arena, "%s %s", table[kind].spelling, operand),
                    table[kind].help);
    }
    text_add(&text, "\nExit status: 0 done, 1 the input is wrong or a check failed, 2 the call is wrong.\n");
    return text;
}

static void refuse(Parser *parser, OptionKind kind, const char *value)
{
    report_error(parser->context, NULL, "expected %s after %s, but found '%s'", table[kind].operand,
                 table[kind].spelling, value);
}

static size_t whole_number(Parser *parser, OptionKind kind, const char *value, unsigned least)
{
    char *end;
    errno = 0;
    unsigned long long number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || errno || number < least || number > INT32_MAX)
        report_error(parser->context, NULL, "expected a whole number from %u to %d after %s, but found '%s'", least,
                     INT32_MAX, table[kind].spelling, value);
    return number;
}

static void add_names(Parser *parser, OptionKind kind, Strings *names, const char *list)
{
    size_t before = names->count;
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ", "))
        PUSH(parser->context->arena, *names, intern_bytes(parser->context, at, strcspn(at, ", ")));
    if (names->count == before)
        refuse(parser, kind, list);
}

static void add_edge_flag(Parser *parser, const char *value)
{
    const char *colon = strrchr(value, ':');
    if (!colon || colon == value || colon[-1] == ':' || !colon[1]) {
        refuse(parser, OPTION_EDGES, value);
        return;
    }
    PUSH(parser->context->arena, parser->options.front.with_edges,
         intern_bytes(parser->context, value, (size_t)(colon - value)));
    PUSH(parser->context->arena, parser->options.front.pixels, colon + 1);
}

static void add_macro(Parser *parser, OptionKind kind, const char *value)
{
    if (!is_identifier_byte(*value) || isdigit((unsigned char)*value))
        refuse(parser, kind, value);
    PUSH(parser->context->arena, parser->options.preprocess.macros, (MacroOption){kind == OPTION_DEFINE, value});
}

static void add_placement(Parser *parser, OptionKind kind, const char *value)
{
    Context *context = parser->context;
    const char *equals = strchr(value, '='), *at = equals ? equals + 1 : value;
    Placement placement = {equals ? intern_bytes(context, value, (size_t)(equals - value)) : NULL,
                           .is_range = kind == OPTION_RANGE};
    bool valid = equals != value;
    for (char *end; valid; at = end + 1) {
        PUSH(context->arena, placement.numbers, strtod(at, &end));
        valid = end > at && isfinite(LAST(placement.numbers)) && (!*end || *end == (placement.is_range ? ':' : ','));
        if (!*end)
            break;
    }
    if (!valid || (placement.is_range &&
                   (placement.numbers.count != 2 || placement.numbers.items[0] > placement.numbers.items[1])))
        refuse(parser, kind, value);
    PUSH(context->arena, parser->options.check.placements, placement);
}

static void add_sampler(Parser *parser, OptionKind kind, const char *value)
{
    Context *context = parser->context;
    const char *equals = strchr(value, '='), *comma = equals ? strchr(equals, ',') : NULL;
    if (!comma || equals == value) {
        refuse(parser, kind, value);
        return;
    }
    Name filter = intern_bytes(context, equals + 1, (size_t)(comma - equals - 1));
    SamplerOption option = {intern_bytes(context, value, (size_t)(equals - value)),
                            {filter_named(filter), address_named(comma + 1)}};
    if (!option.mode.filter)
        report_error(context, NULL, "expected " FILTER_CHOICES " as the filter of --sampler, but found '%s'", filter);
    if (!option.mode.address)
        report_error(context, NULL, "expected " ADDRESS_CHOICES " as the address mode of --sampler, but found '%s'",
                     comma + 1);
    PUSH(context->arena, parser->options.front.samplers, option);
}

/* Whether it is the second of the option's two words. */
static bool choose(Parser *parser, OptionKind kind, const char *value, const char *first, const char *second)
{
    if (strcmp(value, first) != 0 && strcmp(value, second) != 0)
        refuse(parser, kind, value);
    return !strcmp(value, second);
}

/* `value` is empty for an option that takes none. */
static void obey(Parser *parser, OptionKind kind, const char *value)
{
    Arena *arena = parser->context->arena;
    Options *options = &parser->options;
    Dialect *dialect = &options->preprocess.dialect;
    if (is_listed(table[kind].spelling, "-o -I -include -MF --report-json --fit --plot"))
        value = with_plain_slashes(arena, value);
    switch (kind) {
    case OPTION_OUTPUT: options->output = strcmp(value, "-") ? value : NULL; break;
    case OPTION_FORWARD: PUSH(arena, options->front.forward, value); break;
    case OPTION_BACKWARD: PUSH(arena, options->front.backward, value); break;
    case OPTION_WRT: add_names(parser, kind, &options->front.wrt, value); break;
    case OPTION_SAMPLER: add_sampler(parser, kind, value); break;
    case OPTION_MAP: options->map.function = value; break;
    case OPTION_SHARE: add_names(parser, kind, &options->map.shared, value); break;
    case OPTION_NO_DIFF: PUSH(arena, options->front.no_diff, value); break;
    case OPTION_REPORT_JSON: options->bindings_file = value; break;
    case OPTION_PLATFORM:
        if (!(options->platform = platform_named(value)))
            report_error(parser->context, NULL,
                         "expected vulkan, opengl, webgpu, d3d11 or d3d12 after --target, but found '%s'", value);
        break;
    case OPTION_ATOMICS:
        options->kernel.atomics = choose(parser, kind, value, "native", "exchange") ? ATOMICS_EXCHANGE : ATOMICS_NATIVE;
        break;
    case OPTION_TWIN_SET:
        options->front.twin_set = (int64_t)whole_number(parser, kind, value, 0);
        options->front.has_twin_set = true;
        break;
    case OPTION_EDGES: add_edge_flag(parser, value); break;
    case OPTION_BUDGET: options->budget = whole_number(parser, kind, value, 0); break;
    case OPTION_CHECK: PUSH(arena, options->front.checked, value); break;
    case OPTION_AT:
    case OPTION_RANGE: add_placement(parser, kind, value); break;
    case OPTION_POINTS: options->check.points = whole_number(parser, kind, value, 1); break;
    case OPTION_SECONDS: options->check.seconds = whole_number(parser, kind, value, 1); break;
    case OPTION_SEED: options->check.seed = whole_number(parser, kind, value, 0); break;
    case OPTION_LANGUAGE:
        dialect->language = choose(parser, kind, value, "hlsl", "glsl") ? LANGUAGE_GLSL : LANGUAGE_HLSL;
        break;
    case OPTION_HLSL_VERSION: dialect->version = choose(parser, kind, value, "2018", "2021") ? 2021 : 2018; break;
    case OPTION_FIT: options->fit.target = value; break;
    case OPTION_PLOT: options->fit.plot = value; break;
    case OPTION_STEPS: options->fit.steps = whole_number(parser, kind, value, 1); break;
    case OPTION_NO_EDGES: options->fit.has_no_edges = true; break;
    case OPTION_ENTRY: options->front.entry = options->fit.entry = options->spirv.entry = value; break;
    case OPTION_STAGE:
        if (!(options->spirv.stage = stage_named(value)))
            report_error(parser->context, NULL,
                         "expected a stage such as comp, vert or frag after --stage, but found '%s'", value);
        break;
    case OPTION_TARGET:
        if (!(options->spirv.target = target_named(value)))
            report_error(parser->context, NULL,
                         "expected vulkan1.0, 1.1, 1.2 or 1.3 after --target-env, but found '%s'", value);
        break;
    case OPTION_FOLDER: PUSH(arena, options->preprocess.include_folders, value); break;
    case OPTION_DEFINE:
    case OPTION_UNDEFINE: add_macro(parser, kind, value); break;
    case OPTION_INCLUDE: PUSH(arena, options->preprocess.forced_includes, value); break;
    case OPTION_DEPENDENCY_FILE: options->dependency_file = value; break;
    case OPTION_DEPENDENCY_TARGET: PUSH(arena, options->dependency_targets, value); break;
    case OPTION_HELP: options->help = true; break;
    case OPTION_VERSION: options->version = true; break;
    case OPTION_PREPROCESS: options->preprocess_only = true; break;
    case OPTION_REPORT: options->report = true; break;
    case OPTION_OVERDRAW: options->front.has_overdraw = true; break;
    case OPTION_TAPE: options->front.has_tape = true; break;
    case OPTION_VALIDATE: options->front.validate = true; break;
    case OPTION_NO_WAVES: options->kernel.no_waves = true; break;
    case OPTION_DUMP_IR: options->dump_ir = true; break;
    case OPTION_ONLY_DERIVATIVES: options->splice.only_derivatives = options->front.is_header = true; break;
    case OPTION_LINE_DIRECTIVES: options->splice.line_directives = true; break;
    case OPTION_DISASSEMBLE: options->spirv.disassembles = true; break;
    case OPTION_GLSLANG: options->spirv.prefers_glslang = true; break;
    case OPTION_LINES: options->spirv.has_lines = true; break;
    case OPTION_NARROW_TYPES: options->spirv.has_16_bit_types = true; break;
    case OPTION_ROW_MAJOR: options->front.matrix_order = ORDER_ROWS; break;
    case OPTION_COLUMN_MAJOR: options->front.matrix_order = ORDER_COLUMNS; break;
    case OPTION_DEPENDENCIES: /* settle_outputs names its file */
    case OPTION_B_SHIFT:      /* add_shift takes these, which have two values */
    case OPTION_S_SHIFT:
    case OPTION_T_SHIFT:
    case OPTION_U_SHIFT:
    case OPTION_COUNT: break;
    }
}

/* OPTION_COUNT for none. Sets `*value` where the argument holds that too: `-Iinclude`, `--bwd=f`. */
static OptionKind find_option(const char *argument, const char **value)
{
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++) {
        size_t length = strlen(table[kind].spelling);
        if (strncmp(argument, table[kind].spelling, length) != 0)
            continue;
        bool is_long = argument[1] == '-';
        if (!argument[length])
            return kind;
        if (table[kind].operand && (!is_long || argument[length] == '=')) {
            *value = argument + length + is_long;
            return kind;
        }
    }
    return strcmp(argument, "-h") ? OPTION_COUNT : OPTION_HELP;
}

static void add_shift(Parser *parser, OptionKind kind, const char *amount, const char *space)
{
    RegisterShift shift = {"bstu"[kind - OPTION_B_SHIFT], (int64_t)whole_number(parser, kind, amount, 0),
                           strcmp(space, "all") ? (int64_t)whole_number(parser, kind, space, 0) : UNSAID};
    PUSH(parser->context->arena, parser->options.front.shifts, shift);
}

static bool is_shader_flag(OptionKind kind)
{
    return !is_listed(table[kind].spelling,
                      "-o --fwd --bwd --only-derivatives --line-directives --report --report-json --validate --check "
                      "--at --range --points --seconds --seed --entry -g -S -MD -MF -MT --dump-ir");
}

static bool is_fit_flag(OptionKind kind)
{
    return is_listed(table[kind].spelling, "--no-diff --sampler --edges --budget -HV -enable-16bit-types");
}

/* Gives how many of the `count` arguments it took. */
static size_t take_option(Parser *parser, size_t count, const char *const *arguments)
{
    const char *values[2] = {0};
    OptionKind kind = find_option(arguments[0], &values[0]);
    if (kind == OPTION_COUNT) {
        report_error(parser->context, NULL, "unknown option '%s'; dshade --help lists them", arguments[0]);
        return 1;
    }
    parser->given[kind] = true;
    bool is_shift = kind >= OPTION_B_SHIFT && kind <= OPTION_U_SHIFT;
    size_t taken = 1, needed = is_shift ? 2 : table[kind].operand != NULL;
    for (size_t i = values[0] != NULL; i < needed && taken < count; i++)
        values[i] = arguments[taken++];
    if (needed && (!values[needed - 1] || !*values[needed - 1]))
        report_error(parser->context, NULL, "expected %s after %s", table[kind].operand, table[kind].spelling);
    else if (is_shift)
        add_shift(parser, kind, values[0], values[1]);
    else
        obey(parser, kind, needed ? values[0] : "");
    for (size_t i = 0; i < taken && is_shader_flag(kind); i++)
        PUSH(parser->context->arena, parser->options.shader_flags, arguments[i]);
    for (size_t i = 0; i < taken && is_fit_flag(kind); i++)
        PUSH(parser->context->arena, parser->options.fit_flags, arguments[i]);
    return taken;
}

/* From its dot on; empty where there is none. */
static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

static const char *lower_extension(Arena *arena, const char *path)
{
    Text text = {.arena = arena};
    for (const char *at = path ? extension_of(path) : ""; *at; at++)
        text_format(&text, "%c", *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return text_string(&text);
}

/* NULL where its extension tells nothing. */
static const Dialect *dialect_of_path(Arena *arena, const char *path)
{
    const char *extension = lower_extension(arena, path);
    for (size_t i = 0; i < COUNT_OF(kinds_of_file) && *extension; i++)
        if (is_listed(extension, kinds_of_file[i].extensions))
            return &kinds_of_file[i].dialect;
    return NULL;
}

static void settle_dialect(Parser *parser)
{
    const char *input = parser->options.input;
    Dialect *dialect = &parser->options.preprocess.dialect;
    const Dialect *named = dialect_of_path(parser->context->arena, input);
    int version = dialect->version;
    if (named && (!parser->given[OPTION_LANGUAGE] || named->language == dialect->language))
        *dialect = *named;
    else if (!parser->given[OPTION_LANGUAGE])
        report_error(parser->context, NULL, "cannot tell the language of '%s'; pass -x hlsl or -x glsl",
                     input ? input : "<stdin>");
    else if (dialect->language == LANGUAGE_GLSL)
        dialect->version = 0;
    if (dialect->language == LANGUAGE_HLSL && parser->given[OPTION_HLSL_VERSION])
        dialect->version = version;
}

/* dshade writes the input's language, so a name that promises another would mislead the next tool. */
static void refuse_foreign_output(Parser *parser)
{
    const Options *options = &parser->options;
    Arena *arena = parser->context->arena;
    Language language = options->preprocess.dialect.language;
    const char *extension = lower_extension(arena, options->output);
    const Dialect *named = dialect_of_path(arena, options->output);
    bool keeps_extension = !strcmp(extension, lower_extension(arena, options->input));
    if (!*extension || keeps_extension || options->spirv.disassembles || has_errors(parser->context) ||
        (named ? named->language == language : !is_listed(extension, foreign_extensions)))
        return;
    report_error(parser->context, NULL, "'%s' names another language, but the output is %s, as the input is",
                 options->output, language == LANGUAGE_HLSL ? "HLSL" : "GLSL");
    report_note(parser->context, NULL, "write SPIR-V to a .spv file, and translate that with naga or SPIRV-Cross");
}

static void settle_input(Parser *parser)
{
    Context *context = parser->context;
    Strings files = parser->files;
    if (files.count > 1) {
        report_error(context, NULL, "expected one input file, but found '%s' and '%s'", files.items[0], files.items[1]);
        return;
    }
    if (!files.count && !parser->given[OPTION_LANGUAGE]) {
        report_error(context, NULL, "no input file; the usage is: dshade [options] FILE [-o OUT]");
        return;
    }
    parser->options.input =
        files.count && strcmp(files.items[0], "-") != 0 ? with_plain_slashes(context->arena, files.items[0]) : NULL;
    settle_dialect(parser);
    refuse_foreign_output(parser);
}

static void settle_outputs(Parser *parser)
{
    Context *context = parser->context;
    Options *options = &parser->options;
    const char *output = options->output;
    if (parser->given[OPTION_DEPENDENCIES] && !options->dependency_file) {
        if (output)
            options->dependency_file =
                format_string(context->arena, "%.*s.d", (int)(extension_of(output) - output), output);
        else
            report_error(context, NULL, "-MD needs -o or -MF, to name its file");
    }
    if (options->dependency_file && !output && !options->dependency_targets.count)
        report_error(context, NULL, "-MF needs -o or -MT, to name the rule's target");
    if (options->dependency_targets.count && !options->dependency_file && !parser->given[OPTION_DEPENDENCIES])
        report_error(context, NULL, "-MT needs -MD or -MF");
}

/* Of `blur.frag`, or of `blur.frag.hlsl`. */
static Stage stage_of_path(Context *context, const char *path)
{
    const char *last = extension_of(path), *before = extension_of(intern_bytes(context, path, (size_t)(last - path)));
    Stage stage = *last ? stage_named(last + 1) : STAGE_UNSAID;
    return stage || !*before ? stage : stage_named(before + 1);
}

static void settle_spirv(Parser *parser)
{
    Options *options = &parser->options;
    SpirvOptions *spirv = &options->spirv;
    if (!spirv->stage && options->input)
        spirv->stage = stage_of_path(parser->context, options->input);
    options->front.stage = spirv->stage;
    if (!spirv->disassembles && !(options->output && !strcasecmp(extension_of(options->output), ".spv")))
        return;
    options->front.for_spirv = options->spirv.gathers_uniforms = true;
    options->splice.line_directives = options->splice.is_read_again = true;
    if (options->splice.only_derivatives)
        report_error(parser->context, NULL, "--only-derivatives writes a header, which cannot be SPIR-V");
}

static void settle_platform(Parser *parser)
{
    Options *options = &parser->options;
    Dialect *dialect = &options->preprocess.dialect;
    check_platform(parser->context, options->platform, dialect->language, options->front.for_spirv);
    if (options->platform && options->kernel.atomics == ATOMICS_NATIVE)
        report_error(parser->context, NULL, "not every device of a --target has native atomics; drop one of the two");
    if (options->platform == PLATFORM_D3D11 && !parser->given[OPTION_HLSL_VERSION])
        dialect->version = 2018; /* which is nearest to what FXC reads */
}

static void settle_matrix_order(Parser *parser)
{
    if (parser->given[OPTION_ROW_MAJOR] && parser->given[OPTION_COLUMN_MAJOR])
        report_error(parser->context, NULL, "-Zpr and -Zpc contradict each other; drop one of them");
}

static void settle_check(Parser *parser)
{
    for (OptionKind kind = OPTION_AT; kind <= OPTION_SEED; kind++)
        if (parser->given[kind] && !parser->given[OPTION_CHECK] && !parser->given[OPTION_FIT])
            report_error(parser->context, NULL, "%s needs --check NAME", table[kind].spelling);
    if (parser->given[OPTION_CHECK] && parser->given[OPTION_PREPROCESS])
        report_error(parser->context, NULL, "-E stops before --check could run; drop one of them");
}

static bool mentions_macro(const Options *options, const char *name)
{
    FOR_EACH (i, options->preprocess.macros)
        if (!strncmp(options->preprocess.macros.items[i].text, name, strlen(name)))
            return true;
    return false;
}

static void settle_fit(Parser *parser)
{
    Context *context = parser->context;
    const Options *options = &parser->options;
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++) {
        bool is_own = kind >= OPTION_FIT && kind <= OPTION_NO_EDGES;
        if (parser->given[kind] && is_own && !options->fit.target)
            report_error(context, NULL, "%s needs --fit PICTURE.png", table[kind].spelling);
        if (parser->given[kind] && !is_own && options->fit.target && !is_fit_flag(kind) &&
            !is_listed(table[kind].spelling, "-o --wrt --at --seed --entry --stage -x -I -D -U -include -MD -MF -MT"))
            report_error(context, NULL, "%s has no meaning with --fit", table[kind].spelling);
    }
    if (!options->fit.target)
        return;
    if (options->preprocess.dialect.language == LANGUAGE_GLSL && !mentions_macro(options, "HW_PERFORMANCE"))
        add_macro(parser, OPTION_DEFINE, "HW_PERFORMANCE"); /* as dshade/shadertoy.h has it */
    if (!options->front.wrt.count)
        report_error(context, NULL, "--fit needs --wrt, to name the constants to tune");
    if (options->front.for_spirv && !parser->given[OPTION_DISASSEMBLE])
        report_error(context, NULL, "--fit writes source, not SPIR-V");
    FOR_EACH (i, options->check.placements)
        if (!options->check.placements.items[i].name && !options->check.placements.items[i].is_range)
            report_error(context, NULL, "with --fit, --at needs the name of a uniform, as in --at iTime=2");
}

static void settle_map(Parser *parser)
{
    Options *options = &parser->options;
    if (options->map.function)
        options->front.stage = options->spirv.stage = STAGE_COMPUTE;
    else if (options->map.shared.count)
        report_error(parser->context, NULL, "--share needs --map NAME");
}

Options parse_options(Context *context, size_t count, const char *const *arguments)
{
    Parser parser = {.context = context};
    Options *options = &parser.options;
    *options = (Options){
        .budget = DEFAULT_BUDGET, .preprocess.dialect.version = 2021, .check.seconds = 5, .spirv.entry = "main"};
    bool only_files = false;
    for (size_t i = 0; i < count; i++) {
        if (only_files || arguments[i][0] != '-' || !arguments[i][1])
            PUSH(context->arena, parser.files, arguments[i]);
        else if (!strcmp(arguments[i], "--"))
            only_files = true;
        else
            i += take_option(&parser, count - i, arguments + i) - 1;
    }
    if (!options->help && !options->version && !has_errors(context)) {
        settle_input(&parser);
        settle_outputs(&parser);
        settle_spirv(&parser);
        settle_platform(&parser);
        settle_matrix_order(&parser);
        settle_check(&parser);
        settle_fit(&parser);
        options->kernel.may_go_to_direct3d =
            options->preprocess.dialect.language == LANGUAGE_HLSL && !options->front.for_spirv;
        options->kernel.is_interpreted = parser.given[OPTION_CHECK];
        settle_map(&parser);
    }
    return *options;
}
