/* The command line. */
#ifndef DSHADE_DRIVER_OPTIONS_H
#define DSHADE_DRIVER_OPTIONS_H

#include "check/check.h"
#include "driver/platforms.h"
#include "driver/spirv/output.h"
#include "front/fit/fit.h"
#include "front/front.h"
#include "front/interface/mapping.h"
#include "kernel/kernel.h"
#include "rewrite/splice.h"

/* What dshade_set_runner was given. */
typedef struct Runner {
    const char *(*call)(void *data, const char *program, const char *order, size_t length); /* may be NULL */
    void *data;
} Runner;

typedef struct Options {
    const char *input;  /* NULL for standard input */
    const char *output; /* NULL for standard output */
    const char *dependency_file, *bindings_file;
    Strings dependency_targets;
    bool help, version, preprocess_only, report, dump_ir;
    size_t budget;
    Platform platform;
    PreprocessOptions preprocess;
    FrontOptions front;
    MapOptions map;
    KernelOptions kernel;
    CheckOptions check;
    FitOptions fit;
    SpliceOptions splice;
    SpirvOptions spirv;
    Strings shader_flags; /* the arguments that say how to read and differentiate the file, and not what to write */
    Strings fit_flags;    /* those that still count once it has been preprocessed */
    Runner runner;
} Options;

/* The arguments lack the program's name. Reports an error for each thing that is wrong with the call. */
Options parse_options(Context *context, size_t count, const char *const *arguments);

Text help_text(Arena *arena);

#endif
