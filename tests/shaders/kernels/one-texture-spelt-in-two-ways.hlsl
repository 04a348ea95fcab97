// `Texture2D` is `Texture2D<float4>`, and a norm does not make another type.
// groups: 1 1
// input: texture width=8 height=8
// output: image width=8 height=8
// needs: dxc
[[vk::binding(0)]] Texture2D<unorm float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWTexture2D<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
struct Source {
    Texture2D<float4> texels;
};
float4 squared(Texture2D t, uint2 at) { return t[at] * t.Load(int3(at, 0)); }
[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Source source = {x};
    Texture2D same = x;
    y[id.xy] = squared(x, id.xy) + squared(source.texels, id.yx) * same[id.xy];
}
