// Four threads in a row are a quad, though the group is square.
// route: only
// needs: compute-derivatives
// expect: 1 1 5 5 9 9 13 13 4 8 4 8 20 24 20 24
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[DerivativeGroupLinear]
[numthreads(4, 2, 1)]
void main(uint i : SV_GroupIndex)
{
    float square = numbers[i] * numbers[i];
    results[i] = ddx_fine(square);
    results[8 + i] = ddy_fine(square);
}
