// expect: 480 528 -4 255 0
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
groupshared float4 cells[16];
groupshared int least;
groupshared uint bits, count;

[numthreads(8, 8, 1)]
void main(uint i : SV_GroupIndex, uint2 at : SV_GroupThreadID)
{
    if (i == 0) {
        least = 0;
        bits = count = 0;
    }
    cells[i / 4][i % 4] = numbers[i];
    GroupMemoryBarrierWithGroupSync();
    uint ticket;
    InterlockedMin(least, 3 - (int)at.y);
    InterlockedOr(bits, 1u << at.x);
    InterlockedAdd(count, 1, ticket);
    for (uint reach = 8; reach > 0; reach /= 2) {
        if (i < reach)
            cells[i] += cells[i + reach];
        AllMemoryBarrierWithGroupSync();
    }
    if (ticket == 63) {
        results[0] = cells[0].x;
        results[1] = cells[0].w;
        results[2] = least;
        results[3] = bits;
    }
}
