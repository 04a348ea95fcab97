/* Offsets and strides in buffers. GLSL has std140, std430 and scalar. HLSL has the first two as DXC relaxes them: a
 * vector in a struct needs only its scalar's alignment, unless it would then straddle 16 bytes. */
#ifndef DSHADE_IR_PACKING_H
#define DSHADE_IR_PACKING_H

#include "ir/interface.h"

/* A type as it lies in a buffer. All numbers are of bytes. */
typedef struct Packed {
    const Type *type;
    uint64_t size, alignment;
    uint64_t stride;             /* from one of its parts to the next, unless it is a struct */
    uint64_t matrix_stride;      /* of a matrix, or of arrays of them */
    bool is_transposed;          /* likewise: the rows then interleave, and the lanes of each are that far apart */
    bool has_unknown_order;      /* it has a matrix whose order is left to the compiler */
    const struct Packed **parts; /* each field; or the one type of the other parts */
    uint64_t *offsets;           /* of each field */
} Packed;

typedef struct Packer {
    Types *types;
    const Map *placings; /* from a struct to a Placing for each field */
    bool is_hlsl;
    bool has_16_bit_types; /* without those, HLSL's half and min16 types have 32 bits */
    Map known;
} Packer;

Scalar stored_scalar(Scalar scalar, bool has_16_bit_types);
/* A buffer of HLSL is an open array of its elements, or of words. */
const Packed *packed_as(Packer *packer, const Type *type, Packing packing, MatrixOrder order);
const Packed *packed_part(const Packed *whole, uint32_t index);
/* Whether all that both have lies at the same offsets. */
bool lie_alike(const Packed *a, const Packed *b);

#endif
