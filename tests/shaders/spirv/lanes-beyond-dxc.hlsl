// A quad's lane that is no constant, whole matrices, and a test of each lane of a vector.
// needs: compute-derivatives
// route: only
// expect: 2 10 8 1 0 1 0
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    float x = numbers[i + 1];
    float2x2 sums = WaveActiveSum(float2x2(x, 0, 0, 2));
    float all[] = {QuadReadLaneAt(x, 3 - i), sums._11_22, WaveActiveAllEqual(float2(1, x)), QuadAny(!i), QuadAll(i)};
    for (uint k = 0; k < 7 && i == 2; k++)
        results[k] = all[k];
}
