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

// The gradient of length(x), and 0 where it has none.
vec3 length_slope(vec3 x)
{
    float norm = length(x);
    return norm > 0.0 && norm <= 3.4028235e38 ? x / norm : vec3(0.0);
}

// Backward derivative of falloff (branch-and-loop.glsl:5).
void falloff_bwd(vec3 to_light, inout vec3 d_to_light, float radius, inout float d_radius, float d_result)
{
    float reach = length(to_light) / radius;
    if (reach >= 1.0) return;

    // Backward sweep.
    // return (1.0 - reach) * (1.0 - reach);
    float d_reach = -2.0 * d_result * (1.0 - reach);

    // reach = length(to_light) / radius;
    d_to_light += d_reach / radius * length_slope(to_light);
    d_radius -= d_reach / radius * reach;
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
    // return total;
    float d_total = d_result;

    float total = 0.0;
    // The loop at branch-and-loop.glsl:16 runs forward again, because it only sums; stores nothing.
    for (int i = 0; i < count; i++) {
        total += lights[i].w * falloff(lights[i].xyz - position, radius);

        // total += lights[i].w * falloff(lights[i].xyz - position, radius);
        vec3 d_lights_i_xyz_minus_position = vec3(0.0);
        falloff_bwd(lights[i].xyz - position, d_lights_i_xyz_minus_position, radius, d_radius, d_total * lights[i].w);
        d_position -= d_lights_i_xyz_minus_position;
    }
    return total;
}
