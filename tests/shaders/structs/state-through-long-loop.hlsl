// A loop carries a struct whose integer is a random generator, which a replay must restore.
// also: glsl
// tolerance: 1e-2
struct Walker { float2 position; float weight; uint seed; };

float draw(inout Walker walker)
{
    walker.seed = walker.seed * 1664525u + 1013904223u;
    return float(walker.seed >> 16u) / 65536.0;
}

float4 f(float4 a, float4 b)
{
    Walker walker;
    walker.position = a.xy;
    walker.weight = a.z;
    walker.seed = 7u;
    for (int i = 0; i < 150; i++) {
        float turn = 6.0 * draw(walker) + walker.position.x * b.x;
        walker.position += 0.03 * float2(cos(turn), sin(turn)) * b.yz;
        if (draw(walker) < 0.3)
            walker.weight *= 1.0 - 0.02 * a.w * walker.position.y;
    }
    return float4(walker.position, walker.weight, walker.weight * b.w);
}
