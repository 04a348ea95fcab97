#version 450
// The test against a width that the host sets is what keeps the rows apart. The third axis is never looked at.
// groups: 2 2 3
// constants: 7 5
// lacks: atomic
// contains: if (gl_WorkGroupID.z > 0u) return;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uvec2 size; };
layout(local_size_x = 4, local_size_y = 3) in;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, ivec2(size)))) return;
    int i = p.y * int(size.x) + p.x;
    for (int k = 0; k < 3; k++)
        y[3 * i + k] = sin(x[2 * i]) * x[2 * i + 1] * float(k);
}
