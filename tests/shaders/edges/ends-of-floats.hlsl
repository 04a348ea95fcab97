// Slopes that fit a float, though a square or a difference in their textbook form does not. b.x scales them to about 1.
// also: glsl
// at: 1e25 1e25 0 0 1e25 0 0 0 => 0.5 -0.5 0 0 0.78539816 0 0 0
// at: 3e-25 4e-25 0 0 1e-25 0 0 0 => 0.16 -0.12 0 0 0.64350111 0 0 0
// at: 0 0 -20 0 1e17 1 0 0 => 0 0 1.6993417 0 -1 -1e17 0 0
// at: 0 0 0 0.99999994 1e-3 0 1 0 => 0 0 0 2.8963094 1.5704511 0 0.0015704511 0
float4 f(float4 a, float4 b)
{
    float angle = a.x > 0.0 ? atan2(a.x, a.y) : 0.0;
    return b.x * float4(angle, b.y * tanh(a.z), b.z * asin(a.w), 0.0);
}
