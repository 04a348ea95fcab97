// Two halves of one array take turns, so a phase loads and stores the same array at different indices.
// groups: 1
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float sums[2][16];
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint group_index : SV_GroupIndex)
{
    uint side = 0u;
    sums[0][group_index] = x[id.x] + 0.5;
    GroupMemoryBarrierWithGroupSync();
    for (uint reach = 1u; reach < 16u; reach *= 2u) {
        if (group_index >= reach)
            sums[1u - side][group_index] = sums[side][group_index] * sums[side][group_index - reach];
        else
            sums[1u - side][group_index] = sums[side][group_index];
        side = 1u - side;
        GroupMemoryBarrierWithGroupSync();
    }
    y[id.x] = sums[side][group_index];
}
