// A load whose address stays the same is summed in the thread, whatever the number of trips.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float v = x[id.x];
    for (uint k = 0u; k < id.x % 5u; k++)
        v = sin(v * x[128u + id.x / 8u] + x[200]) + x[201u + k];
    y[id.x] = v;
}
