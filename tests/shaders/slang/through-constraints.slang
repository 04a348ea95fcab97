// An interface's arguments tell a generic's other parameters, and a subscript may have only a setter.
// expect: 12 7 10
[[vk::binding(1)]] RWStructuredBuffer<float> y;

interface IRow<T, let N : int> { T at(int i); }

struct Doubles : IRow<float, 3>
{
    float step;
    float at(int i) { return 2 * i * step; }
    __subscript(int times) -> float { set { step = newValue * times; } }
}

extension<T, let N : int, Row : IRow<T, N>> Row
{
    T last() { return at(N - 1); }
}

int length_of<T, let N : int, Row : IRow<T, N>>(Row row) { return N; }

float through_setter(float x)
{
    Doubles row;
    row[5] = x;
    return row.at(1);
}

[numthreads(1, 1, 1)]
void main()
{
    y[0] = Doubles(3).last();
    y[1] = 4 + length_of(Doubles(0));
    y[2] = fwd_diff(through_setter)(diffPair(1.0, 1.0)).d;
}
