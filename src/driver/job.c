/* dshade.h: runs the pipeline so that nothing that it does can reach the caller, and keeps copies of its results. */
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "driver/pipeline.h"
#include "driver/shader_libraries.h"
#include "driver/surroundings.h"

enum { MIB = 1 << 20, DEFAULT_MEMORY_LIMIT = 1536 * MIB };
#define NO_MEMORY_LIMIT (SIZE_MAX / 2)

typedef struct Blob {
    const char *bytes;
    size_t length;
} Blob;

typedef struct Results {
    Blob parts[PART_COUNT];
    const char *paths[PART_COUNT];
    const dshade_diagnostic *diagnostics;
    const char **includes;
    size_t diagnostic_count, include_count;
} Results;

struct dshade_job {
    Blob source;
    dshade_reader *reader;
    void *reader_data;
    CrashGuard guard;
    Runner runner;
    size_t memory_limit, stack_size;
    bool has_colour;

    dshade_status status;
    Results results;
    Arena *arena; /* that they lie in; may be NULL */
    Allowance kept;
};

/* One call of dshade_compile. Running out of memory, at any depth, jumps back to `escape`. That leaks nothing, since
 * all its arenas lie under one, and the context knows whatever else is held. */
typedef struct Compilation {
    dshade_job *job;
    size_t count;
    const char *const *arguments;
    Allowance memory;
    Arena *arena;
    Context *context;
    Products products;
    jmp_buf escape;
    bool is_past_limit, is_kept;
} Compilation;

const char *dshade_version(void)
{
    return PACKAGE_VERSION;
}

dshade_job *dshade_create(void)
{
    dshade_job *job = calloc(1, sizeof *job);
    if (job)
        job->memory_limit = DEFAULT_MEMORY_LIMIT;
    return job;
}

static void drop_results(dshade_job *job)
{
    if (job->arena)
        arena_destroy(job->arena);
    job->arena = NULL;
    job->results = (Results){0};
}

void dshade_destroy(dshade_job *job)
{
    if (job)
        drop_results(job);
    free(job);
}

void dshade_set_source(dshade_job *job, const char *text, size_t length)
{
    job->source = (Blob){text, length};
}

void dshade_set_reader(dshade_job *job, dshade_reader *reader, void *data)
{
    job->reader = reader;
    job->reader_data = data;
}

void dshade_set_guard(dshade_job *job, dshade_guard *guard, void *data)
{
    job->guard = (CrashGuard){.call = guard, .data = data};
}

void dshade_set_runner(dshade_job *job, dshade_runner *runner, void *data)
{
    job->runner = (Runner){runner, data};
}

void dshade_set_memory_limit(dshade_job *job, size_t bytes)
{
    job->memory_limit = bytes < NO_MEMORY_LIMIT ? bytes : NO_MEMORY_LIMIT;
}

void dshade_set_stack_size(dshade_job *job, size_t bytes)
{
    job->stack_size = bytes;
}

void dshade_set_colour(dshade_job *job, int has_colour)
{
    job->has_colour = has_colour;
}

static _Noreturn void run_out(void *data, bool past_limit)
{
    Compilation *run = data;
    run->is_past_limit = past_limit;
    longjmp(run->escape, 1);
}

/* Whether there was memory enough. */
static bool try_step(Compilation *run, void (*step)(Compilation *))
{
    if (setjmp(run->escape))
        return false;
    step(run);
    return true;
}

static int supply_file(void *data, const char *path, const char **text, size_t *length)
{
    const dshade_job *job = data;
    dshade_reading reading = job->reader(job->reader_data, path, text, length);
    return reading == DSHADE_READ && (*text || !*length) ? 0 : reading == DSHADE_NO_SUCH_FILE ? ENOENT : EIO;
}

static void compile(Compilation *run)
{
    dshade_job *job = run->job;
    run->arena = arena_create(&run->memory);
    Context *context = run->context = context_create(run->arena);
    run->memory.bytes_left = job->memory_limit;
    context->files = (Files){shader_libraries, job->reader ? supply_file : NULL, .data = job};
    if (strtod("0.5", NULL) != 0.5) /* where the system has no locale for one thread */
        report_error(context, NULL, "dshade cannot read numbers in this program's locale; set LC_NUMERIC to \"C\"");
    Options options = parse_options(context, run->count, run->arguments);
    if (has_errors(context)) {
        job->status = DSHADE_WRONG_CALL;
        return;
    }
    options.runner = job->runner;
    options.spirv.guard = job->guard;
    options.spirv.guard.has_colour = job->has_colour;
    Text source = {.bytes = (char *)job->source.bytes, .length = job->source.length};
    run_pipeline(context, &options, source.bytes ? &source : NULL, &run->products);
    job->status = has_errors(context) ? DSHADE_WRONG_INPUT : DSHADE_DONE;
}

