// An integer that each trip changes by the same amount follows from the number of the trip, and is never saved.
// also: glsl
// contains: need no carried value
// contains: in stretches
// lacks: saved_up
// lacks: saved_down
// lacks: saved_at
[[vk::binding(2)]] StructuredBuffer<float> data;
float4 f(float4 a, float4 b)
{
    int stride = 3 + int(4.0 * data[0]), down = 900;
    uint up = 5u;
    for (int i = 20; i < 50 + stride; i += 2) {
        a = a.yzwx * (1.0 + data[up] * data[down]);
        if (data[i] > 0.48) break;
        up += 7u;
        down -= stride;
    }
    int at = 1;
    for (int k = 0; k < 200; k++) {
        b += 0.02 * sin(b.yzwx * a + data[at]);
        at += stride;
    }
    return a + b;
}
