// Words are stored four at a time, and read back two at a time.
// groups: 1
// saved: 5
[[vk::binding(0)]] StructuredBuffer<float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWByteAddressBuffer y;
[DerivativeOf(y)] [[vk::binding(3)]] RWByteAddressBuffer d_y;
[Saved(y)] [[vk::binding(5)]] ByteAddressBuffer old_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y.Store4(16 * id.x, asuint(sin(asfloat(y.Load4(16 * id.x))) * x[id.x]));
    float2 middle = asfloat(y.Load2(16 * id.x + 4));
    y.Store2(16 * id.x + 8, asuint(middle * middle.yx));
}
