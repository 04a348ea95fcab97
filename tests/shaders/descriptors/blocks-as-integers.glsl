// New twins of an array of blocks, which are added to as integers.
// groups: 2
// needs: VK_EXT_descriptor_indexing
// flags: --wrt x --atomics exchange
// twins: 8 9
// stderr: the twin of 'x' is 'd_x'
// constants: 1
// contains: d_x[nonuniformEXT(
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float gain; float v[]; } x[1];
layout(binding = 2) buffer Y { float v[]; } y[1];
layout(binding = 7) uniform Counts { uint buffer_count; };

void main()
{
    uint i = gl_GlobalInvocationID.x, which = i % buffer_count;
    y[nonuniformEXT(which)].v[i] = x[nonuniformEXT(which)].gain * sin(x[0].v[i] + x[nonuniformEXT(which)].v[i + 1]);
}
