// A signature picks one overload, so the other may hold what has no derivative.
// flags: --bwd 'fade(float2)'
// expect: 6 3 2
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

float fade(float x) { return asfloat(asuint(x) + 1u); }
float fade(float2 v) { return v.x * v.y; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 d_v = float2(0.0, 0.0);
    results[0] = fade_bwd(float2(numbers[2], numbers[3]), d_v, 1.0);
    results[1] = d_v.x;
    results[2] = d_v.y;
}
