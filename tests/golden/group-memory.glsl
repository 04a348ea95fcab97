// flags: --bwd main --wrt x
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
shared float tile[64];

void main()
{
    uint lane = gl_LocalInvocationID.x;
    tile[lane] = exp(x[gl_GlobalInvocationID.x]);
    barrier();
    y[gl_GlobalInvocationID.x] = tile[lane] + tile[63u - lane];
}
