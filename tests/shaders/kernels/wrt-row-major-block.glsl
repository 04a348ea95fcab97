#version 450
// The twin has the block's offsets and its order of matrices, also as integers.
// flags: --wrt x,y --atomics exchange
// groups: 2
// input: count=32
// twins: 3 4
// stderr: the twin of
layout(local_size_x = 32) in;
layout(std430, binding = 0, row_major) readonly buffer X {
    mat2x4 wide;
    layout(offset = 48) vec4 shift;
    layout(column_major) mat3x4 tall;
} x;
layout(binding = 2) buffer Y { vec4 y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x.wide * vec2(1.0, 0.1 * float(i)) * x.shift + x.tall[i % 3u] * x.wide[1][2];
}
