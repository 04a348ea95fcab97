// A local takes its initializer's type, in the text and in the derivative.
// also: glsl
// expect: 18 12 6 3 2
// lacks: let y
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[Differentiable]
float energy(float speed)
{
    let square = speed * speed;
    var total = float2(square, square);
    for (var i = 0; i < 1; i++)
        total.x += total.y;
    return total.x;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    let y = fwd_diff(energy)(diffPair(numbers[3], 1.0));
    var x = diffPair(numbers[3]);
    bwd_diff(energy)(x, 0.5);
    var count : int = 2;
    results[0] = y.p;
    results[1] = y.d;
    {
        let y = float2(x.d, x.p);
        results[2] = y.x;
        results[3] = y.y;
    }
    results[4] = float(count);
}
