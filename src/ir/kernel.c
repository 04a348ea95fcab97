#include "ir/kernel.h"

const char *derivative_group_lines(Quads quads)
{
    return quads == QUADS_LINEAR
               ? "#extension GL_NV_compute_shader_derivatives : require\nlayout(derivative_group_linearNV) in;\n"
               : "#extension GL_NV_compute_shader_derivatives : require\nlayout(derivative_group_quadsNV) in;\n";
}
