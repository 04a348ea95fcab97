// Only `peek` means the twin, which becomes integers.
// groups: 2
// contains: return asfloat(d_x[i]);
// contains: float first, d_x[2];
// contains: d_x[1] = 3.0 * t;
// contains: return d_x + held.d_x;
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

struct Held { float d_x; float twice() { return 2.0 * d_x; } };

float sum(float d_x, Held held) { return d_x + held.d_x; }

float triple(float t)
{
    float first, d_x[2];
    d_x[1] = 3.0 * t;
    Held held = {t};
    return sum(d_x[1], held) * held.twice();
}

float peek(uint i)
{
    { float d_x = 1.0; }
    return d_x[i];
}

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = triple(x[id.x / 2]); }
