// The condition runs once more than the body, and `continue` still reaches the step.
// also: glsl
float4 f(float4 a, float4 b)
{
    float x = a.x, y = a.y, sum = 0.0;
    for (int i = 0; (x *= 1.2 + 0.3 * b.x) < 3.0; y += 0.1 * x * b.y, i++) {
        if (i % 3 == 1)
            continue;
        sum += x * y * a.z;
    }
    return float4(x, y, sum, sum * b.z);
}
