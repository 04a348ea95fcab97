// A rule turns a masked gradient into a NaN, which must go no further. What it adds of its own is kept.
// also: glsl
// expect: 1 0.75 2
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Cells : IDifferentiable { float at[2]; };

float root(Cells cells) { return sqrt(cells.at[1]); }
[BackwardDerivativeOf(root)]
void root_backward(inout DifferentialPair<Cells> cells, float gradient)
{
    cells.d.at[0] = 0.0;
    cells.d.at[1] = gradient * 0.5 / sqrt(cells.p.at[1]);
}

float penalized(float x) { return x; }
[BackwardDerivativeOf(penalized)]
void penalized_backward(inout DifferentialPair<float> x, float gradient) { x = diffPair(x.p, gradient + 1.0); }

float guarded(float x)
{
    Cells cells = {{x, x}};
    float y = root(cells);
    return x > 0.0 ? 3.0 * y : x;
}

float unused(float x)
{
    float y = penalized(x);
    return x > 0.0 ? y : x;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    DifferentialPair<float> x = diffPair(-numbers[4]);
    bwd_diff(guarded)(x, 1.0);
    results[0] = x.d;
    x = diffPair(numbers[4]);
    bwd_diff(guarded)(x, 1.0);
    results[1] = x.d;
    x = diffPair(-numbers[4]);
    bwd_diff(unused)(x, 1.0);
    results[2] = x.d;
}
