#version 450
// Atomics take most of this kernel's time, but WebGPU has none for the vectors that it stores.
// flags: --bwd main --wrt x --target webgpu
// stderr: the twin of 'y'
// contains: repeat the work
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { vec2 y[]; };
layout(local_size_x = 8) in;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0u; k < 32u; k++) sum += sin(x[i + k]);
    y[i] = vec2(sum, 1.0);
}
