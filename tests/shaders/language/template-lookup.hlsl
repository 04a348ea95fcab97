// A template sees the names above it, and later ones only beside the types of its arguments.
// needs: dxc
static const float gain = 2;
float weigh(float x) { return x * 3; }

namespace inner {
template <typename T> T amplify(T x) { return x * gain; }
static const float gain = 5;
}

template <typename T> float weighed(T x) { return weigh(x); }
float weigh(int x) { return x * 100; }

struct Late { float value; };
float weigh(Late late) { return late.value * 7; }

float4 f(float4 a, float4 b)
{
    Late late = {a.z};
    int two = 2;
    return float4(inner::amplify(a.x), a.y * weighed(two), weighed(late), b.x * inner::gain);
}
