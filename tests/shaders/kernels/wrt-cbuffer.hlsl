// The name of a cbuffer stands for its members, which share one twin. Its matrix lies by columns, with any compiler flag.
// flags: --wrt x,y
// groups: 2
// input: uniforms count=24
// twins: 3 4
// stderr: the twin of 'x' is 'd_x'
[[vk::binding(0)]] cbuffer x { float4x4 turn; float4 shift; float4 scale; };
[[vk::binding(2)]] RWStructuredBuffer<float4> y;

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = mul(turn, sin(scale * id.x * 0.1)) * shift; }
