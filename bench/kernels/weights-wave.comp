#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// One atomic for each weight and wave.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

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
        float value = tanh(sum), g = d_y[8u * i + j] * (1.0 - value * value);
        d_y[8u * i + j] = 0.0;
        float total = subgroupAdd(g);
        if (subgroupElect()) atomicAdd(d_x[64u + j], total);
        for (uint k = 0u; k < 8u; k++) {
            total = subgroupAdd(g * inputs[k]);
            if (subgroupElect()) atomicAdd(d_x[8u * j + k], total);
        }
    }
}
