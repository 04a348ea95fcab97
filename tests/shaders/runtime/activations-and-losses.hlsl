// also: glsl
// range: -2 2
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float4 s = 1.0 / (1.0 + exp(-a)), e = a - b;
    float4 y = (a.x > 0.0 ? a.x : 0.0) + (a.y > 0.0 ? a.y : 0.01 * a.y) + (a.z > 0.0 ? a.z : exp(a.z) - 1.0) + s +
               b / (1.0 + exp(-b)) + log(1.0 + exp(a)) + 0.5 * b * (1.0 + tanh(0.7978846 * (b + 0.044715 * b * b * b)));
    y.x += dot(e, e) + abs(e.x) + abs(e.y);
    y.y += e.z * e.z / (b.z * b.z + 0.01) / 100.0 + (abs(e.w) < 0.8 ? 0.5 * e.w * e.w : 0.8 * (abs(e.w) - 0.4));
    y.z -= dot(b.xyz, log(s.xyz)) + dot(1.0 - b.xyz, log(1.0 - s.xyz));
    y.w -= log(exp(a.y) / (exp(a.x) + exp(a.y) + exp(b.z)));
    return y;
}
#else
#include <dshade/losses.h>
SOFTMAX_CROSS_ENTROPY(cross_entropy, 3)

float4 f(float4 a, float4 b)
{
    float4 y = relu(identity(a.x)) + leaky_relu(a.y) + elu(a.z) + sigmoid(a) + silu(b) + softplus(a) + gelu(b);
    y.x += squared_error(a, b) + absolute_error(a.xy, b.xy);
    y.y += relative_squared_error(a.z, b.z) / 100.0 + huber_loss(a.w, b.w, 0.8);
    y.z += binary_cross_entropy(a.xyz, b.xyz);
    float logits[3] = {a.x, a.y, b.z};
    y.w += cross_entropy(logits, 1u);
    return y;
}
#endif
