// An array of interface values, each changed in a loop. One implementation has a loop of its own, and one no fields.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float level = a.x, gain = a.y, x = b.x;
    float2 taps = a.zw;
    for (int i = 0; i < 7; i++) {
        int k = (i + int(b.w * 3.0)) % 3;
        if (k == 0) {
            level = level * 0.5 + x * gain;
            x = sin(level);
        } else if (k == 1) {
            for (int j = 0; j < 3; j++) x = cos(x * taps.x + taps.y);
            taps = float2(x, taps.x);
        } else {
            x *= 0.75;
        }
    }
    return float4(x, level, taps.x + taps.y, x * b.y);
}
#else
interface IFilter : IDifferentiable
{
    [mutating] float step(float x);
    float state() { return 0.0; }
};

struct Smooth : IFilter
{
    float level, gain;
    [mutating] float step(float x)
    {
        level = level * 0.5 + x * gain;
        return sin(level);
    }
    override float state() { return level; }
};

struct Echo : IFilter
{
    float2 taps;
    int rounds;
    [mutating] float step(float x)
    {
        for (int j = 0; j < rounds; j++) x = cos(x * taps.x + taps.y);
        taps = float2(x, taps.x);
        return x;
    }
    override float state() { return taps.x + taps.y; }
};

struct Damp : IFilter
{
    float step(float x) { return x * 0.75; }
};

float4 f(float4 a, float4 b)
{
    IFilter filters[3] = {Smooth(a.x, a.y), Echo(a.zw, 3), Damp()};
    float x = b.x;
    for (int i = 0; i < 7; i++) x = filters[(i + int(b.w * 3.0)) % 3].step(x);
    return float4(x, filters[0].state(), filters[1].state() + filters[2].state(), x * b.y);
}
#endif
