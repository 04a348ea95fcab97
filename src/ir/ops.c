#include "ir/ops.h"

#include <stddef.h>

const OpInfo *op_info(Op op)
{
    static const OpInfo table[] = {
#define X(name, hlsl, glsl, symbol, arity, shape, flags) {#name, {hlsl, glsl}, symbol, arity, SHAPE_##shape, flags},
        OPERATIONS(X)
#undef X
    };
    return &table[op];
}
