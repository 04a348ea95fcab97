#version 450
// Each word has two floats in its twin.
// groups: 1
// input: halves
layout(binding = 0) readonly buffer X { uint x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec2 d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec2 pair = unpackHalf2x16(x[i]);
    y[i] = pair.x * pair.y * unpackHalf2x16(x[i + 1u]).y;
}
