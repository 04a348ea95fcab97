// f_fwd and f_bwd return f's value on every path, and f_bwd adds to its gradients although f overwrites a and b.
// also: glsl
// signatures: plain
float4 f(float4 a, float4 b)
{
    for (int i = 0; i < 12; i++) {
        a += 0.1 * sin(a.wxyz) * b;
        if (a.x > 0.9)
            return a * b.x;
        b.xy *= 0.95;
    }
    b = a * b;
    return b;
}
