#version 450
// The counter chooses what is loaded too, so y is no append, and has a gradient that must not be dropped.
// flags: --bwd main --stage comp
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(binding = 2) buffer Next { uint next; };
void main()
{
    uint i = atomicAdd(next, 1u); // <- error: result
    y[i] = x[i] * x[i];
}
