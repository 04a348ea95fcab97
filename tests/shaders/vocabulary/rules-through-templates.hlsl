// A rule that is a template serves each instance, whichever of the two names the other.
// needs: dxc
// at: 1 2 3 4 5 6 7 8 => 10 10 10 0 20 20 20 0
template <typename T> T snap(T x) { return round(x); }

template <typename T>
[ForwardDerivativeOf(snap)]
DifferentialPair<T> snap_forward(DifferentialPair<T> x) { return diffPair(round(x.p), 10 * x.d); }

template <typename T> DifferentialPair<T> cut_forward(DifferentialPair<T> x) { return diffPair(floor(x.p), 20 * x.d); }

template <typename T>
[ForwardDerivative(cut_forward)]
T cut(T x) { return floor(x); }

float4 f(float4 a, float4 b) { return float4(snap(a.x) + cut(b.x), snap(a.yz) + cut(b.yz), 0); }
