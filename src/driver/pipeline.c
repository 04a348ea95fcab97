#include "driver/pipeline.h"

#include <errno.h>
#include <string.h>

#include "base/diagnostic.h"
#include "diff/diff.h"
#include "driver/dependencies.h"
#include "driver/device_check.h"
#include "driver/fitting.h"
#include "driver/program_options.h"
#include "driver/report/report.h"
#include "edges/edges.h"
#include "front/respell/respell.h"
#include "kernel/kernel.h"
#include "rewrite/declarations.h"

static Text *start_part(Context *context, Products *products, dshade_part part)
{
    products->parts[part] = (Text){.arena = context->arena};
    return &products->parts[part];
}

/* Source or SPIR-V, and the report of it. */
static Text write_output(Context *context, const Options *options, Translation *made, Products *products)
{
    const Preprocessed *file = made->source.file;
    Edits edits = plan_edits(made->source.map, file->dialect, options->splice.only_derivatives);
    if (has_errors(context))
        return (Text){0};
    products->changes_text = edits.count;
    SpliceOptions splicing = options->splice;
    splicing.kept_macros = &made->source.map->module->kept_macros;
    Text output = made->source.text = splice(context, file, edits, made->source.map->reached, splicing);
    if (!has_errors(context) && options->front.for_spirv) {
        made->module = compile_to_spirv(context, &made->source, &options->spirv);
        output = made->module.output;
    }
    if (has_errors(context) || !options->bindings_file)
        return output;
    if (!options->front.for_spirv) {
        size_t reported = context->diagnostics.count;
        made->source.text = splice(
            context, file, edits, made->source.map->reached,
            (SpliceOptions){.line_directives = true, .is_read_again = true, .kept_macros = splicing.kept_macros});
        withdraw_errors(context, reported); /* what matters of it has been said */
    }
    products->parts[DSHADE_REPORT_JSON] = report_as_json(context, options, made);
    return output;
}

static Text translate(Context *context, const Options *options, Text input, const Preprocessed *file,
                      const Mapping *mapping, Products *products);

/* If the backward derivative is refused, making it here gives the messages with their places. */
static void check_on_device(Context *context, const Options *options, Text input, const Preprocessed *file,
                            const Function *entry, Text *verdicts)
{
    const char *refusal = check_entry_point(context, options, file, input, entry, verdicts), *name = entry->stem;
    if (!refusal)
        return;
    Options backward = *options;
    backward.front.checked = backward.front.forward = (Strings){0};
    backward.front.backward = (Strings){&name, 1, 1};
    backward.bindings_file = NULL;
    backward.spirv.entry = name;
    translate(context, &backward, input, file, NULL, &(Products){0});
    if (!has_errors(context))
        report_error(context, entry->span, "'%s' cannot be checked: %s", name, refusal);
}

/* The file with its derivatives. Nothing once there is an error, or for a --check with no OUT. */
static Text translate(Context *context, const Options *options, Text input, const Preprocessed *file,
                      const Mapping *mapping, Products *products)
{
    Text nothing = {0}, report = {.arena = context->arena};
    Functions checked = {0};
    SourceMap *map = read_module(context, file, &options->front, &checked);
    Module *module = map->module;
    if (has_errors(context))
        return nothing;

    Functions asked_for = module->requested;
    request_derivatives(module, checked);
    DiffOptions diff = {options->budget, options->dump_ir ? start_part(context, products, DSHADE_IR) : NULL,
                        options->report ? &report : NULL};
    add_edges(module, diff.report);
    if (has_errors(context))
        return nothing;
    Platform platform = options->platform ? options->platform : platform_of_file(map, options->front.for_spirv);
    if (platform == PLATFORM_WEBGPU) /* it has no fence that one thread can pass alone */
        module->tape_buffer = NULL;
    Kernels *kernels = expose_memory(module, file->dialect, kernel_options_for(platform, options->kernel));
    if (!has_errors(context))
        differentiate(module, &diff);
    if (!has_errors(context))
        finish_memory(kernels);
    if (has_errors(context))
        return nothing;
    if (options->report) {
        report_kernels(kernels, &report);
        products->parts[DSHADE_REPORT] = report;
    }

    bool checks = options->front.checked.count;
    if (checks) {
        Text *verdicts = start_part(context, products, DSHADE_VERDICTS);
        if (checked.count)
            *verdicts = check_derivatives(module, checked, &options->check, file->dialect.language);
        for (size_t i = 0; i < map->checked_entry_points.count && !has_errors(context); i++)
            check_on_device(context, options, input, file, map->checked_entry_points.items[i], verdicts);
        if (has_errors(context) || (!options->output && !options->bindings_file))
            return nothing;
        module->requested = asked_for;
    }

    Translation made = {{.file = file, map, &options->preprocess, &options->front}, mapping, .kernels = kernels};
    Text output = write_output(context, options, &made, products);
    return checks && !options->output ? nothing : output;
}

