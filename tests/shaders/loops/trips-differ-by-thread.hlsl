// Neighbouring threads run 0, 1, 2, 7, 8, 9, 64, 65 and 257 trips of x = x * y + z, each with x = 1, y = 1, z = 1/4.
// The gradient of x is 1, of y is n + n (n - 1) / 8, and of z is n.
// also: glsl
// at: 1 1 0.25 0 0 0 0 0 => 1 0 0 0 0 0 0 0
// at: 1 1 0.25 1 0 0 0 0 => 1 1 1 0 0 0 0 0
// at: 1 1 0.25 2 0 0 0 0 => 1 2.25 2 0 0 0 0 0
// at: 1 1 0.25 7 0 0 0 0 => 1 12.25 7 0 0 0 0 0
// at: 1 1 0.25 8 0 0 0 0 => 1 15 8 0 0 0 0 0
// at: 1 1 0.25 9 0 0 0 0 => 1 18 9 0 0 0 0 0
// at: 1 1 0.25 64 0 0 0 0 => 1 568 64 0 0 0 0 0
// at: 1 1 0.25 65 0 0 0 0 => 1 585 65 0 0 0 0 0
// at: 1 1 0.25 257 0 0 0 0 => 1 8481 257 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float x = a.x;
    for (int i = 0; i < int(a.w); i++)
        x = x * a.y + a.z;
    return float4(x, 0.0, 0.0, 0.0);
}
