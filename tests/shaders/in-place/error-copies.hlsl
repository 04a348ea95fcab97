// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[Saved(y)] StructuredBuffer<float2> pairs; // <- error: cannot be a copy
[Saved(z)] StructuredBuffer<float> nothing; // <- error: no resource
[Saved(x)] StructuredBuffer<float> needless; // <- error: can write
[Saved] StructuredBuffer<float> unnamed; // <- error: expected the name
[Saved(own)] RWStructuredBuffer<float> own; // <- error: its own copy
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] *= x[id.x]; }