/* Reports that the limit on memory was reached, which is what stops any runaway growth. */
static void blame_limit(Compilation *run)
{
    Context *context = run->context;
    context->diagnostics.count = 0;
    report_error(context, context->in_hand, "dshade would need more than its limit of %.8g MiB of memory for this",
                 (double)run->job->memory_limit / MIB);
    report_note(context, NULL, "write repeated code as a loop, keep large data in a buffer, or ask for less");
}

static Blob copy_bytes(Arena *arena, const char *bytes, size_t length)
{
    return (Blob){memcpy(NEW_ARRAY(arena, char, length + 1), bytes, length), length};
}

static const char *copy_string(Arena *arena, const char *string)
{
    return string ? copy_bytes(arena, string, strlen(string)).bytes : NULL;
}

static void keep_diagnostics(Arena *arena, Messages messages, Results *results)
{
    static const dshade_severity severities[] = {
        [SEVERITY_NOTE] = DSHADE_NOTE, [SEVERITY_WARNING] = DSHADE_WARNING, [SEVERITY_ERROR] = DSHADE_ERROR};
    dshade_diagnostic *kept = NEW_ARRAY(arena, dshade_diagnostic, messages.count);
    FOR_EACH (i, messages) {
        const Message *message = &messages.items[i];
        Location at = span_location(&message->span);
        kept[i] = (dshade_diagnostic){severities[message->severity], copy_string(arena, message->text),
                                      message->span.source ? copy_string(arena, at.path) : NULL, at.line, at.column};
    }
    results->diagnostics = kept;
    results->diagnostic_count = messages.count;
}

static void keep_results(Compilation *run)
{
    dshade_job *job = run->job;
    Results *results = &job->results;
    Products *products = &run->products;
    drop_results(job); /* only now, since the source or an argument may be among them */
    job->kept = (Allowance){NO_MEMORY_LIMIT, run_out, .data = run};
    Arena *arena = job->arena = arena_create(&job->kept);
    Messages messages = messages_to_show(run->context);
    keep_diagnostics(arena, messages, results);
    products->parts[DSHADE_MESSAGES] = render_messages(run->context->arena, messages, job->has_colour);
    for (dshade_part part = 0; part < (dshade_part)PART_COUNT; part++) {
        const Text *text = &products->parts[part];
        bool needs_success = part == DSHADE_OUTPUT || part == DSHADE_REPORT_JSON || part == DSHADE_DEPENDENCIES;
        if (text->arena && (job->status == DSHADE_DONE || !needs_success))
            results->parts[part] = copy_bytes(arena, text_string(text), text->length);
        results->paths[part] = copy_string(arena, products->paths[part]);
    }
    results->includes = NEW_ARRAY(arena, const char *, products->includes.count);
    FOR_EACH (i, products->includes)
        results->includes[results->include_count++] = copy_string(arena, products->includes.items[i]);
}

static void work(void *data)
{
    Compilation *run = data;
    run->memory = (Allowance){NO_MEMORY_LIMIT, run_out, .data = run};
    bool has_memory = try_step(run, compile);
    run->memory.bytes_left = NO_MEMORY_LIMIT;
    if (!has_memory && run->is_past_limit)
        has_memory = try_step(run, blame_limit);
    run->is_kept = has_memory && try_step(run, keep_results);
    if (run->context)
        release_held(run->context);
    if (run->arena)
        arena_destroy(run->arena);
}

/* Saying so takes no memory. */
static void fail_for_lack_of_memory(dshade_job *job)
{
    static const char rendered[] = "dshade: error: out of memory\n";
    static const dshade_diagnostic record = {DSHADE_ERROR, .message = "out of memory"};
    drop_results(job);
    job->status = DSHADE_WRONG_INPUT;
    job->results = (Results){
        .parts[DSHADE_MESSAGES] = {rendered, strlen(rendered)}, .diagnostics = &record, .diagnostic_count = 1};
}

dshade_status dshade_compile(dshade_job *job, size_t count, const char *const *arguments)
{
    job->status = DSHADE_WRONG_INPUT;
    Compilation run = {job, count, .arguments = arguments};
    run_in_known_surroundings(work, &run, job->stack_size);
    if (!run.is_kept)
        fail_for_lack_of_memory(job);
    return job->status;
}

const char *dshade_result(const dshade_job *job, dshade_part part, size_t *length)
{
    Blob result = (unsigned)part < PART_COUNT ? job->results.parts[part] : (Blob){0};
    if (length)
        *length = result.length;
    return result.bytes;
}

const char *dshade_result_path(const dshade_job *job, dshade_part part)
{
    return (unsigned)part < PART_COUNT ? job->results.paths[part] : NULL;
}

const dshade_diagnostic *dshade_diagnostic_at(const dshade_job *job, size_t index)
{
    return index < job->results.diagnostic_count ? &job->results.diagnostics[index] : NULL;
}

const char *dshade_include_at(const dshade_job *job, size_t index)
{
    return index < job->results.include_count ? job->results.includes[index] : NULL;
}
