/* From a path in a buffer to its offset in bytes, and back. */
#ifndef DSHADE_KERNEL_ACCESS_OFFSETS_H
#define DSHADE_KERNEL_ACCESS_OFFSETS_H

#include "kernel/state.h"

enum { WORD_BYTES = 4 };

typedef struct OffsetTerm {
    Value *index; /* a uint */
    uint64_t step;
    double last; /* the most that the index may be */
} OffsetTerm;

/* A number of bytes, and that many more for each term. */
typedef struct ByteOffset {
    uint64_t fixed;
    VEC(OffsetTerm) terms;
} ByteOffset;

/* NULL where the layout depends on the options of the compiler that gets the output. */
const Packed *packed_binding(Kernels *kernels, const Binding *binding);

void add_to_offset(Builder *builder, ByteOffset *offset, Value *index, uint64_t step, double last);
ByteOffset offset_of_part(ByteOffset offset, const Packed *whole, uint32_t index);
/* Adds that of the path, and gives what lies there. */
const Packed *offset_of_path(Builder *builder, const Packed *whole, Values path, ByteOffset *offset);
/* Likewise, from the start of the global's binding; NULL where packed_binding is. */
const Packed *offset_in_binding(Kernels *kernels, Builder *builder, Access access, ByteOffset *offset);
/* As a uint, in units of that many bytes, which must divide each part of it. */
Value *build_offset(Builder *builder, ByteOffset offset, uint64_t unit);

/* Gives the number of whole strides in it, and leaves the rest. */
Value *divide_offset(Builder *builder, ByteOffset *offset, uint64_t stride);
/* Adds to `path` the steps to the scalar that lies there, and leaves in `offset` the bytes into that. NULL where it may
 * lie in padding, or in one field or another. */
const Packed *find_scalar(Builder *builder, const Packed *whole, ByteOffset *offset, Values *path);

#endif
