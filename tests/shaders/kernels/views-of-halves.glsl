#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
// The halves are widened in their twin, so the views find their gradients by number, not by byte.
// groups: 1
// input: halves
// flags: --wrt x,blocks,y
// twins: 3 4
// stderr: 'blocks' has the binding of 'x', and shares its twin
layout(local_size_x = 16) in;
struct Block { f16vec2 scales; uint packed; };
layout(binding = 0) readonly buffer X { float16_t x[]; };
layout(binding = 0) readonly buffer Blocks { Block blocks[]; };
layout(binding = 2) buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = dot(vec2(blocks[i].scales), unpackHalf2x16(blocks[i + 1u].packed)) * float(x[i]);
}
