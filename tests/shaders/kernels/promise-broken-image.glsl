#version 450
// Each step writes the next row from its own, but the last one also overwrites a texel that the first one read.
// groups: 1
// steps: 3
// output: image width=8 height=8
// breaches: 1 3
// stderr: at binding 5
layout(binding = 0) readonly buffer X { float x[]; };
[WriteOnce] layout(binding = 2, rgba32f) uniform image2D y;
layout(binding = 4) readonly buffer Clock { int t; };
layout(local_size_x = 8) in;
void main()
{
    int i = int(gl_GlobalInvocationID.x);
    imageStore(y, ivec2(i, t == 2 && i == 3 ? 0 : t + 1), x[i] * imageLoad(y, ivec2(i, t)));
}
