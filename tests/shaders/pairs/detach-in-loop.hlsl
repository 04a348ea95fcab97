// x = x * detach(x) three times, from 2: the gradient is the product 2 * 4 * 16 of the detached factors.
// also: glsl
// at: 2 3 0 0 5 0 0 0 => 128 5 0 0 0 0 0 0
[Differentiable]
float4 f(float4 a, float4 b)
{
    float x = a.x;
    [MaxIters(3)]
    for (int i = 0; i < 3; i++)
        x *= detach(x);
    return float4(x, a.y * detach(b.x), 0.0, 0.0);
}
