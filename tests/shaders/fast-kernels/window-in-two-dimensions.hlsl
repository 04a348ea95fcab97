// A convolution over two channels, whose rows have weights of their own.
// groups: 2 2
// contains: Each thread takes cells of tile
// lacks: add_to_d_tile
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[2][5][6];
[numthreads(4, 3, 2)]
void main(uint3 at : SV_GroupThreadID, uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint first = 60 * (2 * group.y + group.x);
    for (uint c = thread; c < 60; c += 24) tile[c / 30][c / 6 % 5][c % 6] = x[first + c];
    GroupMemoryBarrierWithGroupSync();
    float sum = 0;
    for (uint j = 0; j < 3; j++) {
        float weight = cos(float(j + at.x));
        for (uint k = 0; k < 3; k++) sum += weight * tile[at.z][at.y + j][at.x + k] * float(k + 1);
    }
    y[first + thread] = 0.1 * sum * sum;
}
