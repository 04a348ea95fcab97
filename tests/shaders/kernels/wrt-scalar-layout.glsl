#version 450
#extension GL_EXT_scalar_block_layout : require
// A twin has its buffer's layout: here 12 bytes for each vec3.
// groups: 1
// flags: --wrt x,y
// twins: 3 4
// stderr: at binding 4
layout(scalar, binding = 0) readonly buffer X { vec3 x[]; };
layout(std140, binding = 2) buffer Y { float y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = dot(x[i], x[i + 1u]);
}
