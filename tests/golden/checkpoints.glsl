// flags: --bwd settle
#version 450
vec3 settle(vec3 position, int steps)
{
    for (int i = 0; i < steps; i++)
        position = sin(position.yzx);
    return position;
}
