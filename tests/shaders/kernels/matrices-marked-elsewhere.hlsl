// One matrix has its order from a typedef, and the other from a base. Neither needs -Zpr or -Zpc.
// groups: 1
// needs: dxc
typedef row_major float2x4 Rows;
struct Base { row_major float2x4 first; };
struct Cell : Base { Rows second; };
[[vk::binding(0)]] StructuredBuffer<Cell> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<Cell> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x / 2].first[0][1] * sin(x[id.x / 3].second[1][id.x % 4]); }
