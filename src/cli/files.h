/* What the program reads and writes. Each function reports its own failure. A NULL path is the standard stream. */
#ifndef DSHADE_CLI_FILES_H
#define DSHADE_CLI_FILES_H

#include "driver/options.h"

Text read_input(Context *context, const char *path);

/* Adds the folders that hold <dshade/...>, if they lie where the program's own place says. */
void add_runtime_folders(Arena *arena, PreprocessOptions *options);

/* A file gets all of `text`, or stays as it was. */
void write_output(Context *context, const char *path, Text text);

/* The rule for make that -MD asks for. */
void write_dependencies(Context *context, const Options *options, const Preprocessed *file);

#endif
