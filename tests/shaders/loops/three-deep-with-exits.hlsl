// Each level leaves early in its own way.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float4 v = a;
    for (int i = 0; i < 6; i++) {
        int j = 0;
        while (true) {
            if (data[8 * i + j++] > 0.3 || j > 5)
                break;
            for (int k = 0; k < 5; k++) {
                if (data[64 + 5 * j + k] < -0.2)
                    continue;
                v.xy += 0.03 * sin(v.zw * b.xy);
                if (k > i)
                    break;
                v.zw -= 0.03 * v.yx * b.zw;
            }
            if (i >= 3 && b.w > 0.7)
                return v * v.x;
        }
        v = lerp(v, v.yzwx, 0.2 * b.x);
    }
    return v;
}
