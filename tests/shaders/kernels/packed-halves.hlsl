// groups: 1
// input: halves half-twin
// needs: dxc
[[vk::binding(0)]] ByteAddressBuffer x;
[DerivativeOf(x)] [[vk::binding(1)]] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint word = x.Load(4 * id.x);
    float2 next = f16tof32(x.Load2(4 * id.x) >> 16);
    y[id.x] = f16tof32(word & 0xffff) * f16tof32(word >> 16) + next.x * next.y;
}
