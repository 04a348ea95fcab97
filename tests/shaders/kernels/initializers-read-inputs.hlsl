// Initializers that read a twinned buffer, directly and through each other. One is of a global that changes.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

static const float2 pair = float2(x[1], x[2] * x[3]);
static const float gains[2] = {sin(pair.x), pair.x * pair.y};
static float total = gains[1] + x[4];

void add(uint i) { total += gains[i % 2] * x[i]; }

[numthreads(16, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    add(i);
    add(i + 1);
    y[i] = total * pair.y;
}
