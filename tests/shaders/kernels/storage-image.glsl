#version 450
// groups: 2 2
// input: image
// output: image
layout(binding = 0, rgba32f) readonly uniform image2D x;
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2, rgba32f) uniform image2D y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 4, local_size_y = 3) in;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, p, imageLoad(x, p) * imageLoad(x, (p + 1) % imageSize(x)).wzyx + imageLoad(y, p));
    imageStore(y, p, sin(imageLoad(x, p)) + 2.0 * imageLoad(y, p));
}
