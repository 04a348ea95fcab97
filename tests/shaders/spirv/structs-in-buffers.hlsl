// Whole structs move between a buffer's layout and a thread's own.
// needs: dxc
// expect: 28 9 30 112 13 40 14 41 36 42 0 0 40 41 42 0 44 45 53 0 0 0 50 51 52 53 54 0.5 0
struct Inner { bool flag; float2 pair[2]; };
struct Item { float a; float3 b; float2x3 columns; row_major float2x3 rows; Inner inner; float1x2 flat; };
[[vk::binding(0)]] StructuredBuffer<Item> items;
[[vk::binding(1)]] RWStructuredBuffer<Item> results;

Item changed(Item item, uint k)
{
    item.columns[k] = item.rows[1 - k];
    item.rows[k][2] = item.inner.flag ? item.inner.pair[k].y : -1;
    item.inner.flag = false;
    item.flat[0][k] = 0.5;
    return item;
}

[numthreads(1, 1, 1)]
void main(uint k : SV_GroupIndex)
{
    uint count, stride;
    items.GetDimensions(count, stride);
    results[0] = changed(items[1], k + 1);
    results[0].b.zx = float2(stride, items[0].columns[1][k + 2]);
    results[0].columns._m00_m01 = items[0].rows[k].yz;
}
