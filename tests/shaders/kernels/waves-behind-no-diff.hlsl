// A helper that carries no gradient still needs the same lanes around it when the backward sweep calls it again.
// groups: 1
// needs: dxc
// flags: --no-diff company
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float company() { return float(WaveActiveCountBits(true)) / float(WaveGetLaneCount()); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float3 v = float3(x[id.x], x[64 + id.x], x[128 + id.x]);
    for (uint k = 0; k < 2 + id.x % 4; k++)
        v = sin(v.yzx * (0.5 + company())) + 0.3 * v;
    y[id.x] = v.x + v.y * v.z;
}
