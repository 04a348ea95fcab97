// What a loop or a branch takes apart, spreads or adds has been computed before it, and still gets its gradient.
struct Lens { float2 shift; float gain; };

float bend(float2 shift, float x) { return sin(shift.x * x) + shift.y; }

float4 f(float4 a, float4 b)
{
    Lens lens = {a.xy, a.z};
    float x = b.x;
    for (int i = 0; i < 3; i++)
        x *= bend(lens.shift, x) + bend(a.zw, x);

    float2x2 spread = (float2x2)b.y, turned = float2x2(a.xy, b.zw);
    if (a.w > 0.2)
#ifdef REFERENCE // glslang takes the * of two matrices for a matrix product.
        turned = b.y * float2x2(1.0, 2.0, 3.0, b.x);
#else
        turned = spread * float2x2(1.0, 2.0, 3.0, b.x);
#endif

    float cells[2] = {a.x, a.y};
    if (cells[1] + b.z > 0.7)
        cells[1] += b.z;
    return float4(x, turned[0][1] + turned[1][1], cells[0] * cells[1], lens.gain);
}
