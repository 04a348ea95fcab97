// The better overload comes into sight only after f.
// at: 1 1 1 1 3 3 3 3 => 2 2 2 2 1 1 1 1
// route: only
namespace later { float4 shape(float4 x) { return x * x; } }
float4 shape(int4 x) { return 2.0; }

float4 f(float4 a, float4 b) { return a * shape(b) + b; }

using namespace later;
