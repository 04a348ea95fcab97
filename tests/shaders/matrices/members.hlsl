// Matrix members by name, counted from 0 and from 1, read and written. glslang's HLSL cannot write them.
// needs: dxc
float4 f(float4 a, float4 b)
{
    float3x3 m = float3x3(a.xyz, b.xyz, a.w, b.w, 1.0);
    m._m01_m20 = m._m20_m12 * m._11_22;
    m._33 *= m._m10;
    float2x2 corner = (float2x2)m;
    corner = corner * transpose(corner) + 2.0 * corner;
    return float4(corner._m01_m10, determinant(m), m._31 * m._m22);
}
