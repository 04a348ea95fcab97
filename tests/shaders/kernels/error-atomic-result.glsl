#version 450
#extension GL_EXT_shader_atomic_float : require
// flags: --bwd main
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    y[1] = atomicAdd(y[0], x[0]); // <- error: gives a result
    y[3] = atomicExchange(y[2], x[1]); // <- error: gives a result
}
