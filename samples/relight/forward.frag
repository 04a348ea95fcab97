#version 450
// Forward shading with a lamp and a cube map. Nothing here knows of derivatives.
layout(binding = 0) uniform Scene { vec3 eye; vec3 lamp; };
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D normal_map;
layout(binding = 3) uniform sampler2D roughness_map;
layout(binding = 4) uniform samplerCube sky;

layout(location = 0) in Surface { vec3 position; vec3 normal; vec3 tangent; vec2 uv; } surface;
layout(location = 0) out vec3 colour;

const float PI = 3.14159265, HEAD_ON = 0.2, LAMP_POWER = 30.0;

float fresnel(float cosine)
{
    return mix(HEAD_ON, 1.0, pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0));
}

// GGX with Smith's masking.
float highlight(vec3 normal, vec3 to_eye, vec3 to_lamp, float roughness)
{
    vec3 halfway = normalize(to_eye + to_lamp);
    vec2 cosines = max(vec2(dot(normal, to_eye), dot(normal, to_lamp)), 0.0);
    float alpha2 = pow(roughness, 4.0), spread = mix(1.0, alpha2, dot(normal, halfway) * dot(normal, halfway));
    vec2 masking = cosines + sqrt(mix(cosines * cosines, vec2(1.0), alpha2));
    return fresnel(dot(to_eye, halfway)) * alpha2 / (PI * spread * spread * masking.x * masking.y);
}

void main()
{
    vec3 albedo = texture(albedo_map, surface.uv).rgb;
    float roughness = texture(roughness_map, surface.uv).r;
    vec2 tilt = 2.0 * texture(normal_map, surface.uv).xy - 1.0;
    vec3 up = normalize(surface.normal), along = normalize(surface.tangent);
    vec3 normal = normalize(mat3(along, cross(up, along), up) * vec3(tilt, 1.0));

    vec3 to_eye = normalize(eye - surface.position), to_lamp = normalize(lamp - surface.position);
    float arriving = LAMP_POWER * max(dot(normal, to_lamp), 0.0) / pow(distance(lamp, surface.position), 2.0);
    vec3 light = arriving * (albedo / PI + highlight(normal, to_eye, to_lamp, roughness));
    light += 0.3 * albedo * texture(sky, normal).rgb;
    light += fresnel(dot(normal, to_eye)) * (1.0 - roughness) * texture(sky, reflect(-to_eye, normal)).rgb;
    colour = sqrt(light / (1.0 + 0.5 * light));
}
