// A word has no sign of its own. It takes the value's, and a literal that is not negative counts as unsigned.
// route: only
// expect: 5 -1 -1 -2
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWByteAddressBuffer words;

[numthreads(1, 1, 1)]
void main()
{
    words.Store4(0, 0xFFFFFFFFu);
    words.InterlockedMin(0, 5);
    words.InterlockedMax(4, 5);
    words.InterlockedMin(8, int(numbers[5]));
    words.InterlockedMin(12, -2);
    words.Store4(0, asuint(float4(asint(words.Load4(0)))));
}
