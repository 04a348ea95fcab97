#version 450
// Blocks with instances, and structs with a matrix, by compare-and-exchange.
// groups: 1
// flags: --atomics exchange --no-waves
// lacks: atomic_float
// lacks: subgroup
struct Item { mat4 m; vec3 v; float s; };
layout(binding = 0) readonly buffer X { vec4 header; Item items[]; } x;
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 header; Item items[]; } d_x;
layout(binding = 2) buffer Y { vec4 data[]; } y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 data[]; } d_y;
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    Item item = x.items[i % 11u];
    y.data[i] = item.m * vec4(item.v, item.s) * x.header + x.items[2].m[1][i % 4u];
}
