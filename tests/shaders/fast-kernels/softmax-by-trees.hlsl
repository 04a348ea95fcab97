// Both trees become reductions, and their array needs no twin.
// groups: 3
// constants: 37
// contains: group_max(
// contains: group_sum(
// lacks: d_partial[
// lacks: Interlocked
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint columns; };
groupshared float partial[16];
[numthreads(16, 1, 1)]
void main(uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID)
{
    uint t = thread.x, row = group.x * columns, c, s;
    partial[t] = -1e30;
    for (c = t; c < columns; c += 16) partial[t] = max(partial[t], x[row + c]);
    GroupMemoryBarrierWithGroupSync();
    for (s = 8; s > 0; s >>= 1) {
        if (t < s) partial[t] = max(partial[t], partial[t + s]);
        GroupMemoryBarrierWithGroupSync();
    }
    float highest = partial[0], sum = 0;
    GroupMemoryBarrierWithGroupSync();
    for (c = t; c < columns; c += 16) sum += exp(x[row + c] - highest);
    partial[t] = sum;
    GroupMemoryBarrierWithGroupSync();
    for (s = 8; s > 0; s >>= 1) {
        if (t < s) partial[t] += partial[t + s];
        GroupMemoryBarrierWithGroupSync();
    }
    for (c = t; c < columns; c += 16) y[row + c] = exp(x[row + c] - highest) / partial[0] + highest;
}
