// Snapshots copy the elements whole, so their struct needs a name.
// groups: 1
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared struct { float place, weight; } cells[8];

[numthreads(8, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    float sum = 1.0;
    for (uint round = 0; round < 3; round++) {
        cells[t].place = x[8 * round + t];
        cells[t].weight = sum;
        GroupMemoryBarrierWithGroupSync();
        sum += cells[7 - t].place * cells[t ^ 1].weight;
        GroupMemoryBarrierWithGroupSync();
    }
    y[t] = sum;
}
