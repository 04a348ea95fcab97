// The pixel's centre is a millionth of a pixel inside a ball of radius 8, where the height's slope is 2,000.
// The mean's own slope is 2.83. The estimate takes the height's slope a sixteenth further in, which is 8.
// at: 8.000001 0 0 0  8 0 0 0 => 8.2 0 0 0  -8.1 0 0 0
// tolerance: 0.05
[Edges(x)]
float height(float x, float radius) { return sqrt(max(radius * radius - x * x, 0.0)); }

float4 f(float4 a, float4 b) { return float4(height(b.x, a.x), 0.0, 0.0, 0.0); }
