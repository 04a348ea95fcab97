// Structs are staged tile by tile, in a loop with no bound that the compiler knows, and with too little memory for a tape.
// groups: 2
// also: glsl
// flags: --budget 128
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
struct Splat { float2 centre; float opacity; };
groupshared Splat tile[8];
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID, uint group_index : SV_GroupIndex)
{
    float light = 1.0, colour = 0.0;
    for (uint first = 0u; first < 40u + 16u * group_id.x; first += 8u) {
        GroupMemoryBarrierWithGroupSync();
        if (group_index < 8u) {
            uint at = 3u * (first + group_index);
            tile[group_index].centre = float2(x[at], x[at + 1u]);
            tile[group_index].opacity = x[at + 2u];
        }
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0u; k < 8u - group_index % 3u; k++) {
            Splat splat = tile[k];
            float2 to = splat.centre - 0.03 * float(id.x);
            float alpha = 0.1 * splat.opacity * exp(-dot(to, to));
            colour += light * alpha * splat.centre.x;
            light *= 1.0 - alpha;
        }
    }
    y[id.x] = colour + light;
}
