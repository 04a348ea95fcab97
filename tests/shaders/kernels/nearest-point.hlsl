// Each thread searches all points, first in the buffer and then in a tile. Only the winner's twin gets a gradient.
// groups: 2
// also: glsl
// contains: notes the trip that wins
// contains: only the trips that tie
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[40];

[numthreads(40, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint lane = id.x % 40u;
    float own = x[id.x], nearest = 9.0, farthest = 0.0;
    for (uint i = 0u; i < 6u; i++) {
        float offset = x[100u + i] - own + 3.0 * (float(i) - float(lane % 6u));
        if (offset * offset < nearest) nearest = offset * offset;
    }
    tile[lane] = sin(x[id.x + 128u]);
    GroupMemoryBarrierWithGroupSync();
    for (uint j = 0u; j < 40u; j++) farthest = max(farthest, tile[j] * own + float((7u * j + lane) % 40u) - 36.0);
    y[id.x] = nearest + farthest;
}
