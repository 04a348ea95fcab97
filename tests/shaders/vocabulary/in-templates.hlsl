// A template that uses the vocabulary is printed once for each instance that is called.
// needs: dxc
// expect: 6 8 10  1
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
template <typename T> T square(T x) { return x * x; }

template <typename T> T slope(T x)
{
    let y = fwd_diff(square<T>)(diffPair(x, (T)1));
    return y.d;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    results[0] = slope(numbers[3]);
    float2 both = slope(float2(numbers[4], numbers[5]));
    results[1] = both.x;
    results[2] = both.y;
    results[3] = fwd_diff(sin)(diffPair(numbers[0], 1.0)).d;
}
