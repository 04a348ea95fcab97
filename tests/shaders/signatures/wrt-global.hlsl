// A global that --wrt names gets a `d_` parameter after the others, although only a helper reads it.
// also: glsl
// flags: --fwd shade --bwd shade --wrt x,gain
// expect: 18 129  18 9 12
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
static float gain;

float amplify(float x) { return gain * x; }
float shade(float x, float bias) { return amplify(amplify(x)) + bias; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    gain = numbers[3];
    float d_result, d_x = 0.0, d_gain = 0.0;
    results[0] = shade_fwd(numbers[2], 1.0, numbers[0], 10.0, d_result);
    results[1] = d_result;
    results[2] = shade_bwd(numbers[2], d_x, numbers[0], d_gain, 1.0);
    results[3] = d_x;
    results[4] = d_gain;
}
