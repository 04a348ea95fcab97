// 1,024 steps of an orbit with drag.
// repeat: 1
[Differentiable]
float4 f(float4 a, float4 b)
{
    float2 position = 1.0 + a.xy, velocity = float2(-a.z, a.w);
    [MaxIters(1024)]
    for (int i = 0; i < 1024; i++) {
        float r2 = dot(position, position) + b.x;
        velocity -= 0.002 * (position * (b.y * rsqrt(r2) / r2) + 0.1 * b.zw * velocity);
        position += 0.002 * velocity;
    }
    return float4(position, velocity);
}
