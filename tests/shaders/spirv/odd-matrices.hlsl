// Matrices that SPIR-V has no type for: of one row, of one column, and of integers.
// route: only
// expect: 14 4 6 3 6 7 10 22 2 1 0 9 -1
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(1, 1, 1)]
void main(uint k : SV_GroupIndex)
{
    float1x3 row = {numbers[1], 2, 3};
    float3x1 column = transpose(row);
    float3x3 outer = mul(column, row);
    int2x2 whole = int2x2(numbers[1], 2, 3, 4), square = mul(whole, whole);
    bool2x2 large = whole > 2;
    float1x1 one = mul(row, column);
    column[k + 1] = 9;
    float all[] = {determinant(one), outer[k + 1].yz, row[k][2], mul(float2(2, 0), (float2x2)whole).y + 2, square[k],
                   square[1][1], transpose(whole)[1][k], large[1][0], large[0][1], column._21, (-row)._11};
    for (uint i = 0; i < 13; i++)
        results[i] = all[i];
}
