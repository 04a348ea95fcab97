/* Small functions that come from no source: the long rules of derivatives, and what a language has no operator for. The
 * output has each once for each list of types that it is called with. */
#ifndef DSHADE_IR_HELPER_H
#define DSHADE_IR_HELPER_H

#include "ir/build.h"

struct Helper {
    const char *stem;
    const char *params; /* their names, with spaces between */
    const char *comment;
    /* Gives the result, for the parameters `x`. */
    Value *(*build)(Builder *builder, const Helper *helper, Value **x);
    int variant;    /* for `build` to tell helpers apart by */
    bool is_finite; /* its result is, whatever the arguments */
    /* The rest is about one that is linear in its last parameter. */
    bool mixes_lanes;
    bool selects;             /* it only passes some of that parameter on, and multiplies it by nothing */
    const Helper *transposed; /* what takes a gradient back through it, from the same arguments */
};

/* Helpers with the same stem are the same one. */
Value *build_helper_call(Builder *builder, const Helper *helper, Values arguments);

/* NULL unless it is a call of one. */
const Helper *helper_of(const Inst *inst);

#endif
