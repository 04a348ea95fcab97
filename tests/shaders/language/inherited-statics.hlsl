// A base's static members hide globals, even where no value of the derived struct is made.
// needs: dxc
static const float gain = 2;
float bend(float x) { return x; }

struct Base
{
    static const float gain = 3;
    static float bend(float x) { return x * x; }
};
struct Derived : Base
{
    static float apply(float x) { return bend(x) * gain; }
};
struct Other : Base { float unused; };
struct Outer : Base
{
    struct Inner { float value; };
    Inner inner;
};

float4 f(float4 a, float4 b)
{
    Outer::Inner inner = {b.y};
    Outer outer;
    outer.inner = inner;
    return float4(Derived::apply(a.x), bend(a.y) * gain, Other::bend(b.x), outer.inner.value);
}
