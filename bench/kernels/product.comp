#version 450
// A matrix of 128 by 200 times one of 200 by 128, through tiles of 16 by 16. The last tile is padded with zeros.
// groups: 8 8
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 128u, DEPTH = 200u, TILE = 16u;
shared float a[TILE][TILE], b[TILE][TILE];

layout(local_size_x = TILE, local_size_y = TILE) in;
void main()
{
    uvec2 at = gl_LocalInvocationID.xy, id = gl_GlobalInvocationID.xy;
    float total = 0.0;
    for (uint start = 0u; start < DEPTH; start += TILE) {
        a[at.y][at.x] = start + at.x < DEPTH ? x[id.y * DEPTH + start + at.x] : 0.0;
        b[at.y][at.x] = start + at.y < DEPTH ? x[SIDE * DEPTH + (start + at.y) * SIDE + id.x] : 0.0;
        barrier();
        for (uint k = 0u; k < TILE; k++)
            total += a[at.y][k] * b[k][at.x];
        barrier();
    }
    y[id.y * SIDE + id.x] = total;
}
