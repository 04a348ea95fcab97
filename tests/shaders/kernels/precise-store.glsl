#version 450
// The backward kernel drops the precise value with its store, and still needs what that was computed from.
// flags: --bwd main
// compiles: comp
// contains: precise float whole =
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float  whole = (x[i] + 12582912.0) - 12582912.0;
    precise float product = whole * x[i + 64u];
    y[i] = product;
}
