// The buffers reach a helper as arguments.
// groups: 2
// needs: dxc
// flags: --wrt x,y
// twins: 3 4
// stderr: the twin of 'y' is 'd_y', at binding 4
[[vk::binding(0)]] StructuredBuffer<float2> x : register(t0);
[[vk::binding(2)]] RWStructuredBuffer<float2> y : register(u2);
float2 blend(StructuredBuffer<float2> from, uint i) { return from[i] * from.Load((i + 1) % 128).yx; }
void put(RWStructuredBuffer<float2> to, uint i, float2 value) { to[i] = value; }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    put(y, id.x, blend(x, id.x));
}
