#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// Lane k keeps the wave's sum for weight k of a row, so that a row takes one atomic instruction. Needs 8 lanes.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
    float inputs[8], bias = 0.0;
    for (uint k = 0u; k < 8u; k++)
        inputs[k] = fract(float(i) * 0.0137 * float(k + 1u)) - 0.5;
    for (uint j = 0u; j < 8u; j++) {
        float sum = x[64u + j], own = 0.0;
        for (uint k = 0u; k < 8u; k++)
            sum += x[8u * j + k] * inputs[k];
        float value = tanh(sum), g = d_y[8u * i + j] * (1.0 - value * value);
        d_y[8u * i + j] = 0.0;
        float total = subgroupAdd(g);
        bias = lane == j ? total : bias;
        for (uint k = 0u; k < 8u; k++) {
            total = subgroupAdd(g * inputs[k]);
            own = lane == k ? total : own;
        }
        if (lane < 8u) atomicAdd(d_x[8u * j + lane], own);
    }
    if (lane < 8u) atomicAdd(d_x[64u + lane], bias);
}
