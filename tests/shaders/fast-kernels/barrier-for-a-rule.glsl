#version 450
// The rule adds to a buffer of its own, and counts on the barrier.
// flags: --bwd main
// contains: barrier();
// contains: memoryBarrierBuffer();
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 4) readonly buffer W { float w[]; };
layout(binding = 5) coherent buffer G { float grads[]; };
layout(local_size_x = 32) in;
float weighted(uint i, float v) { return w[i] * v; }
[BackwardDerivativeOf(weighted)]
void weighted_back(uint i, inout DifferentialPair<float> v, float d) { grads[i] += d * v.p; v = diffPair(v.p, d * w[i]); }
void main()
{
    uint i = gl_GlobalInvocationID.x;
    float a = weighted(i, x[i]);
    memoryBarrierBuffer();
    barrier();
    y[i] = weighted(i ^ 31u, a);
}
