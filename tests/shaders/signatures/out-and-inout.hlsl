// y = x z and z = z z + n x, with the result x y; at x = 2, z = 3, n = 4.
// also: glsl
// flags: --fwd update --bwd update
// expect: 12 6 23 17 64 52
// expect: 12 1442 624
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

float update(float x, out float y, inout float z, int n)
{
    y = x * z;
    z = z * z + float(n) * x;
    return x * y;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float y, d_y, z = numbers[3], d_z = 10.0, d_result;
    results[0] = update_fwd(numbers[2], 1.0, y, d_y, z, d_z, 4, d_result);
    results[1] = y;
    results[2] = d_y;
    results[3] = z;
    results[4] = d_z;
    results[5] = d_result;

    float d_x = 1000.0;
    d_z = 100.0;
    results[6] = update_bwd(numbers[2], d_x, 10.0, numbers[3], d_z, 4, 1.0);
    results[7] = d_x;
    results[8] = d_z;
}
