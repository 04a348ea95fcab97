// A running product cannot be undone by dividing once a factor is 0.
// also: glsl
// at: 2 0 3 5 1 2 1 1 => 0 60 0 0 0 0 0 0
// at: 2 0 3 0 1 2 1 1 => 0 0 0 0 0 0 0 0
// at: 2 1 3 5 1 2 1 1 => 30 60 20 12 60 30 60 60
float4 f(float4 a, float4 b)
{
    float product = 1.0;
    int count = a.x > 0.0 ? 8 : 0;
    for (int i = 0; i < count; i++)
        product *= i % 2 == 0 ? a[i / 2] : b[i / 2];
    return float4(product, 0.0, 0.0, 0.0);
}
