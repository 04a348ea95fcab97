// also: glsl
// at: 0 0 0 0 0 0 0 0 => 1 0.5 0.5 0.5 0.25 0.5 -0.5 0
// at: 1e30 1e30 1e30 1e30 1e30 1e30 1e30 0 => 1 1 1 1 0 1 0 0
// at: -1e30 -1e30 -1e30 -1e30 -1e30 -1e30 -1e30 0 => 0 0 0 0 0 0 -1 0
#include <dshade/losses.h>
float4 f(float4 a, float4 b)
{
    return float4(elu(a.x) + softplus(a.y), silu(a.z) + gelu(a.w), sigmoid(b.x) + relu(b.y),
                  binary_cross_entropy(b.z, 1.0));
}
