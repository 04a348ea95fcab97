// Each texture of an array has a buffer of its own as its twin, and the mark of an index stays where it is used.
// groups: 1
// input: texture width=4 height=4 bilinear repeat
// flags: --wrt x --sampler '*=bilinear,repeat'
// twins: 9 10
// stderr: the twin of 'x' is 'd_x'
// needs: dxc
// contains: RWByteAddressBuffer d_x[1]
// contains: d_x[NonUniformResourceIndex(
// constants: 1
[[vk::binding(0)]] Texture2D<float4> x[1];
[[vk::binding(0)]] SamplerState smooth_repeat;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[[vk::binding(7)]] cbuffer Counts { uint texture_count; };

float4 twice(Texture2D<float4> image, float2 at) { return 2 * image.SampleLevel(smooth_repeat, at, 0); }

[numthreads(16, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    uint which = NonUniformResourceIndex(i % texture_count);
    y[i] = twice(x[which], float2(0.07, 0.13) * i) * x[0].Load(int3(i % 4, i / 4, 0));
}
