// HLSL has two ways to say that a format is normalized.
// flags: --bwd main --wrt x,low,both
// compiles: comp
// needs: dxc
// stderr: the twin of 'both'
// contains: >= 0.0
// contains: >= -1.0
typedef RWTexture2D<unorm float> Unit;
StructuredBuffer<float> x;
Unit low;
[[vk::image_format("r8snorm")]] RWTexture2D<float> both;
[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    low[id.xy] = 3.0 * x[id.x];
    both[id.xy] = x[id.y] - 2.0;
}
