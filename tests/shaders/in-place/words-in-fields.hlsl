// The bits of a float stand between two stores, so their value is made again.
// groups: 1
// saved: 5
struct Item { float mass; uint speed; };
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<Item> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<Item> d_y;
[Saved(y)] [[vk::binding(5)]] StructuredBuffer<Item> old_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    for (uint k = 0; k < 3; k++) y[4 * id.x + k].speed = asuint(x[4 * id.x + k] * y[4 * id.x + k].mass);
    for (uint k = 0; k < 3; k++) y[4 * id.x + k].speed = asuint(sin(3.0 * asfloat(y[4 * id.x + k].speed)));
}
