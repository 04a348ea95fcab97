// Twins in a plain function, whose caller reads and writes the twin itself.
// expect: 3 6 2 1.5 19
// also: glsl
// flags: --atomics exchange
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
float energy(float scale) { return scale * x[1] * x[2]; }
[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    d_x[1] = 2.0;
    d_x[3] = 1.0;
    d_x[3] += 0.5;
    DifferentialPair<float> scale = diffPair(2.0);
    bwd_diff(energy)(scale, 1.0);
    d_x[0] = scale.d + d_x[2] / 2.0;
    d_x[4] = fwd_diff(energy)(diffPair(1.0, 2.5)).d;
}
