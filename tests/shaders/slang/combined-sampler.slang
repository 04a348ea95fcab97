// Gradients reach the texels and the coordinates, through a parameter, a local and a macro.
// groups: 1
// input: texture width=6 height=5 bilinear mirror
// twins: 3 4
// flags: --wrt x --sampler x=bilinear,mirror
// needs: dxc
// stderr: the twin of
// contains: [[vk::combinedImageSampler]] [[vk::binding(0)]] SamplerState x_sampler;
#ifdef REFERENCE
[[vk::binding(0)]] Texture2D x;
[[vk::binding(0)]] SamplerState smooth;
float4 look_up(Texture2D image, float2 uv) { return image.SampleLevel(smooth, uv, 0.0); }
#else
#define TAP(image, uv) image.SampleLevel(uv, 0.0)
Sampler2D x;
float4 look_up(Sampler2D image, float2 uv)
{
    let same = image;
    float x = uv.x;
    return TAP(same, float2(x, uv.y));
}
#endif
[[vk::binding(2)]] RWStructuredBuffer<float4> y;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint width, height;
    x.GetDimensions(width, height);
    float2 start = 0.3 * x[uint2(id.x % width, id.x % height)].xy;
    y[id.x] = look_up(x, start + float2(0.053, -0.041) * float(id.x) - 1.0);
}
