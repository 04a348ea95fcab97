/* All that the compiler needs of the system's files. Paths are UTF-8, with '/' between their parts. */
#ifndef DSHADE_BASE_DISK_H
#define DSHADE_BASE_DISK_H

#include <stdio.h>

#include "base/context.h"

/* A path that the user gave, with '/' for whatever else separates its parts on this system. */
const char *with_plain_slashes(Arena *arena, const char *path);
/* The length of the "/" that a path starts with, or on Windows of its "C:/", "C:" or "//"; else 0. A backslash counts
 * as a slash on Windows. */
size_t path_root_length(const char *path);

/* Whether a path in the wrong letter case may still find its file. */
extern const bool disk_may_ignore_case;

bool disk_has_file(const char *path);
/* NULL, with errno set, where it fails. */
FILE *disk_open(const char *path);
/* As file_identity, but NULL where there is no such file. */
Name disk_identity(Context *context, const char *path);
/* As entry_like. */
const char *disk_entry_like(Context *context, Arena *arena, const char *folder, const char *name);

#endif
