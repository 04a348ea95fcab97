// A matrix that is loaded by itself lies by columns under any pragma, as in DXIL and in DXC 1.8's SPIR-V. A field has the
// order that it was declared under.
// route: only
// expect: 2 2 1
[[vk::binding(0)]] ByteAddressBuffer numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Columns { float2x3 m; };
#pragma pack_matrix(row_major)
struct Rows { float2x3 m; };

[numthreads(1, 1, 1)]
void main()
{
    results[0] = numbers.Load<float2x3>(0)[0][1];
    results[1] = numbers.Load<Columns>(0).m[0][1];
    results[2] = numbers.Load<Rows>(0).m[0][1];
}
