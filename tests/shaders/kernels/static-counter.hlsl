// The counter chooses the index, so the backward sweep must count as the forward one did.
// groups: 1
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

uint next() { static uint taken = 3; return taken++; }

float smoothed(float value)
{
    static float last = 0.0;
    last = 0.5 * last + value;
    return last;
}

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float product = 1.0;
    for (uint k = 0; k < id.x % 4; k++) product *= smoothed(x[8 * id.x + next()]);
    y[id.x] = product * x[next()];
}
