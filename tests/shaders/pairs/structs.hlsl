// Pairs of a marked struct, as a parameter and as a result.
// also: glsl
// expect: 17 5  1 10 5 30 7
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Ray : IDifferentiable { float origin; float speed; int bounces; };

[Differentiable]
Ray advance(Ray ray, float time)
{
    ray.origin += ray.speed * time;
    ray.bounces++;
    return ray;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Ray ray = {numbers[2], numbers[3], 7};
    Ray.Differential seed;
    seed.origin = 0.0;
    seed.speed = 1.0;
    DifferentialPair<Ray> moved = fwd_diff(advance)(diffPair(ray, seed), diffPair(numbers[5]));
    results[0] = moved.p.origin;
    results[1] = moved.d.origin;
    results[2] = moved.d.speed;

    DifferentialPair<Ray> start = diffPair(ray);
    DifferentialPair<float> time = diffPair(numbers[5]);
    seed.origin = 10.0;
    seed.speed = -45.0;
    bwd_diff(advance)(start, time, seed);
    results[3] = start.d.origin;
    results[4] = start.d.speed;
    results[5] = time.d;
    results[6] = float(start.p.bounces);
}
