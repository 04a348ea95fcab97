// The inner function's edges count once.
// picture: 0.13 -0.07 0.5 0.2
[Edges(pixel)]
float disc(float2 pixel, float3 a) { return step(length(pixel / 32.0 - 1.0 - a.xy), a.z); }

[Edges(pixel)]
float shade(float2 pixel, float4 a) { return pixel.x + 0.4 * pixel.y > 32.0 * (1.5 + a.w) ? 0.3 : disc(pixel, a.xyz); }

float4 f(float4 a, float4 b) { return float4(shade(b.xy, a), 0.0, 0.0, 0.0); }
