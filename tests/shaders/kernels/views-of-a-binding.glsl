#version 450
// Each buffer has one twin, whichever of its declarations the kernel uses.
// groups: 2
layout(local_size_x = 8) in;
struct Pair { vec2 first; float rest[2]; };
layout(binding = 0) readonly buffer X { vec4 x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 0) readonly buffer Floats { float floats[]; };
layout(binding = 0) readonly buffer Words { uint data[]; } words;
layout(binding = 0, row_major) readonly buffer Headed { vec4 head; mat2x4 turn; Pair pairs[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 2) writeonly buffer Y4 { vec4 y4[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    Pair pair = pairs[i];
    y4[i] = floats[3u * i + 1u] * (turn * pair.first) + head * pairs[i / 2u].rest[i % 2u];
    y4[i + 16u].wy = uintBitsToFloat(words.data[i + 100u]) * vec2(pair.rest[1], turn[1][i % 4u]);
    y[200u + i] = float(words.data[255] >> 31) + x[i].z;
}
