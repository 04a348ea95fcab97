// A gradient reaches `d` only on the fourth trip, through variables that begin as constants.
// also: glsl
float4 f(float4 a, float4 b)
{
    float x = a.x, y = 1.0, z = 0.5, d = 0.25;
    int trips = 3 + int(6.0 * b.w);
    for (int i = 0; i < trips; i++) {
        float oldest = d;
        d = z;
        z = y;
        y = x;
        x = sin(oldest * b.x + a.y);
    }
    return float4(d, d * z, y * b.y, x * a.z);
}
