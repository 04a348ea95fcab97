// One forward derivative feeds another, and a parameter with no gradient takes no pair.
// also: glsl
// expect: 18 12 324 432 0  54 3
// lacks: fwd_diff
// lacks: no_diff
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[Differentiable]
float scaled_square(float x, no_diff float by) { return x * x * by; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    DifferentialPair<float> y = fwd_diff(scaled_square)(diffPair(numbers[3], 1.0), numbers[2]);
    DifferentialPair<float> z = __fwd_diff(scaled_square)(y, 1.0);
    results[0] = y.getPrimal();
    results[1] = y.getDifferential();
    results[2] = z.p;
    results[3] = z.d;
    results[4] = fwd_diff(scaled_square)(diffPair(numbers[3]), numbers[2]).d;

    DifferentialPair<float> x = diffPair(numbers[3], 77.0);
    for (int i = 1; i <= 3; i++)
        bwd_diff(scaled_square)(x, float(i), numbers[3]);
    results[5] = x.d;
    results[6] = x.p;
}
