// In a group of 4 by 2, the thread across y is 4 further on, and not 2.
// needs: compute-derivatives
// route: only
// expect: 4 5 6 7 0 1 2 3
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(4, 2, 1)]
void main(uint i : SV_GroupIndex) { results[i] = QuadReadAcrossY(numbers[i]); }
