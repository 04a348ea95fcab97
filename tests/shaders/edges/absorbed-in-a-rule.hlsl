// The forward derivative absorbs an overflow and stays linear in .d, so it serves as a rule in both directions.
// also: glsl
// at: -100 0 0 0 1 1 0 0 => 0 0.25 0 0 0 0.5 0 0
float grown(float x) { return exp(-x); }
float plain(float x) { return 1.0 / (1.0 + grown(x)); }
DifferentialPair<float> ruled_forward(DifferentialPair<float> x) { return fwd_diff(plain)(x); }
[ForwardDerivative(ruled_forward)] float ruled(float x) { return plain(x); }

float4 f(float4 a, float4 b) { return float4(ruled(a.x) * b.x, ruled(a.y) * b.y, 0.0, 0.0); }
