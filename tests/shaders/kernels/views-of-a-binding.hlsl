// The kernel reads the twinned buffer only by its other names.
// groups: 1
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(0)]] StructuredBuffer<float2> pairs;
[[vk::binding(0)]] ByteAddressBuffer bytes;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

float product(StructuredBuffer<float2> from, uint i) { return from[i].x * from[i + 1].y; }

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = product(pairs, id.x) * asfloat(bytes.Load2(12 * id.x).y); }
