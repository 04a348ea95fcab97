// Stores by components, by fields and by rows leave nothing of the old value.
// groups: 1
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x].zx = x[id.x].xy * x[id.x].z;
    y[id.x].w = 0.5;
    y[id.x][1] = x[id.x].w;
    y[id.x] = y[id.x] * y[id.x].yzwx;
}
