// These spellings change in place, so dshade need not be able to read the body.
// compiles: comp
// needs: dxc
// route: none
// contains: float3(-1, -1, -1); // This stays.
// contains: uint3(8, 4, 1).x
// contains: [[vk::image_format("rgba8")]] RWTexture2D<float4> image;
[format("rgba8")] RWTexture2D image;
struct Scale { const float factor; };

[numthreads(8, 4, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    RayDesc ray;
    ray.Origin = float3(-1); // This stays.
    image[id] = ray.Origin.xyzz * WorkgroupSize().x;
}
