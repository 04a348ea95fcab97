// flags: --bwd main --wrt x
StructuredBuffer<float> x : register(t0);

[[vk::binding(3)]] RWStructuredBuffer<uint> d_x : register(u3);

StructuredBuffer<uint> partner : register(t1);
RWStructuredBuffer<float> y : register(u2);

[[vk::binding(4)]] RWStructuredBuffer<float> d_y : register(u4);

void add_to_d_x(uint index, float gradient)
{
    uint size;
    uint stride;
    d_x.GetDimensions(size, stride);
    if (gradient != 0.0 && index < size) {
        uint expected = d_x[index];
        [loop]
        while (true) {
            uint sum = asuint(asfloat(expected) + gradient);
            uint seen;
            InterlockedCompareExchange(d_x[index], expected, sum, seen);
            bool holds = seen != expected;
            expected = seen;
            if (!holds) break;
        }
    }
}

// Backward derivative of main (kernel.hlsl:7).
void main_bwd(uint3 id)
{
    uint partner_cell = partner[id.x];

    // Backward sweep.
    float d_y_2 = d_y[id.x];
    d_y[id.x] = 0.0;
    float d_x_value = d_y_2 * x[id.x];
    if (WaveActiveAllEqual(partner_cell)) {
        float wave_sum = WaveActiveSum(d_x_value);
        d_x_value = WaveIsFirstLane() ? wave_sum : 0.0;
    }
    add_to_d_x(partner_cell, d_x_value);
    add_to_d_x(id.x, d_y_2 * x[partner_cell]);
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    // These groups would only repeat the work of others.
    if (id.y > 0u || id.z > 0u) return;
    main_bwd(id);
}