static Preprocessed *preprocess_input(Context *context, Options *options, Text input)
{
    const char *path = options->input ? options->input : "<stdin>";
    Preprocessed *file = options->front.for_spirv
                             ? preprocess_for_spirv(context, path, input, &options->preprocess, &options->spirv)
                             : preprocess(context, path, text_string(&input), input.length, &options->preprocess);
    if (options->front.for_spirv)
        options->front.stage = options->spirv.stage;
    if (!options->preprocess_only)
        respell_slang(context, file, &options->front);
    return file;
}

/* The libraries must know a fragment shader, and not every compiler has a macro that tells. */
static Preprocessed *read_tokens(Context *context, Options *options, Text input)
{
    static const char macro[] = "DSHADE_FRAGMENT";
    size_t reported = context->diagnostics.count;
    Preprocessed *file = preprocess_input(context, options, input);
    if (has_errors(context) || !map_number(&file->macro_names, intern(context, macro)))
        return file;
    size_t warned = context->diagnostics.count;
    Stage stage = options->spirv.stage ? options->spirv.stage : stage_of_entry(context, file, options->spirv.entry);
    withdraw_errors(context, stage == STAGE_FRAGMENT ? reported : warned);
    if (stage != STAGE_FRAGMENT)
        return file;
    PUSH(context->arena, options->preprocess.macros, (MacroOption){true, macro});
    return preprocess_input(context, options, input);
}

/* For --map: reads the input again, with the new entry point after it. */
static const Mapping *add_mapping(Context *context, Options *options, Text input, Preprocessed **file)
{
    Mapping *mapping = map_function(context, *file, &options->map, options->spirv.entry);
    if (!mapping)
        return NULL;
    withdraw_errors(context, 0); /* the second reading repeats the warnings */
    if (mapping->renaming)
        PUSH(context->arena, options->preprocess.macros, (MacroOption){true, mapping->renaming});
    text_format(&input, "\n\n%s%s", options->front.for_spirv ? "#line 1 \"<--map>\"\n" : "", mapping->text);
    *file = read_tokens(context, options, input);
    /* The derivatives may use all that a compute shader has, whatever version the function was written for. */
    Dialect *dialect = &(*file)->dialect;
    int least = dialect->es ? 310 : 430;
    if (dialect->language == LANGUAGE_GLSL && dialect->version && dialect->version < least)
        dialect->version = least;
    return mapping;
}

static Text read_input(Context *context, const char *path, const Text *source)
{
    Text text = {.arena = context->arena};
    int fault = !source ? read_file(context, path, &text) : source->length > MAX_SOURCE_BYTES ? EFBIG : 0;
    if (source && !fault) /* the copy ends in a NUL */
        text_append(&text, source->bytes, source->length);
    if (fault)
        report_error(context, NULL, "cannot read '%s': %s", path ? path : "<stdin>", strerror(fault));
    if (fault == EFBIG)
        report_note(context, NULL, "the limit is %d MiB", MAX_SOURCE_BYTES >> 20);
    return text;
}

/* <dshade/...> is looked for after the user's folders: first what both languages share, then what one has alone. */
static void add_library_folders(Arena *arena, PreprocessOptions *options)
{
    PUSH(arena, options->include_folders, BUILT_IN_FOLDER);
    PUSH(arena, options->include_folders,
         options->dialect.language == LANGUAGE_HLSL ? BUILT_IN_FOLDER "hlsl" : BUILT_IN_FOLDER "glsl");
}

static void compile_input(Context *context, Options *options, const Text *source, Products *products);

/* dshade-fit would find the same errors, but could not give their places. */
static void try_fitting_shader(Context *context, const Options *options, const Tuning *tuning, const char *flag)
{
    Strings flags = flags_for_fitting(context->arena, options);
    PUSH(context->arena, flags, flag);
    Options own = parse_options(context, flags.count, flags.items);
    own.spirv.guard = options->spirv.guard;
    size_t reported = context->diagnostics.count;
    compile_input(context, &own, &tuning->shader, &(Products){0});
    Diagnostics errors = withdraw_errors(context, reported);
    FOR_EACH (i, errors)
        PUSH(context->arena, context->diagnostics, errors.items[i]);
}

