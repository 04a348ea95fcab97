// flags: --bwd main --wrt x
StructuredBuffer<float> x : register(t0);

[[vk::binding(3)]] RWStructuredBuffer<uint> d_x : register(u3);

StructuredBuffer<uint> partner : register(t1);
RWStructuredBuffer<float> y : register(u2);

[[vk::binding(4)]] RWStructuredBuffer<float> d_y : register(u4);

void add_to_d_x(uint index, float gradient)
{
    uint size, stride;
    d_x.GetDimensions(size, stride);
    if (gradient != 0.0 && index < size) {
        uint expected = d_x[index];
        [loop]
        while (true) {
            uint sum = asuint(asfloat(expected) + gradient);
            uint seen;
            InterlockedCompareExchange(d_x[index], expected, sum, seen);
            if (seen == expected) break;
            expected = seen;
        }
    }
}

// Backward derivative of main (kernel.hlsl:7).
void main_bwd(uint3 id)
{
    // y[id.x] = x[id.x] * x[partner[id.x]];
    float d_y_id_x = d_y[id.x];
    d_y[id.x] = 0.0;
    float d_x_partner_id_x;
    if (WaveActiveAllEqual(partner[id.x])) {
        float wave_sum = WaveActiveSum(d_y_id_x * x[id.x]);
        d_x_partner_id_x = WaveIsFirstLane() ? wave_sum : 0.0;
    } else {
        d_x_partner_id_x = d_y_id_x * x[id.x];
    }
    add_to_d_x(partner[id.x], d_x_partner_id_x);
    add_to_d_x(id.x, d_y_id_x * x[partner[id.x]]);
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    // These groups would only repeat the work of others.
    if (id.y > 0u || id.z > 0u) return;
    main_bwd(id);
}
