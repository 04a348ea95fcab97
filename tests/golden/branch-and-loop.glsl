// flags: --bwd lighting
#version 450
layout(binding = 0) readonly buffer Lights { vec4 lights[]; };

float falloff(vec3 to_light, float radius)
{
    float reach = length(to_light) / radius;
    if (reach >= 1.0)
        return 0.0;
    return (1.0 - reach) * (1.0 - reach);
}

float lighting(vec3 position, float radius, int count)
{
    float total = 0.0;
    for (int i = 0; i < count; i++)
        total += lights[i].w * falloff(lights[i].xyz - position, radius);
    return total;
}
