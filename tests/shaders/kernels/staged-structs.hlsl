// Structs with arrays in group memory, an integer atomic there, and loads in a method.
// groups: 1
// needs: dxc
struct P { float a[3]; uint n; };
[[vk::binding(0)]] StructuredBuffer<P> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<P> d_x;
[[vk::binding(2)]] RWStructuredBuffer<P> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<P> d_y;
groupshared P stage[8];
groupshared uint count;
struct Reader { float gain; float get(uint i) { return gain * x[i].a[1]; } };
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint group_index : SV_GroupIndex)
{
    if (group_index == 0) count = 0;
    stage[group_index] = x[id.x];
    GroupMemoryBarrierWithGroupSync();
    if (group_index % 2 == 0) InterlockedAdd(count, 1);
    GroupMemoryBarrierWithGroupSync();
    Reader r; r.gain = x[20].a[0] * x[21].a[0];
    P p = stage[(group_index + count) % 8];
    p.a[id.x % 3] *= r.get(id.x + 8);
    p.n = 0;
    y[id.x].a = p.a;
}
