#version 450
// Multiplies the group's tile of d_y by the transpose of each staged tile.
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 128u, DEPTH = 200u, TILE = 16u;
shared float a[TILE][TILE], b[TILE][TILE], d_total[TILE][TILE];

layout(local_size_x = TILE, local_size_y = TILE) in;
void main()
{
    uvec2 at = gl_LocalInvocationID.xy, id = gl_GlobalInvocationID.xy;
    d_total[at.y][at.x] = d_y[id.y * SIDE + id.x];
    d_y[id.y * SIDE + id.x] = 0.0;
    for (uint start = 0u; start < DEPTH; start += TILE) {
        bool has_a = start + at.x < DEPTH, has_b = start + at.y < DEPTH;
        uint in_a = id.y * DEPTH + start + at.x, in_b = SIDE * DEPTH + (start + at.y) * SIDE + id.x;
        a[at.y][at.x] = has_a ? x[in_a] : 0.0;
        b[at.y][at.x] = has_b ? x[in_b] : 0.0;
        barrier();
        vec2 sums = vec2(0.0);
        for (uint k = 0u; k < TILE; k++)
            sums += vec2(d_total[at.y][k] * b[at.x][k], d_total[k][at.x] * a[k][at.y]);
        if (has_a)
            atomicAdd(d_x[in_a], sums.x);
        if (has_b)
            atomicAdd(d_x[in_b], sums.y);
        barrier();
    }
}
