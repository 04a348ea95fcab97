/* From tokens to IR: finds what the file and the options ask for, and lowers just the declarations that it reaches. */
#ifndef DSHADE_FRONT_FRONT_H
#define DSHADE_FRONT_FRONT_H

#include "base/stage.h"
#include "front/source_map.h"
#include "pp/preprocess.h"

typedef VEC(const char *) Strings;

typedef struct FrontOptions {
    Strings forward, backward, checked; /* `noise` or `noise(vec3)` */
    Strings wrt, no_diff;
    Stage stage; /* as the options or the file's name say */
    bool validate;
    const char *matrix_order; /* of HLSL matrices that are not marked: "row_major", "column_major", or NULL */
    bool for_spirv;           /* the output goes on to src/spirv, which can express more than text can */
} FrontOptions;

/* Adds the functions that `checked` names to `*checked`. */
SourceMap *read_module(Context *context, const Preprocessed *file, const FrontOptions *options, Functions *checked);

#endif
