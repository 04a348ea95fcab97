// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<uint2> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<uint2> d_x;
[[vk::binding(2)]] RWStructuredBuffer<uint2> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<uint2> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 v = asfloat(x[id.x]);
    y[id.x] = asuint(v * v.yx * asfloat(x[3].y));
    y[id.x + 64].y = asuint(sin(v.x));
}
