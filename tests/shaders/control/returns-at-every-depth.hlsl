// A return inside a switch inside two loops, with work left after each of them.
// also: glsl
float search(float4 v, float limit, out float steps)
{
    float total = v.x;
    steps = 0.0;
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j <= i; j++) {
            switch ((i + j) % 3) {
            case 0:
                total += 0.3 * v[j] * v[i];
                break;
            case 1:
                if (total > limit)
                    return total * v[j];
                total *= 1.0 + 0.2 * v[i];
                break;
            default:
                steps += total;
                continue;
            }
            steps += 0.1 * v[j];
        }
        if (steps > 2.0 * limit)
            return steps * total;
    }
    return -total;
}

float4 f(float4 a, float4 b)
{
    float first, second;
    float x = search(a, 2.0 * b.x, first);
    float y = search(b, x * x + 0.5, second);
    return float4(x, y, first, second);
}
