/* What the derivative of a fragment shader needs beside that of a compute kernel: the values that enter and leave the
 * stage, their twins, and a way to tell which fragment the frame shows. */
#ifndef DSHADE_IR_FRAGMENT_H
#define DSHADE_IR_FRAGMENT_H

#include "ir/kernel.h"

typedef enum StageRole {
    STAGE_VALUE_OWN, /* a target, or an input from the stage before */
    STAGE_VALUE_POSITION,
    STAGE_VALUE_PRIMITIVE,
    STAGE_VALUE_DEPTH,
    STAGE_VALUE_STENCIL,
    STAGE_VALUE_COVERAGE,
    STAGE_VALUE_OTHER, /* another that the system gives or takes */
} StageRole;

/* A scalar or a vector that enters or leaves the stage. Structs, blocks, arrays and matrices are taken apart. */
typedef struct StageValue {
    const char *spelling; /* as the shader's code has it: `input.uv`, `colours[1]`, and `result` for HLSL's result */
    const char *name;     /* of the input or output that it is in, as the report lists that */
    const char *part;     /* the way from there to it, such as `[1]` or `.normal`; or "" */
    Name semantic;        /* NULL in GLSL */
    const Type *type;
    const Span *span;
    StageRole role;
    unsigned interpolation; /* VARIES_FLAT, VARIES_NOPERSPECTIVE or 0 */
    bool is_output, no_diff;

    Global *global; /* that it is in. In HLSL this is NULL, and it is in that input or output of the entry point. */
    size_t index;
    Values path;

    bool is_named; /* by --wrt */
    Twin *twin;    /* an image of the frame's size; may be NULL */
    Twin *writer;  /* the same image, by the name that stores to it: in GLSL ES no name may both load and store */
} StageValue;

struct Fragment {
    Function *shader; /* as the user wrote it. The kernel's entry point is a function around this. */
    VEC(StageValue) values;
    bool has_early_tests, needs_early_tests; /* the source asks for them; the output must, since it does not */
    Twin *depth_left;                        /* where the derivative has to test the depth itself; else NULL */
    Twin *owners;                            /* --overdraw: the last primitive that showed at each pixel */
    bool may_use_waves;  /* it can tell its helper lanes, and its compiler is likely to have wave operations */
    bool crosses_pixels; /* kernel/ finds whether a gradient passes between the lanes of a quad */
};

/* The first, or NULL. */
static inline const StageValue *stage_value_with(const Fragment *fragment, StageRole role, bool is_output)
{
    FOR_EACH (i, fragment->values)
        if (fragment->values.items[i].role == role && fragment->values.items[i].is_output == is_output)
            return &fragment->values.items[i];
    return NULL;
}

#endif
