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

// Backward derivative of falloff (branch-and-loop.glsl:5).
float falloff_bwd(vec3 to_light, inout vec3 d_to_light, float radius, inout float d_radius, float d_result)
{
    float numerator = length(to_light);
    float reach = numerator / radius;

    // Backward sweep.
    float result = 0.0;
    float d_reach = 0.0;
    if (!(reach >= 1.0)) {
        float one_minus_reach = 1.0 - reach;
        result = one_minus_reach * one_minus_reach;
        d_reach = -2.0 * d_result * one_minus_reach;
    }
    float d_numerator = d_reach / radius;
    vec3 product = d_numerator * (numerator > 0.0 ? 1.0 / numerator : 0.0) * to_light;
    d_to_light += d_reach == 0.0 ? vec3(0.0) : product;
    d_radius += d_reach == 0.0 ? 0.0 : -d_numerator * reach;
    return result;
}

float lighting(vec3 position, float radius, int count)
{
    float total = 0.0;
    for (int i = 0; i < count; i++)
        total += lights[i].w * falloff(lights[i].xyz - position, radius);
    return total;
}

// Backward derivative of lighting (branch-and-loop.glsl:13).
float lighting_bwd(vec3 position, inout vec3 d_position, float radius, inout float d_radius, int count, float d_result)
{
    float total = 0.0;
    vec3 d_to_light = vec3(0.0);
    // The loop at branch-and-loop.glsl:16 runs forward again, because it only sums; stores nothing.
    for (int i = 0; i < count; i++) {
        vec4 lights_i = lights[i];
        vec3 to_light = lights_i.xyz - position;

        float falloff_value = falloff_bwd(to_light, d_to_light, radius, d_radius, d_result * lights_i.w);
        total += lights_i.w * falloff_value;
    }
    d_position -= d_to_light;
    return total;
}
