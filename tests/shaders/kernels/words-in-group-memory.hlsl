// One array holds pairs of halves, and then whole floats. Words are chosen among, and moved, as integers.
// groups: 2
// tolerance: 5e-2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
struct Entry { uint key; float weight; uint bits; };
groupshared uint cache[16];
groupshared int2 pairs[16];
groupshared Entry entries[16];

uint pack(float low, float high) { return f32tof16(low) | f32tof16(high) << 16; }
float half_of(uint word, uint which) { return f16tof32(word >> (16 * (which & 1))); }

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint t : SV_GroupIndex)
{
    cache[t] = pack(x[id.x], -x[id.x + 64]);
    Entry entry = {t % 3, x[id.x + 128], asuint(2.0 * x[id.x + 160])};
    entries[t] = entry;
    GroupMemoryBarrierWithGroupSync();
    uint word = cache[15 - t];
    entry = entries[t ^ 5];
    GroupMemoryBarrierWithGroupSync();
    cache[t] = asuint(half_of(word, t) * half_of(word, 1));
    pairs[t] = int2(entry.key, entry.bits);
    GroupMemoryBarrierWithGroupSync();
    uint chosen = cache[t];
    for (uint k = 0; k < entry.key; k++) {
        if ((t + k) % 4 != 0) chosen = k == 1 ? asuint(pairs[k].y) : cache[(t + 3) % 16];
    }
    y[id.x] = asfloat(chosen) * entry.weight + (pairs[t ^ 1].x == 1 ? 2.0 : 0.5) * asfloat(pairs[t ^ 1].y);
}
