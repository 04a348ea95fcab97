#version 450
// The twins need the sizes of both images, and atomics. Members and locals of the same names come to no harm.
// groups: 1
// input: texture width=4 height=4 bilinear clamp
// output: image
// flags: --sampler x=bilinear,clamp
// constants: 3 2 1
// contains: uint textureSize;
// contains: struct Sizes { uint imageSize; };
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 7) uniform Settings {
    uint imageSize; // <- warning: imageSize_value
    uint textureSize;
    uint atomicAdd; // <- warning: atomicAdd_value
};
const float subgroupAdd = 0.1;
struct Sizes { uint imageSize; };
layout(binding = 0) uniform sampler2D x;
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2, rgba32f) uniform writeonly image2D y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };

float scale(Sizes sizes)
{
    uint imageSize = imageSize + sizes.imageSize;
    return float(imageSize);
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 texel = textureLod(x, vec2(at) * 0.09 + subgroupAdd, 0.0) * texelFetch(x, ivec2(atomicAdd), 0);
    imageStore(y, at, texel * scale(Sizes(textureSize)) / float(imageSize));
}
