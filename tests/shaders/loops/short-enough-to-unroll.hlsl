// Its tape and all that its backward steps read fit in registers, as long as the quotient is not among those.
// lacks: [loop]
// contains: a tape of at most 8 trips
float3x3 adjugate(float3x3 m) { return float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

float4 f(float4 a, float4 b)
{
    float3x3 m = float3x3(2.0 + a.x, a.y, a.z, -a.w, 2.0 + b.x, b.y, b.z, -b.w, 2.0);
    for (int i = 0; i < 8; i++) m = 0.8 * m + adjugate(m) / determinant(m);
    return float4(m[0] + m[1], m[2].z);
}
