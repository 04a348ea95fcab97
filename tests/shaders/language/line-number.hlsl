// The output has more lines than this file, and the function must see the number that its derivative was made with.
// also: glsl
// flags: -DSCALE=0.5
// expect: 0
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

#define SEED float(__LINE__)
float seeded(float x) { return SCALE * SEED * x; }

[numthreads(1, 1, 1)]
void main()
{
    results[0] = seeded(numbers[1]) - fwd_diff(seeded)(diffPair(numbers[1], 1.0)).d;
}
