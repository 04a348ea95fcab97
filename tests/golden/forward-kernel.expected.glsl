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
    float x_value = x[i];
    float d_x_value = d_x[i];
    uint index = i + 1u;
    float x_value_2 = x[index];
    float d_x_value_2 = d_x[index];
    y[i] = x_value * x_value_2;
    d_y[i] = d_x_value * x_value_2 + x_value * d_x_value_2;
}

void main()
{
    main_fwd();
}
