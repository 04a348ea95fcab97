// One thread sorts an order, and runs a recurrence in place by it. Another has a row of its own meanwhile.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float values[16], rows[2][4];
groupshared int order[6];
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    values[lane] = x[id.x];
    GroupMemoryBarrierWithGroupSync();
    if (lane == 3) {
        for (int i = 0; i < 6; i++) {
            int at = i;
            for (; at > 0; at--) {
                if (order[at - 1] < 5 * i % 7)
                    break;
                order[at] = order[at - 1];
            }
            order[at] = 5 * i % 7;
        }
        for (int k = 1; k < 6; k++)
            values[order[k]] = sin(values[order[k]] + values[order[k - 1]] * values[8 + k]);
    }
    if (lane < 2) {
        rows[lane][0] = x[64 + id.x];
        for (int k = 1; k < 4; k++)
            rows[lane][k] = cos(rows[lane][k - 1]) * rows[lane][k / 2];
    }
    GroupMemoryBarrierWithGroupSync();
    y[id.x] = values[15 - lane] * (1.0 + rows[lane % 2][lane % 4]);
}
