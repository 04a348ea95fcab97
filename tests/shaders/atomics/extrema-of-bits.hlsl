// A word's twin must follow an integer atomic, also where what wins has no gradient.
// groups: 2
// without: --fwd
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWByteAddressBuffer y;
[DerivativeOf(y)] [[vk::binding(3)]] RWByteAddressBuffer d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y.InterlockedMax(4 * (id.x / 4), asuint(0.3 + abs(x[id.x])));
    y.InterlockedMin(64 + 4 * (id.x / 2), asuint(0.1 + x[id.x + 32] * x[id.x + 32]));
    y.InterlockedMax(256 + 4 * id.x, asuint(0.25));
}
