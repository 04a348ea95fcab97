// Tiles are padded with zeros and loaded again, and their gradients are gathered.
// groups: 2 2
// constants: 11
// contains: d_sum_by_thread
// lacks: GroupShare
// lacks: Wave
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint n; };
groupshared float left[8][9], right[8][9];
[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID, uint2 at : SV_GroupThreadID)
{
    float sum = 0;
    for (uint first = 0; first < n; first += 8) {
        if (id.y < n && first + at.x < n) left[at.y][at.x] = x[id.y * n + first + at.x];
        else left[at.y][at.x] = 0;
        right[at.y][at.x] = id.x < n && first + at.y < n ? x[128 + (first + at.y) * n + id.x] : 0;
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0; k < 8; k++) sum += left[at.y][k] * right[k][at.x];
        GroupMemoryBarrierWithGroupSync();
    }
    if (id.x < n && id.y < n) y[id.y * n + id.x] = sum;
}
