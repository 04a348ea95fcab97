/* What --fit needs to know of a file: where its numbers stand, and a shader that takes them from the host.
 *
 * That shader is the user's, with an entry point of its own. It draws `dshade_fit_colour` over a grid of samples. With
 * DSHADE_FIT_SLOPES defined, it stores each sample's slopes of one channel instead. runtime/fit/painter.c runs it. */
#ifndef DSHADE_FRONT_FIT_FIT_H
#define DSHADE_FRONT_FIT_FIT_H

#include "front/front.h"

#define FIT_PREFIX "dshade_fit_"

typedef struct FitOptions {
    const char *target, *plot; /* the first is NULL without --fit */
    const char *entry;         /* NULL unless --entry was given */
    size_t steps;              /* 0 for no limit */
    bool has_no_edges;
} FitOptions;

/* A literal in the main file. */
typedef struct TunedNumber {
    size_t name;         /* its place among the names */
    const Token *sign;   /* may be NULL */
    const Token *digits; /* in a macro's body, or in the file's tokens */
    const char *suffix;
    double value;
} TunedNumber;

typedef struct TunedName {
    Name name;
    const Span *span;
} TunedName;

typedef struct Tuning {
    VEC(TunedName) names;
    VEC(TunedNumber) numbers;
    Text shader;
    bool has_y_up;
} Tuning;

/* `toy` is dshade/shadertoy.h by itself, or NULL. Gives NULL after an error. */
Tuning *prepare_tuning(Context *context, const Preprocessed *file, const Preprocessed *toy, const FrontOptions *given,
                       const FitOptions *options);

/* The main file, with a new value for each number. Those that are as they were keep their text. */
Text with_numbers(Arena *arena, const Preprocessed *file, const Tuning *tuning, const double *values);

#endif