static Text fit_file(Context *context, const Options *options, const Preprocessed *file)
{
    static const char header[] = "#include <dshade/shadertoy.h>";
    PreprocessOptions alone = {.dialect.language = LANGUAGE_GLSL};
    add_library_folders(context->arena, &alone);
    const Preprocessed *toy =
        file->dialect.language == LANGUAGE_GLSL ? preprocess(context, "<--fit>", header, strlen(header), &alone) : NULL;
    const Tuning *tuning = prepare_tuning(context, file, toy, &options->front, &options->fit);
    if (!tuning)
        return (Text){0};
    try_fitting_shader(context, options, tuning, "-ofit.spv");
    if (!has_errors(context))
        try_fitting_shader(context, options, tuning, "--bwd=" FIT_PREFIX "shade");
    return has_errors(context) ? (Text){0} : fit_to_picture(context, options, file, tuning);
}

static void add_includes(Context *context, const Preprocessed *file, Products *products)
{
    FOR_EACH (i, file->included_paths) {
        const char *path = file->included_paths.items[i];
        size_t known = 0;
        while (known < products->includes.count && products->includes.items[known] != path)
            known++;
        if (known == products->includes.count && !is_built_in_path(path))
            PUSH(context->arena, products->includes, path);
    }
}

static Text compile_tokens(Context *context, Options *options, Text input, Preprocessed *file, Products *products)
{
    const Mapping *mapping =
        options->map.function && !has_errors(context) ? add_mapping(context, options, input, &file) : NULL;
    add_includes(context, file, products);
    if (has_errors(context))
        return (Text){0};
    return options->preprocess_only ? preprocessed_text(context, file)
           : options->fit.target    ? fit_file(context, options, file)
                                    : translate(context, options, input, file, mapping, products);
}

/* Whether the output is the file itself with changes, and not something made of one program. */
static bool gives_file_back(const Options *options)
{
    return !options->front.for_spirv && !options->preprocess_only && !options->splice.only_derivatives &&
           !options->map.function && (options->output || !options->front.checked.count);
}

static Text compile_programs(Context *context, const Options *options, const Container *container, Products *products)
{
    size_t count = container->programs.count;
    Options *shares = NEW_ARRAY(context->arena, Options, count);
    Preprocessed **files = NEW_ARRAY(context->arena, Preprocessed *, count);
    for (size_t i = 0; i < count && !has_errors(context); i++) {
        shares[i] = options_for_program(options, &container->programs.items[i]);
        files[i] = read_tokens(context, &shares[i], container->programs.items[i].text);
        add_includes(context, files[i], products);
    }
    size_t chief = has_errors(context) ? 0 : share_out_names(context, options, container, files, shares);
    for (size_t i = 0; i < count && !has_errors(context); i++) {
        if (i != chief && !gives_file_back(options))
            continue;
        Products aside = {0}, *made = i == chief ? products : &aside;
        Text output = compile_tokens(context, &shares[i], container->programs.items[i].text, files[i], made);
        if (!gives_file_back(options))
            return output;
        if (made->changes_text && !has_errors(context))
            put_back(context, &container->programs.items[i], output);
    }
    return has_errors(context) ? (Text){0} : container_text(context->arena, container);
}

static void compile_input(Context *context, Options *options, const Text *source, Products *products)
{
    Text input = read_input(context, options->input, source);
    if (has_errors(context))
        return;
    add_library_folders(context->arena, &options->preprocess);
    Container container =
        find_programs(context, options->input ? options->input : "<stdin>", input, options->preprocess.dialect);
    if (has_errors(context))
        return;
    products->parts[DSHADE_OUTPUT] =
        container.programs.count && !options->fit.target
            ? compile_programs(context, options, &container, products)
            : compile_tokens(context, options, input, read_tokens(context, options, input), products);
    if (!has_errors(context) && options->dependency_file)
        products->parts[DSHADE_DEPENDENCIES] = dependency_rule(context, options, products->includes);
}

void run_pipeline(Context *context, Options *options, const Text *source, Products *products)
{
    if (options->help) {
        products->parts[DSHADE_OUTPUT] = help_text(context->arena);
    } else if (options->version) {
        text_format(start_part(context, products, DSHADE_OUTPUT), "dshade %s\n", dshade_version());
    } else {
        products->paths[DSHADE_OUTPUT] = options->output;
        products->paths[DSHADE_REPORT_JSON] = options->bindings_file;
        products->paths[DSHADE_DEPENDENCIES] = options->dependency_file;
        compile_input(context, options, source, products);
    }
}
