// Only the named inputs get a `d_` parameter, in the function's order and not the flag's.
// also: glsl
// flags: --fwd volume --bwd volume --wrt depth,width
// expect: 60 330  60 30 30
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

float volume(float width, float height, float depth) { return width * height * depth * width; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float d_result, d_width = -30.0, d_depth = 18.0;
    results[0] = volume_fwd(numbers[2], 0.5, numbers[3], numbers[5], 25.0, d_result);
    results[1] = d_result;
    results[2] = volume_bwd(numbers[2], d_width, numbers[3], numbers[5], d_depth, 1.0);
    results[3] = d_width;
    results[4] = d_depth;
}
