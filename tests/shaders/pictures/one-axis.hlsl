// A pulse train, whose loop ends after more or fewer trips, and whose phase moves the pixel itself.
// picture: 0.53 0.41 0.35 0.9
// pixels: 512 1 1
[Edges(t, 0.0078125)]
float pulses(float t, float width, float growth)
{
    float level = 0.0;
    while (t > width) {
        t -= width;
        width *= 1.0 + growth;
        level += 0.25;
    }
    return level * level;
}

float4 f(float4 a, float4 b) { return float4(a.w * pulses(b.x / 128.0 + a.x, a.y, a.z), 0.0, 0.0, 0.0); }
