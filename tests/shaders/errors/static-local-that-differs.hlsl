// flags: --bwd f
static float gain = 1.0;
RWStructuredBuffer<float> log;
float current() { return gain; }
float twice(float x) { return 2.0 * x; }
float f(float x)
{
    static const float fixed = twice(3.0);
    gain += 1.0;
    static float first = twice(current()); // <- error: static local
    static float oldest = log[0]; // <- error: static local
    return fixed * first * oldest * x;
}
