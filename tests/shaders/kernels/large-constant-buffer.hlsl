// The struct is too large to be an element of a structured buffer, so its twin is addressed by bytes.
// groups: 1
// needs: dxc
// input: uniforms count=1024
// flags: --wrt x,y
// twins: 3 4
// stderr: the twin of 'x'
// contains: RWByteAddressBuffer d_x
struct Table { float4 first; row_major float4x4 turn; float4 rows[251]; };
[[vk::binding(0)]] ConstantBuffer<Table> x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = mul(x.turn, x.rows[16 * id.x + 9]) * x.first.y; }
