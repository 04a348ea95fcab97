// A helper with an out parameter reads a twinned buffer, and another has a parameter that hides the twin.
// groups: 1
// flags: --atomics exchange
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float twice(float d_x) { return 2.0 * d_x; }
float pick(uint i, no_diff float scale, out float square)
{
    square = x[i] * x[i];
    return x[i + 1u] * scale;
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float square;
    float value = pick(id.x, 0.5, square);
    y[id.x] = twice(value) * square;
}
