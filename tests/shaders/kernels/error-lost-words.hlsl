// Bits that are changed on their way from a twinned buffer to a float.
// flags: --bwd main
ByteAddressBuffer x;
[DerivativeOf(x)] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = asfloat(x.Load(4 * id.x) & 0x7fffffff); // <- error: bits
}
