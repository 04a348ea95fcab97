// The last step overwrites an element that the first one read.
// groups: 1
// steps: 3
// breaches: 1 7
// stderr: at binding 5
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[WriteOnce] [[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(4)]] StructuredBuffer<uint> clock;
void put(uint at, float value) { y[at] = value; }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint t = clock[0];
    put(t == 2u && id.x == 9u ? 7u : 64u * (t + 1u) + id.x, x[id.x] * y[64u * t + id.x]);
}
