#version 450
// Every uint is at most the bound, so one more than that is no count of the columns.
// groups: 2 2
// constants: 4294967295 3
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform S { uint last, pitch; };
layout(local_size_x = 4, local_size_y = 2) in;
void main()
{
    uvec2 id = gl_GlobalInvocationID.xy;
    if (id.x <= last) y[id.y * 8u + id.x] = sin(x[id.y * pitch + id.x]);
}
