// A global carries a gradient from one call's write to another's read.
// also: glsl
static float state;

float next(float x)
{
    state = sin(state + x);
    return state * x;
}

float4 f(float4 a, float4 b)
{
    state = a.x * b.x;
    float first = next(a.y);
    float second = a.w > 0.5 ? first : b.y;
    for (int i = 0; i < 3; i++)
        second += next(b[i] * a.z);
    return float4(first, second, state, state * b.w);
}
