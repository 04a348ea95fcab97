// The portable form of coopvec.h: plain loops, which dshade differentiates like any others. Sums are kept in float.

#define COOPVEC_MATRIX(Result, Input, T, memory) \
    Result Result##_multiply_##memory(Input dshade_x, DSHADE_MULTIPLY_PARAMETERS) \
    { \
        Result dshade_y; \
        DSHADE_FOR_ROWS (uint dshade_row = 0u; dshade_row < uint(Result##_count); dshade_row++) { \
            DSHADE_FLOAT dshade_sum = 0.0; \
            if (dshade_has_bias) dshade_sum = float(memory[dshade_bias_offset / DSHADE_BYTES(T) + dshade_row]); \
            DSHADE_FOR_COLUMNS (uint dshade_i = 0u; dshade_i < uint(Input##_count); dshade_i++) \
                dshade_sum += float(memory[dshade_matrix_index(dshade_row, dshade_i, dshade_offset, dshade_order, \
                                                               dshade_transposed, dshade_stride, DSHADE_BYTES(T))]) * \
                              DSHADE_AT(dshade_x); \
            dshade_y.data[dshade_row] = T(dshade_sum); \
        } \
        return dshade_y; \
    }

#define COOPVEC_TRAINING(Result, Input, T, memory, twin)

#define COOPVEC_OUTER_PRODUCT(A, B, T, sums) \
    void dshade_outer_product_##sums(A dshade_a, B dshade_b, DSHADE_OUTER_PRODUCT_PARAMETERS) \
    { \
        DSHADE_ADD_OUTER_PRODUCT(A, B, T, sums) \
    }

#define COOPVEC_REDUCE_SUM(Vector, T, sums) \
    void dshade_reduce_sum_##sums(Vector dshade_x, DSHADE_UINT dshade_offset) \
    { \
        for (uint dshade_i = 0u; dshade_i < uint(Vector##_count); dshade_i++) \
            DSHADE_ADD_ATOMICALLY(T, sums, dshade_offset / DSHADE_BYTES(T) + dshade_i, DSHADE_AT(dshade_x)) \
    }
