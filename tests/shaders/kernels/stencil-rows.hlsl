// Full waves hand their shares over: behind conditions, across the ends of rows, and where a clamp joins two cells.
// groups: 1 2
// also: glsl
// contains: handed_over
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(12, 4, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    int column = int(id.x), i = 16 * int(id.y) + column;
    float sum = sin(x[i]) * x[i + 1] + x[i + 3] * x[128 + max(column - 1, 0)] * x[128 + column];
    if (column > 1) sum += x[i - 2] * x[i - 1];
    if (column != 5) y[i] = sum;
}
