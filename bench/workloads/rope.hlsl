// Eight masses on springs, 32 time steps.
// repeat: 1
[Differentiable]
float4 f(float4 a, float4 b)
{
    float2 position[8], velocity[8];
    [MaxIters(8)]
    for (int i = 0; i < 8; i++) {
        position[i] = float2(0.5 * float(i), 0.1 * a.x * float(i % 2));
        velocity[i] = a.yz * 0.1 * float(i);
    }
    [MaxIters(32)]
    for (int t = 0; t < 32; t++) {
        [MaxIters(7)]
        for (int s = 0; s < 7; s++) {
            float2 d = position[s + 1] - position[s];
            float2 force = (2.0 + b.x) * (length(d) - 0.3 - 0.3 * b.y) * normalize(d);
            velocity[s] += 0.02 * force;
            velocity[s + 1] -= 0.02 * force;
        }
        [MaxIters(7)]
        for (int k = 1; k < 8; k++) {
            velocity[k] = velocity[k] * (1.0 - 0.02 * b.z) + 0.02 * float2(a.w, -b.w);
            position[k] += 0.02 * velocity[k];
        }
    }
    return float4(position[7], position[3]);
}
