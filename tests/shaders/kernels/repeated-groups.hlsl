// Two rows of groups do the same. The entry point lacks the group's y, which dshade adds.
// groups: 4 2
// lacks: take_from
// contains: uint3 group_id : SV_GroupID
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    y[2 * id] = x[id / 2] * x[id];
    y[2 * id + 1] = sin(x[id]);
}
