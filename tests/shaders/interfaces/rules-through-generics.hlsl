// Each rule gives a slope that no true derivative has here.
// at: 1 1 1 1 1 1 1 1 => 4 5 7 9 11 13 0 0
[ForwardDerivative(named_rule)] float named<let N : int>(float x) { return x; }
DifferentialPair<float> named_rule<let N : int>(DifferentialPair<float> x) { return diffPair(x.p, N * x.d); }

T same<T : IFloat>(T x) { return x; }
[ForwardDerivativeOf(same)]
DifferentialPair<T> same_rule<T : IFloat>(DifferentialPair<T> x) { return diffPair(x.p, 5.0 * x.d); }

struct Holder<let N : int>
{
    float pass_on(float x) { return x; }
    [ForwardDerivativeOf(pass_on)] DifferentialPair<float> rule(DifferentialPair<float> x) { return diffPair(x.p, N * x.d); }
    static float keep(float x) { return x; }
}

__func_extension<let N : int> fwd_diff(Holder<N>::keep)(DifferentialPair<float> x) -> DifferentialPair<float>
{
    return diffPair(x.p, (N + 2) * x.d);
}

float plain(float x) { return x; }
__func_extension fwd_diff(plain)(DifferentialPair<float> x) -> DifferentialPair<float> { return diffPair(x.p, 11 * x.d); }

struct Table
{
    __generic<I : IInteger> __subscript(I index) -> int { get { return index.toInt(); } }
    __subscript(int row, float x) -> float { get { return x; } }
}

__func_extension fwd_diff(Table::__subscript::get)(Table self, int row, DifferentialPair<float> x) -> DifferentialPair<float>
{
    return diffPair(x.p, row * x.d);
}

float4 f(float4 a, float4 b)
{
    Holder<7> holder;
    Table table;
    return float4(table[table[13u], b.y] + named<4>(a.x), same(a.y), holder.pass_on(a.z), Holder<7>.keep(a.w) + plain(b.x));
}
