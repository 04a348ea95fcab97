// Cooperative vectors: long vectors of float or float16_t, and their products with matrices in buffers.
//
// GLSL has no templates and cannot pass a buffer, so the macros in capitals define types and functions at file scope,
// and the calls that name a type or a buffer are macros too. Offsets and strides are in bytes.
// COOPVEC_NATIVE selects GL_NV_cooperative_vector in place of the portable form.
#ifndef DSHADE_COOPVEC_H
#define DSHADE_COOPVEC_H
#include <dshade/atomics.h>
#include "halves.h"
#include "unrolling.h"

#define COOPVEC_ROW_MAJOR 0
#define COOPVEC_COLUMN_MAJOR 1

#define DSHADE_BYTES_float 4u
#define DSHADE_BYTES_float16_t 2u
#define DSHADE_BYTES(T) DSHADE_BYTES_##T

// A body that returns the Vector whose every element is `element`, which may use the index dshade_i.
#define DSHADE_EACH(Vector, T, element) \
    { \
        Vector dshade_result; \
        for (uint dshade_i = 0u; dshade_i < uint(Vector##_count); dshade_i++) \
            dshade_result.data[dshade_i] = T(element); \
        return dshade_result; \
    }
#define DSHADE_AT(vector) float(vector.data[dshade_i])

// A GPU may divide exponentials, which overflow further out.
DSHADE_FLOAT dshade_tanh(DSHADE_FLOAT x) { return tanh(clamp(x, -40.0, 40.0)); }

// Defines the type Vector, of `count` elements of type T, with its element-wise operations.
#define COOPVEC(Vector, T, count) \
    struct Vector : IDifferentiable { T data[count]; }; \
    DSHADE_CONSTANT int Vector##_count = int(count); \
    Vector Vector##_fill(float x) DSHADE_EACH(Vector, T, x) \
    Vector Vector##_from(float x[count]) DSHADE_EACH(Vector, T, x[dshade_i]) \
    Vector coopVecAdd(Vector a, Vector b) DSHADE_EACH(Vector, T, DSHADE_AT(a) + DSHADE_AT(b)) \
    Vector coopVecSub(Vector a, Vector b) DSHADE_EACH(Vector, T, DSHADE_AT(a) - DSHADE_AT(b)) \
    Vector coopVecMul(Vector a, Vector b) DSHADE_EACH(Vector, T, DSHADE_AT(a) * DSHADE_AT(b)) \
    Vector coopVecDiv(Vector a, Vector b) DSHADE_EACH(Vector, T, DSHADE_AT(a) / DSHADE_AT(b)) \
    Vector coopVecMin(Vector a, Vector b) DSHADE_EACH(Vector, T, min(DSHADE_AT(a), DSHADE_AT(b))) \
    Vector coopVecMax(Vector a, Vector b) DSHADE_EACH(Vector, T, max(DSHADE_AT(a), DSHADE_AT(b))) \
    Vector coopVecStep(Vector edge, Vector a) DSHADE_EACH(Vector, T, step(DSHADE_AT(edge), DSHADE_AT(a))) \
    Vector coopVecScale(Vector a, float factor) DSHADE_EACH(Vector, T, DSHADE_AT(a) * factor) \
    Vector coopVecFma(Vector a, Vector b, Vector c) \
        DSHADE_EACH(Vector, T, DSHADE_AT(a) * DSHADE_AT(b) + DSHADE_AT(c)) \
    Vector coopVecClamp(Vector a, Vector low, Vector high) \
        DSHADE_EACH(Vector, T, clamp(DSHADE_AT(a), DSHADE_AT(low), DSHADE_AT(high))) \
    COOPVEC_MAP(Vector, T, coopVecNeg, -) \
    COOPVEC_MAP(Vector, T, coopVecExp, exp) \
    COOPVEC_MAP(Vector, T, coopVecLog, log) \
    COOPVEC_MAP(Vector, T, coopVecTanh, dshade_tanh) \
    COOPVEC_MAP(Vector, T, coopVecAtan, atan)

// Defines Vector name(Vector), which applies a function of one float to each element.
#define COOPVEC_MAP(Vector, T, name, function) \
    Vector name(Vector dshade_x) DSHADE_EACH(Vector, T, function(DSHADE_AT(dshade_x)))

// Defines coopVecLoad and coopVecStore for a Vector and a buffer of T.
#define COOPVEC_LOAD(Vector, T, memory) \
    Vector Vector##_load_##memory(DSHADE_UINT dshade_offset) \
        DSHADE_EACH(Vector, T, memory[dshade_offset / DSHADE_BYTES(T) + dshade_i])
#define COOPVEC_STORE(Vector, T, memory) \
    void dshade_store_##memory(Vector dshade_x, DSHADE_UINT dshade_offset) \
    { \
        for (uint dshade_i = 0u; dshade_i < uint(Vector##_count); dshade_i++) \
            memory[dshade_offset / DSHADE_BYTES(T) + dshade_i] = dshade_x.data[dshade_i]; \
    }

#define coopVecFill(Vector, x) Vector##_fill(x)
#define coopVecFromArray(Vector, x) Vector##_from(x)
#define coopVecLoad(Vector, memory, offset) Vector##_load_##memory(uint(offset))
#define coopVecStore(x, memory, offset) dshade_store_##memory(x, uint(offset))
#define coopVecMatMul(Result, x, memory, offset, order, transposed, stride) \
    Result##_multiply_##memory(x, uint(offset), false, 0u, order, transposed, uint(stride))
#define coopVecMatMulAdd(Result, x, memory, offset, bias_offset, order, transposed, stride) \
    Result##_multiply_##memory(x, uint(offset), true, uint(bias_offset), order, transposed, uint(stride))
#define coopVecOuterProductAccumulate(a, b, sums, offset, stride, order) \
    dshade_outer_product_##sums(a, b, uint(offset), uint(stride), order)
#define coopVecReduceSumAccumulate(x, sums, offset) dshade_reduce_sum_##sums(x, uint(offset))

#define DSHADE_MULTIPLY_PARAMETERS \
    DSHADE_UINT dshade_offset, bool dshade_has_bias, DSHADE_UINT dshade_bias_offset, int dshade_order, \
    bool dshade_transposed, DSHADE_UINT dshade_stride
#define DSHADE_OUTER_PRODUCT_PARAMETERS DSHADE_UINT dshade_offset, DSHADE_UINT dshade_stride, int dshade_order

// The index of a matrix's element in its buffer. Transposing a matrix is reading it in the other order.
DSHADE_UINT dshade_matrix_index(DSHADE_UINT row, DSHADE_UINT column, DSHADE_UINT offset, int order, bool transposed,
                                DSHADE_UINT stride, uint bytes)
{
    bool by_rows = (order == COOPVEC_ROW_MAJOR) != transposed;
    return offset / bytes + row * (by_rows ? stride / bytes : 1u) + column * (by_rows ? 1u : stride / bytes);
}

// Adds to a float or a half in a word.
DSHADE_UINT dshade_add_in_word(DSHADE_UINT word, DSHADE_UINT index, uint bytes, DSHADE_FLOAT x)
{
    if (bytes == 4u) return DSHADE_BITS_OF(DSHADE_FLOAT_OF(word) + x);
    DSHADE_UINT shift = 16u * (index % 2u), low_bits = 0xffffu;
    DSHADE_FLOAT old = DSHADE_HALF_OF(word >> shift);
    return (word & ~(low_bits << shift)) | (dshade_half_bits(old + x) << shift);
}

// A statement that adds to element `index` of the T that lie in a buffer of uint. No float atomic is portable.
// In a helper lane or past the buffer's end an atomic does nothing and gives anything, so the loop might never end.
#define DSHADE_ADD_ATOMICALLY(T, sums, index, x) \
    { \
        DSHADE_UINT dshade_index = index, dshade_word = dshade_index / (4u / DSHADE_BYTES(T)); \
        if (!DSHADE_IN_HELPER_LANE && dshade_word < DSHADE_LENGTH(sums)) { \
            DSHADE_UINT dshade_expected, dshade_seen = sums[dshade_word]; \
            do { \
                dshade_expected = dshade_seen; \
                DSHADE_UINT dshade_sum = dshade_add_in_word(dshade_expected, dshade_index, DSHADE_BYTES(T), x); \
                DSHADE_COMPARE_EXCHANGE(sums[dshade_word], dshade_expected, dshade_sum, dshade_seen); \
            } while (dshade_seen != dshade_expected); \
        } \
    }

#define DSHADE_ADD_OUTER_PRODUCT(A, B, T, sums) \
    DSHADE_FOR_ROWS (uint dshade_row = 0u; dshade_row < uint(A##_count); dshade_row++) \
        for (uint dshade_i = 0u; dshade_i < uint(B##_count); dshade_i++) \
            DSHADE_ADD_ATOMICALLY(T, sums, \
                                  dshade_matrix_index(dshade_row, dshade_i, dshade_offset, dshade_order, false, \
                                                      dshade_stride, DSHADE_BYTES(T)), \
                                  float(dshade_a.data[dshade_row]) * DSHADE_AT(dshade_b))

// Each form defines these, where `memory` is a buffer of T, and `sums` a buffer of uint that holds T:
//   COOPVEC_MATRIX(Result, Input, T, memory)          for coopVecMatMul and coopVecMatMulAdd
//   COOPVEC_TRAINING(Result, Input, T, memory, twin)  after it, for their backward derivative with a twin of floats
//   COOPVEC_OUTER_PRODUCT(A, B, T, sums)              for coopVecOuterProductAccumulate
//   COOPVEC_REDUCE_SUM(Vector, T, sums)               for coopVecReduceSumAccumulate
#ifdef COOPVEC_NATIVE
#include "coopvec_native.h"
#else
#include "coopvec_portable.h"
#endif

#endif
