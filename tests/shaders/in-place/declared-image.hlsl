// groups: 1
// output: image
// flags: --wrt x,y
// twins: 3 4
// saved: 5
// stderr: at binding 4
[[vk::binding(0)]] StructuredBuffer<float4> x;
[[vk::binding(2)]] RWTexture2D<float4> y;
[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.xy] = exp(y[id.xy] * x[8 * id.y + id.x]); }
