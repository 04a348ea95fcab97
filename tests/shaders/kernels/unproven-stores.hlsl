// In each of these, some threads store one value to one place, and its gradient must count once.
// groups: 2 2
// constants: 0 3
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint stride, width; };
void square(uint i) { y[i] = x[i] * x[i]; }
[numthreads(4, 2, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    uint i = 8 * (2 * group.y + group.x) + lane;
    if (group.x >= 2) return;
    square(i);
    square(i + 1);
    square(40 + id.x * stride);
    square(48 + id.y * width + id.x);
    square(80 + uint(float(i) * 0.3));
    square(96 + uint(i > 3));
}
