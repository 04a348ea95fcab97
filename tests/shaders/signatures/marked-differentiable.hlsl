// A file that asks for nothing gets both derivatives of what it marks, for a result that is a vector.
// also: glsl
// expect: 6 4 3 4  6 4 43 2
// lacks: [Differentiable]
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[Differentiable]
float2 warp(float2 p) { return float2(p.x * p.y, p.x * p.x); }

void put(int at, float2 v)
{
    results[at] = v.x;
    results[at + 1] = v.y;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 p = float2(numbers[2], numbers[3]), d_result, d_p = float2(0.0, 0.0);
    put(0, warp_fwd(p, float2(1.0, 0.0), d_result));
    put(2, d_result);
    put(4, warp_bwd(p, d_p, float2(1.0, 10.0)));
    put(6, d_p);
}
