#version 450
// A texel is overwritten twice, so the second slope needs what the first store left.
// groups: 1
// output: image
// saved: 5
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer X { vec4 x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2, rgba32f) uniform image2D y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
[Saved(y)] layout(binding = 5, rgba32f) uniform readonly image2D old_y;
void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, at, sin(imageLoad(y, at)) * x[gl_LocalInvocationIndex]);
    imageStore(y, at, imageLoad(y, at).wxyz * imageLoad(y, at) + 0.5);
}
