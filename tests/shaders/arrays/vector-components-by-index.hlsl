// Run-time indices into a vector, and into the vectors of an array, on both sides of an assignment.
// also: glsl
static const float weights[3] = {0.25, -0.5, 1.5};

float4 f(float4 a, float4 b)
{
    int i = int(4.0 * b.x), j = int(3.0 * b.y);
    float3 rows[2] = {a.xyz, b.zwz};
    a[i] *= a[j] + weights[j];
    rows[i % 2][j] = a[3 - i] * rows[j % 2][i % 3];
    rows[j / 2].zx += rows[i / 2].xy * a.w;
    return a + float4(rows[0] * rows[1], rows[1][j]);
}
