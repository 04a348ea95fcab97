#version 450
// flags: --bwd f --only-derivatives
// contains: [[dont_unroll]]
#extension GL_EXT_control_flow_attributes : enable
float f(float x)
{
    float total = 0.0;
    [[dont_unroll]] for (int i = 0; i < 9; i++) total += sin(x * float(i));
    return total;
}
