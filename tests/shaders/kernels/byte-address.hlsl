// Words as floats, as pairs of halves' neighbours in one load, and as an integer.
// groups: 1
// needs: dxc
[[vk::binding(0)]] ByteAddressBuffer x;
[DerivativeOf(x)] [[vk::binding(1)]] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWByteAddressBuffer y;
[DerivativeOf(y)] [[vk::binding(3)]] RWByteAddressBuffer d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float3 v = asfloat(x.Load3(12 * id.x));
    float2 w = x.Load<float2>(800);
    uint2 pair = x.Load2(4 * id.x);
    y.Store2(16 * id.x, asuint(v.xy * w * asfloat(pair.y)));
    y.Store(16 * id.x + 8, asuint(v.z * v.x));
    y.Store<float>(16 * id.x + 12, sin(v.y));
}
