// groups: 1
// input: halves
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float16_t2> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float2> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 a = x[id.x], b = x[id.x / 2];
    y[id.x] = dot(a, b.yx);
}
