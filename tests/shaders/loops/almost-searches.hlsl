// In each loop a later trip owes something to an earlier one, so no single trip has all of the gradient.
// also: glsl
// lacks: winner
float4 f(float4 a, float4 b)
{
    float blended = a.x, fed = a.y, culled = 2.0 + a.z, best = 2.0, second = 2.0 + a.w;
    for (int i = 0; i < 9; i++) {
        float x = sin(b.x * float(i));
        if (x < blended) blended = 0.5 * (blended + x);
    }
    for (int j = 0; j < 9; j++) fed = max(fed, 0.5 * fed + sin(b.y * float(j)));
    for (int k = 0; k < 9; k++)
        if (culled > 0.3) culled = min(culled, cos(b.z * float(k)));
    for (int n = 0; n < 9; n++) {
        float x = cos(b.w * float(n) + 1.0);
        if (x < best) {
            second = best;
            best = x;
        }
    }
    return float4(blended, fed, culled, best + 2.0 * second);
}
