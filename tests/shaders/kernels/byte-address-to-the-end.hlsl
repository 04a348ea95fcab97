// glslang counts a byte-address buffer's size in words, which must not cut off the sums to its last three quarters.
// groups: 4
[[vk::binding(0)]] ByteAddressBuffer x;
[DerivativeOf(x)] [[vk::binding(1)]] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = asfloat(x.Load(4 * (id.x | 1))) * asfloat(x.Load(4 * id.x));
}
