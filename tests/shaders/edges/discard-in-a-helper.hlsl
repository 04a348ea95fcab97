// The backward derivative has no discard, so it runs in a kernel. The loop would not end for the x that is discarded.
// needs: long-loops
// expect: 0 0 1 3
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

void reject(float x) { clip(x); }

float climb(float x, inout float z)
{
    z *= z;
    reject(x);
    float height = 0.0;
    while (height < 5.0)
        height += x;
    return height;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    for (int i = 0; i < 2; i++) {
        DifferentialPair<float> x = diffPair(numbers[3 * i] - 1.0), z = diffPair(0.5, 1.0);
        bwd_diff(climb)(x, z, 1.0);
        results[2 * i] = z.d;
        results[2 * i + 1] = x.d;
    }
}
