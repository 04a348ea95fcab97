#version 450
// An image's format says how many floats a texel has.
// compiles: comp
// flags: --bwd main --wrt x,y
// stderr: at binding 3
// contains: float d_x[];
// contains: vec2 d_y[];
layout(binding = 0, r32f) readonly uniform image2D x;
layout(binding = 1, rg16f) writeonly uniform image2D y;
layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, p, sin(imageLoad(x, p).xxxx));
}
