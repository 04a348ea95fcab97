#version 450
// Fixed-point pairs and bfloat16s pass through group memory.
// groups: 2
// tolerance: 5e-2
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { vec4 x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
shared uvec2 fixed_point[16];
shared uint tagged[16];

void main()
{
    uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationID.x;
    fixed_point[t] = uvec2(packUnorm2x16(x[i].xy * vec2(1.0, 1.5)), packSnorm2x16(-x[i].zw));
    tagged[t] = bitfieldInsert(floatBitsToUint(x[i].x * x[i].w), t, 0, 4);
    barrier();
    uvec2 words = fixed_point[15u - t];
    y[i] = vec4(unpackUnorm2x16(words.x), unpackSnorm2x16(words.y)) + uintBitsToFloat(tagged[t ^ 3u] & ~15u);
}
