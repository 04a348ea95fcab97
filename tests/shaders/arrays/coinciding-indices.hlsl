// Three indices known only at run time, of which any may be equal.
// also: glsl
float4 f(float4 a, float4 b)
{
    float cell[3];
    for (int n = 0; n < 3; n++)
        cell[n] = a[n];
    int i = int(b.x * 3.0), j = int(b.y * 3.0), k = int(b.z * 3.0);
    cell[i] = cell[j] * cell[k];
    cell[j] += cell[i] * b.w;
    float kept = cell[k];
    cell[k] = a.w;
    cell[i] *= cell[i] + kept;
    return float4(cell[0], cell[1], cell[2], kept);
}
