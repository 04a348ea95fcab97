// Integers, a nested struct, an array and matrices of both orders, loaded whole and in parts.
// groups: 1
// needs: dxc
struct Inner { float2 a; float2 b; };
struct Item {
    Inner inner;
    row_major float4x4 by_rows;
    column_major float4x4 by_columns;
    float cells[3];
    uint unused;
};
[[vk::binding(0)]] StructuredBuffer<Item> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<Item> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Item item = x[id.x % 5];
    float4 v = float4(item.inner.a, x[id.x % 3].inner.b) * item.cells[id.x % 3];
    y[id.x] = mul(item.by_rows, v) + mul(v, item.by_columns) + x[1].by_columns[id.x % 4] * x[2].by_columns[1][2];
}
