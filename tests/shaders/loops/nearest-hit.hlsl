// Only the sphere that the ray hits first is swept backward. Its normal also needs a count that the loop carries.
// Some rays miss, and the first value then gets the gradient.
// also: glsl
// contains: notes the trip that wins
// lacks: checkpoint
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float3 from = float3(2.0 * a.xy - 1.0, -4.0), along = normalize(float3(0.3 * (b.xy - 0.5), 1.0));
    float nearest = 9.0 + b.z;
    float3 normal = float3(0.0, b.w, 1.0);
    int crossed = 0;
    for (int i = 3; i < 60 + int(data[0]); i += 2) {
        float3 to = from - 4.0 * float3(data[4 * i], data[4 * i + 1], data[4 * i + 2]);
        float radius = 0.4 + 0.2 * a.z + 0.2 * a.w * data[4 * i + 3];
        float middle = -dot(to, along), square = middle * middle - dot(to, to) + radius * radius;
        if (square < 0.02) continue;
        float t = middle - sqrt(square);
        crossed++;
        if (t < nearest) {
            nearest = t;
            normal = (to + t * along) / radius * float(crossed);
        }
    }
    return float4(normal * b.z, nearest * b.w);
}
