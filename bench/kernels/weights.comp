#version 450
// A layer of 8 by 8 weights that all threads share, on inputs that have no gradient.
// groups: 512 1
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    float inputs[8];
    for (uint k = 0u; k < 8u; k++)
        inputs[k] = fract(float(i) * 0.0137 * float(k + 1u)) - 0.5;
    for (uint j = 0u; j < 8u; j++) {
        float sum = x[64u + j];
        for (uint k = 0u; k < 8u; k++)
            sum += x[8u * j + k] * inputs[k];
        y[8u * i + j] = tanh(sum);
    }
}
