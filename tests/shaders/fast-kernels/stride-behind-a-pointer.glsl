#version 450
#extension GL_EXT_buffer_reference : require
// The pointer may be null where the kernel returns at once, so the test of ownership must not come first.
// flags: --bwd main
// compiles: comp
// route: glslang
// contains: has_own_elements()
// lacks: main_bwd_sweeps
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
layout(buffer_reference) readonly buffer Shape { uint stride; };
layout(push_constant) uniform Arguments { Shape shape; uint is_enabled; };

void main()
{
    if (is_enabled == 0u) return;
    uint i = gl_GlobalInvocationID.x * shape.stride;
    y[i] = sin(x[i]);
}
