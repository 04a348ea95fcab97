// The gradients are those of each context, which differ from those of the bodies.
// needs: dxc
// expect: 14 50 300 600 11 22
[[vk::binding(1)]] RWStructuredBuffer<float> y;

float blend(float a, int times, float b) { return a * times + b; }

struct Blended
{
    float saved;
    int times;
    void operator()(out float d_a, out float d_b, float d) { d_a = d * times; d_b = d * saved; }
}

__func_extension __apply(blend)(float a, int times, float b) -> Tuple<float, Blended>
{
    return makeTuple(blend(a, times, b), Blended(a * b, times + 3));
}

float caller(float a, float b) { return 2 * blend(a, 4, b); }

T same<T : IFloat>(T x) { return x; }
struct Hundredfold<T : IFloat> { T at; void operator()(out T d_x, T d) { d_x = d * at * T(100); } }
__func_extension<T : IFloat> __apply(same<T>)(T x) -> Tuple<T, Hundredfold<T>> { return makeTuple(x, Hundredfold<T>(x)); }

struct Box : IDifferentiable
{
    float side;
    float volume(float depth) { return side * side * depth; }
}

struct Measured
{
    float side;
    void operator()(out Box d_box, out float d_depth, float d) { d_box.side = d * side; d_depth = 2 * d * side; }
}

__func_extension __apply(Box::volume)(float depth) -> Tuple<float, Measured>
{
    return makeTuple(volume(depth), Measured(this.side + side + depth));
}

[numthreads(1, 1, 1)]
void main()
{
    var a = diffPair(5.0);
    var b = diffPair(5.0);
    bwd_diff(caller)(a, b, 1.0);
    y[0] = a.d;
    y[1] = b.d;
    var v = diffPair(float2(3, 6));
    bwd_diff(same<float2>)(v, float2(1, 1));
    y[2] = v.d.x;
    y[3] = v.d.y;
    var box = diffPair(Box(3));
    bwd_diff(Box::volume)(box, a, 1.0);
    y[4] = box.d.side;
    y[5] = a.d;
}
