// The strides overlap by one, all threads store one value to one place, and so do the threads of a group.
// groups: 2
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint group_index : SV_GroupIndex)
{
    float sum = 0.0;
    for (uint k = 0u; k <= 2u; k++)
        sum += x[2u * id.x + k] * x[2u * id.x + k];
    y[id.x] = sum;
    y[100] = x[200] * x[201];
    y[128u + id.x - group_index] = x[202] * x[203];
    y[192u + group_index] = x[204] * x[group_index];
}
