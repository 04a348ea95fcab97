// Constructors split and join vectors, and scalars spread over them on either side of an operator.
// also: glsl
float4 f(float4 a, float4 b)
{
    float3 u = float3(a.w, b.zx), v = float3(a.xy * b.w, 2);
    float4 joined = float4(u.z, v.xz / u.x, -u.y);
    float4 spread = a.z / (1.0 + b) - (b.y - a) * a.x;
    joined.y++;
    --spread;
    return joined * spread + float4(cross(u, v), dot(u, v));
}
