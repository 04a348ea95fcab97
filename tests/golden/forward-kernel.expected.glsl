// flags: --fwd main
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };

layout(std430, binding = 3) buffer d_x_block { float d_x[]; };

layout(binding = 1) buffer Y { float y[]; };

layout(std430, binding = 2) buffer d_y_block { float d_y[]; };

// Forward derivative of main (forward-kernel.glsl:7).
void main_fwd()
{
    uint i = gl_GlobalInvocationID.x;
    float d_x_i = d_x[i];
    float d_x_i_plus_one = d_x[i + 1u];
    y[i] = x[i] * x[i + 1u];
    d_y[i] = d_x_i * x[i + 1u] + x[i] * d_x_i_plus_one;
}

void main()
{
    main_fwd();
}
