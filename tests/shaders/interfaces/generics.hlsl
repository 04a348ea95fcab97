// Generic structs and functions, with type and value parameters, defaults, `where`, `This`, operators and extensions.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float sum = a.x * a.x + a.y * a.y + a.z * a.z;
    return float4(sum * a.z, (a.w + b.y) * (a.w + b.y), b.z * b.z * 3.0, a.x * b.w + 2.0 * (a.y * b.w));
}
#else
interface IRing
{
    static This add(This a, This b);
    This squared();
}

extension float : IRing
{
    static float add(float a, float b) { return a + b; }
    float squared() { return this * this; }
}

struct Row<T : IRing, let N : int = 3>
{
    static const int Last = N - 1;
    enum End { Front, Back };
    T end(End which) { return which == End.Front ? cells[0] : cells[Last]; }
    Array<T, N> cells;
    T sum_of_squares()
    {
        T sum = cells[Last].squared();
        for (int i = 0; i < Last; i++) sum = T.add(sum, cells[i].squared());
        return sum;
    }
}

struct Boxed : IRing
{
    float value;
    static This add(This a, This b) { return Boxed(a.value + b.value); }
    This squared() { return Boxed(value * value); }
}

Boxed operator+(Boxed a, Boxed b) { return Boxed.add(a, b); }

extension<T : IRing> Row<T, 2>
{
    T weighted() { return T.add(cells[0], T.add(cells[1], cells[1])); }
}

namespace tools
{
__generic<let Times : int, T> T scaled_square(T x) where T : IRing { return x.squared() * Times; }
}

float4 f(float4 a, float4 b)
{
    Row<float> row = {{a.x, a.y, a.z}};
    typealias Pair = Row<Boxed, 2>;
    Pair pair = {{Boxed(a.x * b.w), Boxed(a.y * b.w)}};
    return float4(row.sum_of_squares() * row.end(Row<float>.End.Back), (Boxed(a.w) + Boxed(b.y)).squared().value, tools.scaled_square<3>(b.z),
                  pair.weighted().value);
}
#endif
