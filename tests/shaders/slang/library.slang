// What Slang's library adds: tuples, which carry gradients, and the constants of scalar types.
// expect: 6 9 3 7 3.14159 255 -2147483648 1 1
[[vk::binding(1)]] RWStructuredBuffer<float> y;

Tuple<float, float2> powers(float x) { return makeTuple(x * x, float2(x, x * x * x)); }
Tuple<int, float> counted(float x) { return makeTuple(3, 7 * x); }

float largest(float x, int ignored)
{
    unused(ignored);
    let all = powers(x);
    return all._1.y / all._1.x;
}

T turn<T : __BuiltinFloatingPointType>() { return T.getPi(); }

[shader("compute"), numthreads(1, 1, 1)]
void main()
{
    var x = diffPair(3.0);
    bwd_diff(largest)(x, 0, 1.0);
    y[0] = x.d;
    y[1] = fwd_diff(powers)(diffPair(3.0, 1.5)).d._0;
    y[2] = counted(1)._0;
    y[3] = counted(1)._1;
    y[4] = turn<float>();
    y[5] = uint.maxValue >> 24;
    y[6] = int.minValue;
    y[7] = float.maxValue > 3e38;
    y[8] = float.minValue < -3e38;
}
