// A pixel shader's first lane may be a helper, so the wave must not sum for it, though the file has a kernel too.
// flags: --bwd clear --bwd shade
// lacks: WaveActiveSum
// contains: IsHelperLane()
// contains: index < size
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float shade(float v) { return v * x[0]; }
void paint(float v : TEXCOORD0) { float d_v = 0.0; shade_bwd(v, d_v, 1.0); }
[numthreads(64, 1, 1)]
void clear(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x]; }
