// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float4> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float4 v = x[id.x];
    uint lane = WaveGetLaneIndex();
    float4 mixed;
    mixed.xy = WaveActiveMax(v.xy) + WaveActiveMin(v.zw) * WaveActiveProduct(v.yz + 0.5);
    mixed.z = WaveReadLaneAt(v.x, 2) * WaveReadLaneAt(v.y, (3 * lane) % 4) + WavePrefixProduct(v.w + 0.5);
    mixed.w = QuadReadAcrossY(v.x) * QuadReadAcrossDiagonal(v.y) * QuadReadLaneAt(v.z, 1);
    if (lane % 3 != 0)
        mixed += WaveActiveSum(v) * WaveReadLaneFirst(v.wzyx) * 0.1 + WavePrefixSum(v * v);
    y[id.x] = mixed;
}
