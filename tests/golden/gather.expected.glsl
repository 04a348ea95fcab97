#version 450
// flags: --bwd main --wrt x
layout(binding = 0) readonly buffer X { float x[]; };

layout(std430, binding = 2) buffer d_x_block { float d_x[]; };

layout(binding = 1) writeonly buffer Y { float y[]; };

layout(std430, binding = 3) buffer d_y_block { float d_y[]; };

layout(local_size_x = 32) in;
shared float tile[32], sums[32];

shared float d_tile[32];

shared float group_values[32];

shared float group_parts[4];

// Over all threads of the group, which must all call it.
float group_sum(uint thread, float value)
{
    group_values[thread] = value;
    barrier();
    if (thread < 4u) {
        for (uint other = thread + 4u; other < 32u; other += 4u) value += group_values[other];
        group_parts[thread] = value;
    }
    barrier();
    float other_value = group_parts[0];
    for (uint other = 1u; other < 4u; other++) other_value += group_parts[other];
    return other_value;
}

shared float own_by_thread[32];

shared float d_closeness_by_thread[32];

// Backward derivative of main (gather.glsl:8).
void main_bwd()
{
    d_tile[gl_LocalInvocationIndex] = 0.0;
    uint t = gl_LocalInvocationID.x;
    float own = x[gl_GlobalInvocationID.x];
    tile[t] = own;
    barrier();
    float closeness = 0.0;
    for (uint k = 0u; k < 32u; k++) closeness += cos(tile[k] - own);
    float sums_sum = group_sum(gl_LocalInvocationIndex, closeness);

    // Backward sweep.
    // y[gl_GlobalInvocationID.x] = closeness / sums[0];
    float d_y_value = d_y[gl_GlobalInvocationID.x];
    d_y[gl_GlobalInvocationID.x] = 0.0;
    float d_closeness = 0.0, d_sums_sum = 0.0;
    if (d_y_value != 0.0) {
        d_closeness = d_y_value / sums_sum;
        d_sums_sum = -d_closeness * (closeness / sums_sum);
    }

    d_closeness += group_sum(gl_LocalInvocationIndex, d_sums_sum);
    own_by_thread[gl_LocalInvocationIndex] = own;
    d_closeness_by_thread[gl_LocalInvocationIndex] = d_closeness;
    barrier();

    // Each thread takes one k, and sums what a row of 32 threads gives to its cell.
    float tile_k = tile[t];
    float d_tile_sum = 0.0;
    for (uint other = 0u; other < 32u; other++) {
        float other_own = own_by_thread[other];
        float other_d_closeness = d_closeness_by_thread[other];

        // closeness += cos(tile[k] - own);
        d_tile_sum -= other_d_closeness * sin(tile_k - other_own);
    }
    d_tile[t] += d_tile_sum;

    float d_own = 0.0;
    // The loop at gather.glsl:14 runs forward again, because it only sums; stores nothing.
    for (uint k = 0u; k < 32u; k++) {
        // closeness += cos(tile[k] - own);
        d_own += d_closeness * sin(tile[k] - own);
    }

    // tile[t] = own;
    float d_tile_t = d_tile[t];
    d_tile[t] = 0.0;
    d_own += d_tile_t;

    // own = x[gl_GlobalInvocationID.x];
    d_x[gl_GlobalInvocationID.x] += d_own;
}

void main()
{
    // These groups would only repeat the work of others.
    if (gl_WorkGroupID.y > 0u || gl_WorkGroupID.z > 0u) return;
    main_bwd();
}
