// A 2D group iterates on a 2D tile, with integers and a scalar in group memory, and barriers in a uniform branch.
// groups: 2 2
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[4][4];
groupshared uint partner[16];
groupshared float gain;
[numthreads(4, 4, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    uint u = id.x % 4u, v = id.y % 4u, i = 8u * id.y + id.x;
    tile[v][u] = x[i];
    partner[4u * v + u] = (u + v) % 4u;
    if (u + v == 0u) gain = x[100u + group_id.x];
    GroupMemoryBarrierWithGroupSync();
    for (int round = 0; round < 3; round++) {
        float next = tile[v][u] * tile[partner[15u - 4u * v - u]][(u + 1u) % 4u] + gain * 0.5;
        GroupMemoryBarrierWithGroupSync();
        tile[v][u] = next;
        GroupMemoryBarrierWithGroupSync();
    }
    if (group_id.y == 1u) {
        float across = tile[u][v];
        GroupMemoryBarrierWithGroupSync();
        tile[v][u] = sin(across);
        tile[v][u] *= tile[v][u];
        GroupMemoryBarrierWithGroupSync();
    }
    y[i] = tile[3u - v][u] * gain;
}
