#version 450
// What another thread stored is gone, and no copy has it.
// flags: --bwd main --wrt x,y
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 2) coherent buffer Y { float y[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i]; // <- error: may overwrite
    barrier();
    float other = y[i ^ 1u];
    barrier();
    y[i] = other * other;
}
