#version 450
// A blur whose weights depend on the cells, on the thread's own value and on inputs that all threads share.
// groups: 2
// contains: Each thread takes cells of tile
// lacks: atomicAdd(d_tile
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
shared vec2 tile[24];

void main()
{
    uint t = gl_LocalInvocationIndex, i = gl_GlobalInvocationID.x;
    tile[t] = vec2(x[i], x[i + 64u]);
    if (t < 8u) tile[16u + t] = vec2(x[i + 16u], x[i + 80u]);
    barrier();
    float own = x[i + 128u], sum = 0.0;
    for (int k = -4; k <= 4; k++) {
        vec2 cell = tile[int(t) + 4 - k];
        if ((int(i) + k) % 5 != 0) sum += x[200 + k] * sin(cell.x - own) * cell.y;
    }
    y[i] = sum;
}
