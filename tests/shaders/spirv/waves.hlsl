// Each result holds for any wave of four lanes or more.
// needs: dxc
// expect: 10 24 16 -1 3 15 4 3 2 2 1 3 1 13 1 0 0 0 2 1 4 1 2 2 0
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    float x = numbers[i + 1];
    float all[] = {
        WaveActiveSum(x), WaveActiveProduct(float2(x, 2)), WaveActiveMin(2 - (int)i), WaveActiveMax(i),
        WaveActiveBitOr(1u << i), WaveActiveBitXor(i + 1), WavePrefixSum(x), WavePrefixProduct(x),
        WaveReadLaneAt(x, 3 - i), WaveReadLaneFirst(x), WaveActiveCountBits(i > 0), WavePrefixCountBits(i > 0),
        WaveActiveBallot(i != 1).x, WaveActiveAnyTrue(i == 3), WaveActiveAllTrue(i < 3), WaveActiveAllEqual(i),
        WaveIsFirstLane(), WaveGetLaneIndex(), WaveGetLaneCount() >= 4, QuadReadAcrossX(x), QuadReadAcrossY(x),
        QuadReadAcrossDiagonal(x), QuadReadLaneAt(x, 1),
    };
    for (uint k = 0; k < 24 && i == 2; k++)
        results[k] = all[k];
}
