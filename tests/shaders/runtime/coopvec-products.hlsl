// The matrices and biases are 87 of the weights. The gaps between them must get no gradient.
// also: glsl
// expect: 0 0 0 87
#define DSHADE_SMALL_CODE
#define Point float3
#define TOLERANCE 5e-3
[[vk::binding(0)]] RWStructuredBuffer<float> weights;
[DerivativeOf(weights)] [[vk::binding(1)]] RWStructuredBuffer<float> d_weights;
#include "coopvec.inc"
#include "gradients.inc"
[numthreads(1, 1, 1)]
void main()
{
    check_gradients();
}
