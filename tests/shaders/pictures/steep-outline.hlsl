// The ball's height has no bounded slope at its outline, and the test is of a root that is flat outside.
// picture: 0.13 -0.07 0.6 0.4
[Edges(pixel)]
float2 shade(float2 pixel, float4 a)
{
    float2 p = pixel / 32.0 - 1.0 - a.xy;
    float height = sqrt(max(a.z * a.z - dot(p, p), 0.0));
    return float2(height > 0.0 ? a.w + height : 0.0, height);
}

float4 f(float4 a, float4 b) { return float4(shade(b.xy, a), 0.0, 0.0); }
