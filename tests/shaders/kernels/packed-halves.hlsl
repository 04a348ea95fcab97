// groups: 1
// input: halves half-twin
// needs: dxc
[[vk::binding(0)]] ByteAddressBuffer x;
[DerivativeOf(x)] [[vk::binding(1)]] RWByteAddressBuffer d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
uint word_at(uint i) { return x.Load(4 * i); }
float2 unpack(uint word) { return f16tof32(uint2(word, word >> 16)); }
float product(uint i) { return unpack(word_at(i)).x * unpack(word_at(i + 1)).y; }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint word = x.Load(4 * id.x);
    float2 next = f16tof32(x.Load2(4 * id.x) >> 16);
    y[id.x] = f16tof32(word & 0xffff) * f16tof32(word >> 16) + next.x * next.y + product(id.x / 2);
}
