// groups: 1
// input: texture width=4 height=4 levels=2 bilinear clamp
// needs: dxc
[[vk::binding(0)]] Texture2D<float4> x;
[[vk::binding(0)]] SamplerState smooth;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;

// A field may have that name too.
struct Table { float mips[2][2]; };

[numthreads(16, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    Table table = {1, 2, x.mips[0][uint2(i % 4, 3)].y, 4};
    y[i] = x.mips[1][uint2(i % 2, 1)] * table.mips[1][0];
}
