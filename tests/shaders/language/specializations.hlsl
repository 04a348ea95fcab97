// Each instance takes the specialization that is its own, with default arguments counted.
// needs: dxc
template <typename T, int N = 2> struct Scale { static float by() { return N; } };
template <> struct Scale<int, 1> { static float by() { return 10; } };
template <> struct Scale<uint, 1> { static float by() { return 20; } };
template <> struct Scale<float> { static float by() { return 30; } };

template <typename T, int N = 2> float times(T x) { return x * N; }
template <> float times<float>(float x) { return x * 7; }

float4 f(float4 a, float4 b)
{
    return float4(a.x * Scale<int, 1>::by() + b.x * Scale<uint, 1>::by(),
                  a.y * Scale<float>::by() + b.y * Scale<float, 3>::by(), times<float>(a.z), times<float, 3>(a.w));
}
