// Store2 and its kin convert their value to uints: a scalar fills each word, and a float becomes a whole number.
// groups: 1
// needs: dxc
[[vk::binding(0)]] ByteAddressBuffer x;
[DerivativeOf(x)] [[vk::binding(1)]] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWByteAddressBuffer y;
[DerivativeOf(y)] [[vk::binding(3)]] RWByteAddressBuffer d_y;
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float v = asfloat(x.Load(4 * id.x));
    y.Store3(32 * id.x, asuint(v * v));
    y.Store2(32 * id.x + 12, 0);
    y.Store2(32 * id.x + 20, float2(0.25, 0.5));
}
