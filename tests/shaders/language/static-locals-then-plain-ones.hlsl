// Each pair of functions is laid out alike, so a plain local may get the memory that a static one had.
#define PAIR(kept, changed) \
    float kept(float x) { static float a = 2.0, b = 3.0, c = 4.0; return x * a + b * c; } \
    float changed(float x) { float a = 2.0, b = 3.0, c = 4.0; a *= x; b += x; c -= x; return x * a + b * c; }
PAIR(first, second)
PAIR(third, fourth)
PAIR(fifth, sixth)

float4 f(float4 a, float4 b)
{
    return float4(first(a.x) + second(a.y), third(a.z) + fourth(a.w), fifth(b.x), sixth(b.y));
}
