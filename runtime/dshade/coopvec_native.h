// The form of coopvec.h for GL_NV_cooperative_vector. dshade cannot read that extension's types, so they stay inside
// these functions, and COOPVEC_TRAINING gives the product its backward rule.
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

// Layouts of the device's own, made by vkConvertCooperativeVectorMatrixNV. Only they can be transposed in hardware,
// and only the second takes outer products there.
#define COOPVEC_INFERENCING_OPTIMAL 2
#define COOPVEC_TRAINING_OPTIMAL 3

#define DSHADE_COMPONENT_float gl_ComponentTypeFloat32NV
#define DSHADE_COMPONENT_float16_t gl_ComponentTypeFloat16NV
#define DSHADE_COMPONENT(T) DSHADE_COMPONENT_##T

#define DSHADE_TO_NATIVE(Vector, T, name, x) \
    coopvecNV<T, Vector##_count> name; \
    for (int dshade_i = 0; dshade_i < Vector##_count; dshade_i++) name[dshade_i] = T(x.data[dshade_i]);

// The extension's outer product takes only halves. So that floats fit them, one vector is multiplied and the other
// divided by a power of two that makes their largest elements about equal.
#define DSHADE_BALANCE_float16_t(A, a, B, b)
#define DSHADE_BALANCE_float(A, a, B, b) \
    float dshade_most_a = 0.0, dshade_most_b = 0.0; \
    for (int dshade_i = 0; dshade_i < A##_count; dshade_i++) dshade_most_a = max(dshade_most_a, abs(DSHADE_AT(a))); \
    for (int dshade_i = 0; dshade_i < B##_count; dshade_i++) dshade_most_b = max(dshade_most_b, abs(DSHADE_AT(b))); \
    if (min(dshade_most_a, dshade_most_b) == 0.0) { \
        dshade_a_factor = dshade_b_factor = 0.0; \
    } else { \
        int dshade_shift = clamp(int(0.5 * (log2(dshade_most_b) - log2(dshade_most_a))), -126, 126); \
        dshade_a_factor = ldexp(1.0, dshade_shift); \
        dshade_b_factor = ldexp(1.0, -dshade_shift); \
    }

#define DSHADE_TO_HALVES(Vector, name, x, factor) \
    coopvecNV<float16_t, Vector##_count> name; \
    for (int dshade_i = 0; dshade_i < Vector##_count; dshade_i++) name[dshade_i] = float16_t(factor * DSHADE_AT(x));

#define DSHADE_NATIVE_OUTER_PRODUCT(A, a, B, b, T, sums, offset, Sum) \
    { \
        float dshade_a_factor = 1.0, dshade_b_factor = 1.0; \
        DSHADE_BALANCE_##T(A, a, B, b) \
        DSHADE_TO_HALVES(A, dshade_left, a, dshade_a_factor) \
        DSHADE_TO_HALVES(B, dshade_right, b, dshade_b_factor) \
        coopVecOuterProductAccumulateNV(dshade_left, dshade_right, sums, offset, 0u, COOPVEC_TRAINING_OPTIMAL, \
                                        DSHADE_COMPONENT(Sum)); \
    }

#define DSHADE_MULTIPLY_IN(Result, Input, T, memory, order, transposed) \
    { \
        if (dshade_has_bias) \
            coopVecMatMulAddNV(dshade_product, dshade_input, DSHADE_COMPONENT(T), memory, dshade_offset, \
                               DSHADE_COMPONENT(T), memory, dshade_bias_offset, DSHADE_COMPONENT(T), Result##_count, \
                               Input##_count, order, transposed, dshade_stride); \
        else \
            coopVecMatMulNV(dshade_product, dshade_input, DSHADE_COMPONENT(T), memory, dshade_offset, \
                            DSHADE_COMPONENT(T), Result##_count, Input##_count, order, transposed, dshade_stride); \
    }

// The extension wants the layout as a constant expression. The driver folds these branches away.
#define DSHADE_MULTIPLY(name, Result, Input, T, memory) \
    Result name(Input dshade_x, DSHADE_MULTIPLY_PARAMETERS) \
    { \
        DSHADE_TO_NATIVE(Input, T, dshade_input, dshade_x) \
        coopvecNV<T, Result##_count> dshade_product; \
        if (dshade_order == COOPVEC_TRAINING_OPTIMAL && dshade_transposed) \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_TRAINING_OPTIMAL, true) \
        else if (dshade_order == COOPVEC_TRAINING_OPTIMAL) \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_TRAINING_OPTIMAL, false) \
        else if (dshade_order == COOPVEC_INFERENCING_OPTIMAL && dshade_transposed) \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_INFERENCING_OPTIMAL, true) \
        else if (dshade_order == COOPVEC_INFERENCING_OPTIMAL) \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_INFERENCING_OPTIMAL, false) \
        else if ((dshade_order == COOPVEC_ROW_MAJOR) != dshade_transposed) \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_ROW_MAJOR, false) \
        else \
            DSHADE_MULTIPLY_IN(Result, Input, T, memory, COOPVEC_COLUMN_MAJOR, false) \
        Result dshade_y; \
        for (int dshade_i = 0; dshade_i < Result##_count; dshade_i++) \
            dshade_y.data[dshade_i] = dshade_product[dshade_i]; \
        return dshade_y; \
    }

#define COOPVEC_MATRIX(Result, Input, T, memory) DSHADE_MULTIPLY(Result##_multiply_##memory, Result, Input, T, memory)

// The twin has one float for each element, so its offsets are the buffer's times 4 / DSHADE_BYTES(T). For a matrix in
// either optimal layout it holds a COOPVEC_TRAINING_OPTIMAL matrix of floats there.
#define COOPVEC_TRAINING(Result, Input, T, memory, twin) \
    DSHADE_MULTIPLY(Input##_of_##Result##_##memory, Input, Result, T, memory) \
    void Result##_accumulate_##memory(Input dshade_x, Result dshade_d_y, DSHADE_MULTIPLY_PARAMETERS) \
    { \
        const uint dshade_scale = 4u / DSHADE_BYTES(T); \
        DSHADE_TO_NATIVE(Result, float, dshade_gradient, dshade_d_y) \
        if (dshade_has_bias) coopVecReduceSumAccumulateNV(dshade_gradient, twin, dshade_scale * dshade_bias_offset); \
        if (dshade_order <= COOPVEC_COLUMN_MAJOR) \
            DSHADE_FOR_ROWS (uint dshade_row = 0u; dshade_row < uint(Result##_count); dshade_row++) \
                for (uint dshade_i = 0u; dshade_i < uint(Input##_count); dshade_i++) \
                    atomicAdd(twin[dshade_matrix_index(dshade_row, dshade_i, dshade_offset, dshade_order, \
                                                       dshade_transposed, dshade_stride, DSHADE_BYTES(T))], \
                              float(dshade_d_y.data[dshade_row]) * DSHADE_AT(dshade_x)); \
        else if (dshade_transposed) \
            DSHADE_NATIVE_OUTER_PRODUCT(Input, dshade_x, Result, dshade_d_y, T, twin, dshade_scale * dshade_offset, \
                                        float) \
        else \
            DSHADE_NATIVE_OUTER_PRODUCT(Result, dshade_d_y, Input, dshade_x, T, twin, dshade_scale * dshade_offset, \
                                        float) \
    } \
    [BackwardDerivativeOf(Result##_multiply_##memory)] \
    void Result##_backward_##memory(inout DifferentialPair<Input> dshade_x, DSHADE_MULTIPLY_PARAMETERS, \
                                    Result dshade_d_y) \
    { \
        Result##_accumulate_##memory(dshade_x.p, dshade_d_y, dshade_offset, dshade_has_bias, dshade_bias_offset, \
                                     dshade_order, dshade_transposed, dshade_stride); \
        Input dshade_d_x = Input##_of_##Result##_##memory(dshade_d_y, dshade_offset, false, 0u, dshade_order, \
                                                          !dshade_transposed, dshade_stride); \
        dshade_x = diffPair(dshade_x.p, dshade_d_x); \
    }

#define COOPVEC_OUTER_PRODUCT(A, B, T, sums) \
    void dshade_outer_product_##sums(A dshade_a, B dshade_b, DSHADE_OUTER_PRODUCT_PARAMETERS) \
    { \
        if (dshade_order == COOPVEC_TRAINING_OPTIMAL) \
            DSHADE_NATIVE_OUTER_PRODUCT(A, dshade_a, B, dshade_b, T, sums, dshade_offset, T) \
        else \
            DSHADE_ADD_OUTER_PRODUCT(A, B, T, sums) \
    }

#define COOPVEC_REDUCE_SUM(Vector, T, sums) \
    void dshade_reduce_sum_##sums(Vector dshade_x, DSHADE_UINT dshade_offset) \
    { \
        DSHADE_TO_NATIVE(Vector, T, dshade_terms, dshade_x) \
        coopVecReduceSumAccumulateNV(dshade_terms, sums, dshade_offset); \
    }
