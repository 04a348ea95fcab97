// Overloads differ in size and in type, and call each other.
// also: glsl
float bend(float x) { return x * x + 0.5; }
float bend(int n) { return 0.25 * float(n); }
float2 bend(float2 v) { return float2(bend(v.y), sin(v.x)); }
float3 bend(float3 v) { return float3(bend(v.xy), bend(v.z) * v.x); }
float bend(float x, float y) { return bend(x) / bend(y); }

float4 f(float4 a, float4 b)
{
    return float4(bend(a.xyz) * bend(3), bend(a.w, b.x)) + bend(bend(b.yz)).xyyx * b.w;
}
