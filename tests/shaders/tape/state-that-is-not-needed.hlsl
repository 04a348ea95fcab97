// The gradients seem to need the order of the stores to group memory, and the value that goes to y, and need neither.
// To save the first would run those stores again.
// flags: --tape
// groups: 1
// also: glsl
// input: count=16
// lacks: take_page
// lacks: 'tape'
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[16];
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    tile[id.x] = cos(x[id.x]);
    GroupMemoryBarrierWithGroupSync();
    if (id.x == 3u)
        for (int k = int(group_id.x) + 15; k >= 0; k--)
            tile[k] = tile[k] * sin(x[3] + 0.1 * float(k));
    GroupMemoryBarrierWithGroupSync();
    float mean = tile[3u * id.x % 16u];
    for (uint k = 0u; k < 12u + group_id.x; k++) {
        y[12u * id.x + k] = mean;
        mean = 0.5 * mean + x[k];
    }
}
