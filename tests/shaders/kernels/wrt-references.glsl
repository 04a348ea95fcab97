#version 450
#extension GL_EXT_buffer_reference : require
// A read-only reference gets a twin that can be written, at the end of a block with no instance.
// groups: 2
// route: glslang
// flags: --wrt x,y
// stderr: the twin of 'x' is 'd_x', a buffer reference
layout(buffer_reference, std430) readonly buffer Inputs { float v[]; };
layout(buffer_reference, std430) writeonly buffer Outputs { float v[]; };
layout(binding = 6) uniform Arguments { Inputs x; Outputs y; };
layout(local_size_x = 32) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y.v[i] = x.v[i] * sin(x.v[i + 1u]) * x.v[100];
}
