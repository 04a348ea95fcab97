// A twinned buffer under another name, and what an initializer takes from it.
// flags: --bwd by_parameter --fwd by_alias --bwd by_initializer --bwd by_constant
StructuredBuffer<float> x;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
struct Source { StructuredBuffer<float> values; };
static StructuredBuffer<float> alias = x; // <- error: 'alias' may stand for 'x'
float first() { return x[0]; }
static const float gain = 2.0 * first(); // <- error: initializer of 'gain'
float by_parameter(Source source, float v) { return source.values[0] * v; } // <- error: 'source' may stand for 'x'
float by_alias(float v) { return alias[0] * v; }
float by_initializer(float v) { return gain * v; }
float by_constant(no_diff StructuredBuffer<float> other, float v) { return other[0] * v; }
