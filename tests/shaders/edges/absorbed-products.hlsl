// A plain product overflows, and the function is flat there. b.w picks the function; b.z has the slope 1 throughout.
// also: glsl
// at: 1e20 1e20 1e20 1e20 1 1 0 0 => 0 0 0 0 0 0 1 0
// at: 1e20 1e20 1e20 1e20 1 1 0 1 => 0 0 0 0 0 0 1 0
// at: 1e20 1e20 1e20 1e20 1 1 0 2 => 0 0 0 0 0 0 1 0
// at: 1e20 1e20 1e20 1e20 1 1 0 3 => 0 0 0 0 0 0 1 0
// at: 1e20 1e20 1e20 1e20 1 1 0 4 => 0 0 0 0 0 0 1 0
// at: 1e20 1e20 1e20 1e20 1 1 0 5 => 0 0 0 0 0 0 1 0
// at: 1e13 1e13 1e13 1e13 1 1 0 1 => 0 0 0 0 0 0 1 0
float cube(float x) { return x * x * x; }

float4 picked(int pick, float4 a, float2 k)
{
    if (pick == 0) return 1.0 / (1.0 + a * a * a);
    if (pick == 1) return float4(exp(-cube(a.x) * a.y), tanh(cube(a.z)), atan(a.x * a.y * a.z * a.w), k.x / cube(a.w));
    if (pick == 2) return float4(rsqrt(dot(a, a) * dot(a, a)), pow(cube(a.x), -k.y), smoothstep(0.0, 1.0, cube(a.y)), 0.0);
    if (pick == 3) return float4(k / dot(cross(a.xyz * a.w, float3(1.0, 0.0, 0.0)).yy, a.xy), 0.0, 0.0);
    float power = 1.0, sum = 0.0;
    for (int i = 0; i < 5; i++) {
        power *= a.x;
        sum += pick == 4 ? 1.0 / power : min(power, 1.0);
    }
    for (int j = 0; j < pick - 5; j++) sum += cube(a.y) * a.z * a.w;
    return float4(sum, 0.0, 0.0, 0.0);
}

float4 f(float4 a, float4 b) { return picked(int(b.w), a, b.xy) + float4(b.z, 0.0, 0.0, 0.0); }
