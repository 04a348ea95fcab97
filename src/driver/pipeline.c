/* The program: options, the pipeline, and the exit status. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "cli/files.h"
#include "diff/diff.h"
#include "kernel/kernel.h"
#include "rewrite/declarations.h"

enum { STATUS_DONE, STATUS_WRONG_INPUT, STATUS_WRONG_CALL };
enum { MAX_MEMORY_MIB = 1536 };

/* The file with its derivatives. Nothing once there is an error, or for a --check with no OUT. */
static Text translate(Context *context, const Options *options, const Preprocessed *file, Text *bindings)
{
    Text nothing = {0}, report = {.arena = context->arena};
    Functions checked = {0};
    SourceMap *map = read_module(context, file, &options->front, &checked);
    Module *module = map->module;
    if (has_errors(context))
        return nothing;

    Functions asked_for = module->requested;
    request_derivatives(module, checked);
    DiffOptions diff = {options->budget, options->dump_ir ? stderr : NULL, options->report ? &report : NULL};
    Kernels *kernels = expose_memory(module, file->dialect, options->kernel);
    if (!has_errors(context))
        differentiate(module, &diff);
    if (!has_errors(context))
        finish_memory(kernels);
    if (has_errors(context))
        return nothing;
    if (options->report)
        report_kernels(kernels, &report);
    if (options->bindings_file)
        report_kernels_as_json(kernels, bindings);
    fputs(text_string(&report), stderr);

    if (checked.count) {
        Text verdicts = check_derivatives(module, checked, &options->check, file->dialect.language);
        write_output(context, NULL, verdicts);
        if (has_errors(context) || !options->output)
            return nothing;
        module->requested = asked_for;
    }

    Edits edits = plan_edits(map, file->dialect, options->splice.only_derivatives);
    if (has_errors(context))
        return nothing;
    Text source = splice(context, file, edits, map->reached, options->splice);
    if (has_errors(context) || !options->front.for_spirv)
        return source;
    return compile_to_spirv(context, file, source, &options->preprocess, &options->spirv);
}

static Preprocessed *preprocess_input(Context *context, Options *options, Text input)
{
    const char *path = options->input ? options->input : "<stdin>";
    if (!options->front.for_spirv)
        return preprocess(context, path, text_string(&input), input.length, &options->preprocess);
    Preprocessed *file = preprocess_for_spirv(context, path, input, &options->preprocess, &options->spirv);
    options->front.stage = options->spirv.stage;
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

static void run(Context *context, Options *options)
{
    Text input = read_input(context, options->input);
    if (has_errors(context))
        return;
    Preprocessed *file = read_tokens(context, options, input);
    if (has_errors(context))
        return;
    Text bindings = {.arena = context->arena};
    Text output =
        options->preprocess_only ? preprocessed_text(context, file) : translate(context, options, file, &bindings);
    if (!has_errors(context) && bindings.length)
        write_output(context, options->bindings_file, bindings);
    if (!has_errors(context) && options->dependency_file)
        write_dependencies(context, options, file);
    if (!has_errors(context))
        write_output(context, options->output, output);
}

static bool wants_colour(void)
{
    const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0 && !(no_colour && *no_colour);
}

static int obey(Context *context, int count, char **arguments)
{
    Options options = parse_options(context, count, arguments);
    if (has_errors(context))
        return STATUS_WRONG_CALL;
    if (options.help) {
        write_output(context, NULL, help_text(context->arena));
    } else if (options.version) {
        Text version = {.arena = context->arena};
        text_add(&version, "dshade " PACKAGE_VERSION "\n");
        write_output(context, NULL, version);
    } else {
        add_runtime_folders(context->arena, &options.preprocess);
        run(context, &options);
    }
    return has_errors(context) ? STATUS_WRONG_INPUT : STATUS_DONE;
}

/* Whatever grows without bound takes memory to do so, and ends here. Nothing has been written to OUT yet. */
static void run_out_of_memory(void *data, bool past_limit)
{
    const Context *context = data;
    if (past_limit) {
        Context *last_words = context_create();
        report_error(last_words, context->in_hand, "dshade would need more than its limit of %d MiB of memory for this",
                     MAX_MEMORY_MIB);
        report_note(last_words, NULL, "write repeated code as a loop, keep large data in a buffer, or ask for less");
        print_diagnostics(last_words, stderr, wants_colour());
        context_destroy(last_words);
    } else {
        fputs("dshade: error: out of memory\n", stderr);
    }
    _Exit(STATUS_WRONG_INPUT);
}

int main(int argc, char **argv)
{
    /* A limit on file size is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    Context *context = context_create();
    Allowance memory = {(size_t)MAX_MEMORY_MIB << 20, run_out_of_memory, context};
    arena_set_allowance(context->arena, &memory);
    int status = obey(context, argc, argv);
    print_diagnostics(context, stderr, wants_colour());
    context_destroy(context);
    return status;
}
