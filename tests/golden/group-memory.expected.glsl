// flags: --bwd main --wrt x
#version 450

#extension GL_EXT_shader_atomic_float : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };

layout(std430, binding = 2) buffer d_x_block { float d_x[]; };

layout(binding = 1) buffer Y { float y[]; };

layout(std430, binding = 3) buffer d_y_block { float d_y[]; };

shared float tile[64];

shared float d_tile[64];

// Backward derivative of main (group-memory.glsl:8).
void main_bwd()
{
    d_tile[gl_LocalInvocationIndex] = 0.0;
    barrier();
    uint lane = gl_LocalInvocationID.x;

    // Backward sweep.
    // y[gl_GlobalInvocationID.x] = tile[lane] + tile[63u - lane];
    float d_y_value = d_y[gl_GlobalInvocationID.x];
    d_y[gl_GlobalInvocationID.x] = 0.0;
    if (d_y_value != 0.0) atomicAdd(d_tile[63u - lane], d_y_value);
    if (d_y_value != 0.0) atomicAdd(d_tile[lane], d_y_value);

    // barrier();
    barrier();

    // tile[lane] = exp(x[gl_GlobalInvocationID.x]);
    float d_exp_x_value = d_tile[lane];
    d_tile[lane] = 0.0;
    float d_x_value = d_exp_x_value != 0.0 ? d_exp_x_value * exp(x[gl_GlobalInvocationID.x]) : 0.0;
    d_x[gl_GlobalInvocationID.x] += d_x_value;
}

void main()
{
    // These groups would only repeat the work of others.
    if (gl_WorkGroupID.y > 0u || gl_WorkGroupID.z > 0u) return;
    main_bwd();
}
