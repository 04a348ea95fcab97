#version 450
// Each thread moves its own cells of a window down by some rows. A global holds its number.
// groups: 1
// constants: 5 2
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint rows, shift; };
shared float window[2048];
uint thread = gl_LocalInvocationID.x;
void main()
{
    for (uint r = 0u; r < rows; r++)
        window[8u * r + thread] = x[8u * r + thread];
    barrier();
    for (uint r = shift; r < rows; r++) {
        uint at = 8u * r + thread;
        window[at - 8u * shift] = sin(3.0 * window[at]);
    }
    barrier();
    y[thread] = window[2u * thread] * window[31u - thread];
}
