// A signature picks a template's instance, and --no-diff may name a built-in.
// needs: dxc
// flags: --bwd 'cube(float)' --no-diff sqrt
// expect: 96
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
template <typename T> T cube(T x) { return x * x * x * sqrt(x); }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float d_x = 0;
    cube_bwd(numbers[4], d_x, 1);
    results[0] = d_x;
}
