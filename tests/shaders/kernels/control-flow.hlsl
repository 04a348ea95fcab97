// A mutable global, a switch, and a checkpointed loop whose later trips overwrite the stores of earlier ones.
// groups: 1
// flags: --budget 32
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
static float total = 0.0;
void accumulate(uint i) { total += x[i] * total + x[i + 1u]; }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    for (uint k = 0u; k < 20u + id.x % 3u; k++) {
        if (k % 7u == 3u) continue;
        accumulate(k);
        total *= 0.4;
        y[64u + 3u * id.x + k % 3u] = total;
    }
    switch (id.x % 3u) {
    case 0u: y[id.x] = total; break;
    case 1u: y[id.x] += total * x[id.x];
    default: y[id.x] = 0.5 * y[id.x] + x[3];
    }
}
