// Newton's method stops on a float that the loop itself changes.
// also: glsl
float cube_root(float y, float guess)
{
    float x = guess;
    while (abs(x * x * x - y) > 1e-6)
        x -= (x * x * x - y) / (3.0 * x * x);
    return x;
}

float4 f(float4 a, float4 b)
{
    float x = cube_root(a.x * b.x + 0.1, 3.0);
    float y = cube_root(0.5 * x + 0.4 * a.y, 2.0);
    return float4(x, y, x * y * b.y, a.z * y);
}
