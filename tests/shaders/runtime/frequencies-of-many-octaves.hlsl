// At octave 21, the angle for this x is 2^18 whole turns and a quarter. Multiplying by pi first would lose the quarter.
// also: glsl
// expect: 1 0
#include <dshade/layers.h>

[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
FREQUENCY_ENCODING(encode, 1, 22)

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float x[1] = {numbers[1] * (0.25 + 1.0 / 4194304.0)}, features[44];
    encode(x, features);
    results[0] = features[42];
    results[1] = features[43];
}
