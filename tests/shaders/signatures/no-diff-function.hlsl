// --no-diff makes a function's result a constant: the gradient of x * x * x is then x * x.
// also: glsl
// flags: --no-diff square
// at: 3 5 0 0 2 0 0 0 => 9 2 0 0 5 0 0 0
float square(float x) { return x * x; }

float4 f(float4 a, float4 b) { return float4(a.x * square(a.x), a.y * b.x, 0.0, 0.0); }
