#version 450
// No barrier follows the last step of the reduction, and its conditions and indices are spelt in other ways.
// groups: 2
// lacks: own_
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared vec2 parts[3][8];
void main()
{
    uint t = gl_LocalInvocationID.x, group = gl_WorkGroupID.x;
    for (uint r = 0u; r < 3u; r++)
        parts[r][t] = 0.6 + vec2(x[48u * group + 16u * r + t], x[48u * group + 16u * r + t + 8u]);
    barrier();
    for (uint s = 4u; s > 1u; s >>= 1) {
        if (t < s)
            for (uint r = 0u; r < 3u; r++)
                parts[r][t] *= parts[r][t + s];
        barrier();
    }
    if (t < 1u)
        parts[1][t] *= parts[2][t + 1u];
    if (t == 0u)
        y[group] = sin(parts[1][0].y) + parts[1][group].x * parts[0][0].x;
}
