#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): glibc declares realpath only so */
#include "cli/output_files.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Contents {
    const char *bytes;
    size_t length;
} Contents;

static bool write_stream(FILE *stream, Contents text)
{
    return fwrite(text.bytes, 1, text.length, stream) == text.length && !fflush(stream);
}

static bool write_and_close(FILE *stream, Contents text)
{
    if (!stream)
        return false;
    bool written = write_stream(stream, text);
    return !fclose(stream) && written;
}

/* Writes beside `path` and renames. Signals wait meanwhile, so that none leaves the draft behind. */
static bool replace_file(const char *path, mode_t mode, Contents text)
{
    char draft[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (snprintf(draft, sizeof draft, "%.*s.dshade-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int file = mkstemp(draft);
    bool replaced =
        file >= 0 && write_and_close(fdopen(file, "wb"), text) && !chmod(draft, mode) && !rename(draft, path);
    int cause = errno;
    if (file >= 0 && !replaced)
        unlink(draft);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return replaced;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return !fstat(STDOUT_FILENO, &output) && output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

static bool write_file(const char *path, Contents text)
{
    struct stat file;
    if (stat(path, &file)) {
        mode_t mask = umask(0);
        umask(mask);
        return replace_file(path, 0666 & ~mask, text);
    }
    if (is_standard_output(&file))
        return write_stream(stdout, text);
    if (!S_ISREG(file.st_mode))
        return write_and_close(fopen(path, "wb"), text);
    char behind_links[PATH_MAX];
    return realpath(path, behind_links) && replace_file(behind_links, file.st_mode & 0777, text);
}

bool write_output(const char *path, const char *bytes, size_t length)
{
    Contents text = {bytes, length};
    return path ? write_file(path, text) : write_stream(stdout, text);
}
