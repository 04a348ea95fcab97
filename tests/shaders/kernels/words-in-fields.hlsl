// A field keeps its gradient where it is read as a float, made of one, or only copied; and loses it to an integer.
// groups: 2
// also: glsl
struct Item { float mass; uint speed, spin, flags; };
[[vk::binding(0)]] StructuredBuffer<Item> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<Item> d_x;
[[vk::binding(2)]] RWStructuredBuffer<Item> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<Item> d_y;

Item fetch(uint i) { return x[i]; }

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Item item = fetch(id.x);
    item.speed = asuint(asfloat(item.speed) * item.mass + asfloat(x[id.x / 2u].speed));
    item.flags = id.x > 100u ? item.flags & 0xffu : 0u;
    y[id.x] = item;
}
