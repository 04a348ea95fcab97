// Sixteen threads each store one half, two to a word. 1.75 is the half 0x3F00, and the float 0x3F000000 is 0.5.
// route: only
// expect: 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 2 0 6.1035156e-5 65504 0.33325195 1 2 3 4 1 3 2 4
[[vk::binding(0)]] ByteAddressBuffer numbers;
[[vk::binding(1)]] RWByteAddressBuffer results;
struct Rows { row_major float2x2 m; };

[numthreads(16, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    results.Store<float16_t>(2 * i, i & 1 ? 1.75 : 0.0);
    if (i)
        return;
    results.Store<float2>(32, numbers.Load<half2>(8).yx);
    half limits[3] = {6.1035156e-5, 65504.0, 1.0 / 3.0};
    for (uint k = 0; k < 3; k++)
        results.Store<float>(40 + 4 * k, limits[k + i]);
    Rows rows = numbers.Load<Rows>(4);
    results.Store<Rows>(52, rows);
    results.Store<float2x2>(68, rows.m);
}
