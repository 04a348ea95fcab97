// needs: dxc
// expect: 3 8 52 2 5 3.00195 0.500488 -1 -3 -4 15 88 7 -7 9 -13 -11 -1 -2 2 0 1 2 0.25 63 255 1024 6 -28 3 1 0
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
static uint next = 0;
void put(float x) { results[next++] = x; }
void put(float2 x) { put(x.x); put(x.y); }

[numthreads(1, 1, 1)]
void main()
{
    uint u = numbers[44];
    int n = -numbers[7];
    put((float2)countbits(uint2(u, 255)));
    put((float)(reversebits(u) >> 24));
    put(float2(firstbitlow(u), firstbithigh(u)));
    put(f16tof32(f32tof16(float2(numbers[3], 0.5)) + 1));
    put(float2(n % 3, n / 2));
    put(float2(n >> 1, (uint)n >> 28));
    put((float)(u << (u - 11)));
    put(float2(abs(n), min(n, 2)));
    put(float2(clamp(u, 3u, 9u), mad(n, 2, 1)));
    put(float2(dot(int2(n, 1), int2(2, 3)), sign(n)));
    put(float2(fmod(n, 2.5), round(numbers[5] / 2)));
    put(float2(isfinite(1 / numbers[0]), isinf(1 / numbers[0])));
    put(float2(log10(numbers[100]), rcp(numbers[4])));
    put((float2)D3DCOLORtoUBYTE4(float4(numbers[1], 0.5, 0.25, 0)).xz);
    uint low, high;
    asuint((double)numbers[3], low, high);
    put(float2(high >> 20, asdouble(low, high + (1 << 20))));
    int64_t wide = (int64_t)n << 40;
    put(float2(wide >> 38, (uint64_t)(uint)n >> 30));
    put(float2((bool)n, any(float2(numbers[0], 0))));
}
