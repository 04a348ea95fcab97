// groups: 1
// input: image width=4 height=4 depth=4
// output: image width=4 height=4 depth=4
// needs: dxc
[[vk::binding(0)]] RWTexture3D<float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWTexture3D<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(4, 4, 3)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id] = x[id] * x.Load(int3(id.zxy)).wzyx;
    y[id] = sin(y[id]) * x[id.yxz][id.x];
}
