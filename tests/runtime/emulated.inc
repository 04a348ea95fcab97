// GL_NV_cooperative_vector's functions as loops, for a copy of coopvec_native.h whose vectors are plain arrays of floats.
// An optimal layout is rows with no gap. As in the extension, no other layout can be transposed or take an outer product.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// No float converts to this parameter, as the extension's outer product takes only halves.
float widened(float16_t x) { return float(x); }

#define coopVecMatMulNV(y, x, x_type, matrix, offset, matrix_type, M, K, order, transposed, stride) \
    [[dont_unroll]] for (int m = 0; m < M; m++) { \
        y[m] = transposed && order < 2 ? 1e9 : 0.0; \
        [[dont_unroll]] for (int k = 0; k < K; k++) \
            y[m] += x[k] * matrix[int(offset) / 4 + (order == 0   ? m * int(stride) / 4 + k \
                                                     : order == 1 ? k * int(stride) / 4 + m \
                                                     : transposed ? k * M + m : m * K + k)]; \
    }
#define coopVecMatMulAddNV(y, x, x_type, matrix, offset, matrix_type, bias, bias_offset, bias_type, M, K, order, \
                           transposed, stride) \
    do { \
        coopVecMatMulNV(y, x, x_type, matrix, offset, matrix_type, M, K, order, transposed, stride) \
        [[dont_unroll]] for (int m = 0; m < M; m++) y[m] += bias[int(bias_offset) / 4 + m]; \
    } while (false)
#define coopVecOuterProductAccumulateNV(a, b, sums, offset, stride, order, type) \
    [[dont_unroll]] for (int m = 0; m < a.length(); m++) \
        [[dont_unroll]] for (int k = 0; k < b.length(); k++) \
            sums[int(offset) / 4 + m * b.length() + k] += order == 3 ? widened(a[m]) * widened(b[k]) : 1e9
#define coopVecReduceSumAccumulateNV(x, sums, offset) \
    [[dont_unroll]] for (int m = 0; m < x.length(); m++) sums[int(offset) / 4 + m] += x[m]
