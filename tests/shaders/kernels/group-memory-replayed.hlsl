// All barriers are in a uniform branch and in nested loops, the array is longer than the group, and a loop with no
// barrier fills it.
// groups: 2
// flags: --budget 48
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float2 cells[20];
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID, uint group_index : SV_GroupIndex)
{
    float v = x[id.x];
    if (group_id.x < 5u) {
        for (uint k = group_index; k < 20u; k += 8u) cells[k] = float2(x[16u + k], v);
        GroupMemoryBarrierWithGroupSync();
        for (uint outer = 0u; outer < 3u + group_id.x; outer++) {
            for (uint inner = 0u; inner <= outer; inner++) {
                v = sin(v + cells[(3u * group_index + inner) % 20u].x * cells[19u - group_index].y);
                GroupMemoryBarrierWithGroupSync();
                cells[2u * group_index + inner % 2u].x = v;
                GroupMemoryBarrierWithGroupSync();
            }
            if (outer == 2u && group_id.x == 1u) break;
        }
        v *= cells[group_index + 1u].x;
    }
    y[id.x] = v;
}
