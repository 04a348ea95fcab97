// A pendulum for 100 to 500 steps, a count that only the run knows.
// also: glsl
// tolerance: 1e-2
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float2 angle = a.xy, speed = a.zw;
    int steps = 300 + int(400.0 * data[0]);
    for (int i = 0; i < steps; i++) {
        speed -= 0.005 * (b.xy * sin(angle) + b.z * (angle - angle.yx) + 0.2 * b.w * speed);
        angle += 0.005 * speed;
    }
    return float4(angle, speed);
}
