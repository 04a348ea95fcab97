// The DXC that the tests use loads and stores structs wrongly here.
// route: only
// expect: 120 15 5 6 7 10 13 12 11 14 15 1024 2 3 0
[[vk::binding(0)]] ByteAddressBuffer numbers;
[[vk::binding(1)]] RWByteAddressBuffer results;
struct Item { float a; float3 b; float c[2]; };

void add(RWByteAddressBuffer buffer, uint address, float value)
{
    uint seen = buffer.Load(address), expected;
    [loop] do {
        expected = seen;
        buffer.InterlockedCompareExchange(address, expected, asuint(asfloat(expected) + value), seen);
    } while (seen != expected);
}

[numthreads(16, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    add(results, 0, asfloat(numbers.Load(4 * i)));
    results.InterlockedMax(4, numbers.Load(4 * i));
    if (i)
        return;
    results.Store3(8, numbers.Load3(20));
    Item item = numbers.Load<Item>(40);
    item.b = item.b.zyx;
    results.Store<Item>(20, item);
    uint bytes;
    numbers.GetDimensions(bytes);
    results.Store(44, asuint((float)bytes));
    results.Store<double>(48, numbers.Load<double>(8));
}
