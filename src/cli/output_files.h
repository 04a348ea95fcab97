/* Writes a file whole, or not at all. */
#ifndef DSHADE_CLI_OUTPUT_FILES_H
#define DSHADE_CLI_OUTPUT_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* A NULL path is standard output. False, with errno set, where it fails. */
bool write_output(const char *path, const char *bytes, size_t length);

#endif
