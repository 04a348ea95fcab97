// HLSL converts a float to the number of a lane, and no gradient goes that way.
// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x[id.x] * WaveReadLaneAt(sin(x[id.x]), 2.5 + 0.01 * x[0]);
}
