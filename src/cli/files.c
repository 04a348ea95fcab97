#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): glibc declares realpath only so */
#include "cli/files.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diagnostic.h"

Text read_input(Context *context, const char *path)
{
    Text text = {.arena = context->arena};
    FILE *stream = path ? fopen(path, "rb") : stdin;
    if (!stream || !read_stream(stream, &text)) {
        report_error(context, NULL, "cannot read '%s': %s", path ? path : "<stdin>", strerror(errno));
        if (errno == EFBIG)
            report_note(context, NULL, "the limit is %d MiB", MAX_SOURCE_BYTES >> 20);
    }
    if (path && stream)
        fclose(stream);
    return text;
}

void add_runtime_folders(Arena *arena, PreprocessOptions *options)
{
    /* In the build tree, and installed: see runtime/local.mk. */
    static const char *const places[] = {"runtime", "../share/dshade/runtime"};
    char program[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return;
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (realpath(format_string(arena, "%s/%s/dshade/..", program, places[i]), found)) {
            const char *language = options->dialect.language == LANGUAGE_HLSL ? "hlsl" : "glsl";
            PUSH(arena, options->include_folders, format_string(arena, "%s", found));
            PUSH(arena, options->include_folders, format_string(arena, "%s/%s", found, language));
            return;
        }
}

static bool write_stream(FILE *stream, Text text)
{
    return fwrite(text_string(&text), 1, text.length, stream) == text.length && !fflush(stream);
}

static bool write_and_close(FILE *stream, Text text)
{
    if (!stream)
        return false;
    bool written = write_stream(stream, text);
    return !fclose(stream) && written;
}

/* Writes beside `path` and renames. Signals wait meanwhile, so that none leaves the draft behind. */
static bool replace_file(Arena *arena, const char *path, mode_t mode, Text text)
{
    Text draft = {.arena = arena};
    const char *slash = strrchr(path, '/');
    text_format(&draft, "%.*s.dshade-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int file = mkstemp(draft.bytes);
    bool replaced = file >= 0 && write_and_close(fdopen(file, "wb"), text) && !chmod(draft.bytes, mode) &&
                    !rename(draft.bytes, path);
    int cause = errno;
    if (file >= 0 && !replaced)
        unlink(draft.bytes);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return replaced;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return !fstat(STDOUT_FILENO, &output) && output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

static bool write_file(Arena *arena, const char *path, Text text)
{
    struct stat file;
    if (stat(path, &file)) {
        mode_t mask = umask(0);
        umask(mask);
        return replace_file(arena, path, 0666 & ~mask, text);
    }
    if (is_standard_output(&file))
        return write_stream(stdout, text);
    if (!S_ISREG(file.st_mode))
        return write_and_close(fopen(path, "wb"), text);
    char behind_links[PATH_MAX];
    return realpath(path, behind_links) && replace_file(arena, behind_links, file.st_mode & 0777, text);
}

void write_output(Context *context, const char *path, Text text)
{
    if (!(path ? write_file(context->arena, path, text) : write_stream(stdout, text)))
        report_error(context, NULL, "cannot write '%s': %s", path ? path : "<stdout>", strerror(errno));
}

static void add_for_make(Context *context, Text *rule, const char *path)
{
    if (strpbrk(path, "\t\n\r;=|\\"))
        report_error(context, NULL,
                     "make has no way to spell '%s'; a name in a dependency file cannot hold a tab, a line break or "
                     "any of ; = | \\",
                     path);
    for (; *path; path++)
        text_format(rule, "%s%c", strchr(" #:", *path) ? "\\" : *path == '$' ? "$" : "", *path);
}

void write_dependencies(Context *context, const Options *options, const Preprocessed *file)
{
    Text rule = {.arena = context->arena};
    FOR_EACH (i, options->dependency_targets)
        text_format(&rule, "%s%s", i ? " " : "", options->dependency_targets.items[i]);
    if (!options->dependency_targets.count)
        add_for_make(context, &rule, options->output);
    text_add(&rule, options->input ? ": " : ":");
    if (options->input)
        add_for_make(context, &rule, options->input);
    FOR_EACH (i, file->included_paths) {
        text_add(&rule, " \\\n  ");
        add_for_make(context, &rule, file->included_paths.items[i]);
    }
    text_add(&rule, "\n");
    if (!has_errors(context))
        write_output(context, options->dependency_file, rule);
}
