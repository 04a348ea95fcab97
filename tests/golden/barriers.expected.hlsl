// The second barrier does not order group memory, so the twin is cleared before a barrier of its own.
// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[[vk::binding(3)]] RWStructuredBuffer<uint> d_y;
groupshared float a[32];

groupshared float d_a[32];

float take_from_d_y(uint index)
{
    uint seen;
    InterlockedExchange(d_y[index], 0u, seen);
    return asfloat(seen);
}

void add_to_d_y(uint index, float gradient)
{
    uint size, stride;
    d_y.GetDimensions(size, stride);
    if (gradient != 0.0 && index < size) {
        uint expected = d_y[index];
        [loop]
        while (true) {
            uint sum = asuint(asfloat(expected) + gradient);
            uint seen;
            InterlockedCompareExchange(d_y[index], expected, sum, seen);
            if (seen == expected) break;
            expected = seen;
        }
    }
}

// Backward derivative of main (barriers.hlsl:9).
void main_bwd(uint t, uint i, uint3 group_id)
{
    d_a[t] = 0.0;
    float cell = x[i];

    // Backward sweep.
    // y[128 + i] = y[i ^ 31] + v;
    float d_v = take_from_d_y(128u + i);
    add_to_d_y(i ^ 31u, d_v);

    // DeviceMemoryBarrierWithGroupSync();
    GroupMemoryBarrierWithGroupSync();
    DeviceMemoryBarrierWithGroupSync();

    // v = a[31 - t];
    d_a[31u - t] += d_v;

    // GroupMemoryBarrierWithGroupSync();
    GroupMemoryBarrierWithGroupSync();

    // a[t] = x[i] * x[i];
    float d_cell_squared = d_a[t];
    d_a[t] = 0.0;
    float d_cell = 2.0 * d_cell_squared * cell;

    // y[i] = x[i];
    float take_from_d_y_i = take_from_d_y(i);
    d_x[i] += d_cell + take_from_d_y_i;
}

[numthreads(32, 1, 1)]
void main(uint t : SV_GroupIndex, uint i : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    // These groups would only repeat the work of others.
    if (group_id.y > 0u || group_id.z > 0u) return;
    main_bwd(t, i, group_id);
}
