// Each group has a row, through which its threads stride.
// groups: 3 2
// constants: 21
// lacks: Interlocked
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint columns; };
[numthreads(8, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    for (uint column = thread; column < columns; column += 8)
        y[group.x * columns + column] = x[group.x * columns + column] * x[column + columns * group.x];
}
