// The initializer's `*` cannot be the operator of S, which reads x.
// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
struct S { float v; S operator*(S o) { o.v *= x[0]; return o; } };
static float3 tint = float3(0.22, 0.44, 0.75) * 0.68;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x] * tint.y; }
