// Bare matrices that are not square, in DXC's default order.
// flags: -Zpc
// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float2x4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float2x4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float2x4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float2x4> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2x4 m = x[id.x / 2];
    y[id.x] = m * x[20][1][id.x % 4] + x[21]._m02;
    y[16 + id.x][1] = m[0] * m[1];
}
