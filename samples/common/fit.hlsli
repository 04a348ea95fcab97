// The kernel for fit.h. It goes after the sample's own `float3 colour_at(uint pixel)`.
#include <dshade/losses.h>

StructuredBuffer<uint> batch;
StructuredBuffer<float4> target;
RWStructuredBuffer<float4> image;
RWStructuredBuffer<float> losses;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint pixel = batch[id.x];
    float3 colour = colour_at(pixel);
    image[pixel] = float4(colour, 0.0);
    losses[id.x] = squared_error(colour, target[pixel].rgb) / 3.0;
}
