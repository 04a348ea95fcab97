// Far more trips than any tape could hold: the gradient of y is n + n (n - 1) / 2048, as x gains 1/1024 a trip.
// also: glsl
// needs: long-loops
// at: 1 1 0.0009765625 20000 0 0 0 0 => 1 215302.73 20000 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float x = a.x;
    for (int i = 0; i < int(a.w); i++)
        x = x * a.y + a.z;
    return float4(x, 0.0, 0.0, 0.0);
}
