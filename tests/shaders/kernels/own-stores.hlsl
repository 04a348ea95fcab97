// A thread reads back and overwrites what it stored: in line, in a branch and in a loop.
// groups: 1
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x[id.x] * x[id.x];
    if (id.x % 3u == 0u)
        y[id.x].yz = sin(y[id.x].xw);
    for (uint k = 0u; k < id.x % 4u; k++)
        y[id.x] = y[id.x].wxyz * x[(id.x + k) % 64u] + 0.3;
    y[id.x].x *= y[id.x].y;
}
