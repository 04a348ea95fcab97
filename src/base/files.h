/* Where source text comes from: the disk, or else the library's caller; and the files that are built in. */
#ifndef DSHADE_BASE_FILES_H
#define DSHADE_BASE_FILES_H

#include "base/map.h"
#include "base/text.h"

/* The folder that the built-in files seem to lie in. */
#define BUILT_IN_FOLDER "<built-in>/"

typedef struct BuiltInFile {
    const char *path; /* in lower case */
    const unsigned char *bytes;
    size_t length;
} BuiltInFile;

/* Gives 0 or an errno, which is ENOENT where there is no such file. The text need last only until the next call. */
typedef int FileSupplier(void *data, const char *path, const char **text, size_t *length);

/* A zeroed one is the disk alone. */
typedef struct Files {
    const BuiltInFile *built_in; /* up to one with no path */
    FileSupplier *supplier;      /* takes the place of the disk, and is asked once for each path */
    void *data;
    Map supplied;
} Files;

struct Context;

bool is_built_in_path(const char *path);

/* The path by which to read it, or NULL where it is no file. */
const char *find_file(struct Context *context, const char *path);

/* The entry of `folder` that is `name` in some letter case: the first in byte order, unless one is exact. `name` itself
 * where there is none. `folder` is empty or ends in a slash. */
const char *entry_like(struct Context *context, Arena *arena, const char *folder, const char *name);

/* An interned string that is the same for every path to one file. */
const char *file_identity(struct Context *context, const char *path);

/* Gives 0 or an errno, which is EFBIG past MAX_SOURCE_BYTES. A NULL path is standard input. */
int read_file(struct Context *context, const char *path, Text *text);

#endif
