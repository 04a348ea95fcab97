// flags: --bwd relax --bwd scatter
float3 relax(float3 position, float rate)
{
    for (int i = 0; i < 8; i++)
        position -= rate * position.yzx * position;
    return position;
}

// Backward derivative of relax (tape.hlsl:2).
float3 relax_bwd(float3 position, inout float3 d_position, float rate, inout float d_rate, float3 d_result)
{
    float3 saved_position[8];
    for (int i = 0; i < 8; i++) {
        saved_position[i] = position;
        position -= rate * position.yzx * position;
    }
    // The loop at tape.hlsl:4 runs backward from a tape of at most 8 trips; stores 96 bytes.
    for (int i = 7; i >= 0; i--) {
        float3 position_2 = saved_position[i];

        float3 d_product = -d_result;
        d_result += rate * position_2.yzx * d_product;
        float3 d_rate_position_yzx = d_product * position_2;
        d_rate += dot(d_rate_position_yzx, position_2.yzx);
        d_result += (d_rate_position_yzx * rate).zxy;
    }
    d_position += d_result;
    return position;
}

float scatter(float cells[16], int stride)
{
    for (int i = 1; i < 8; i++)
        cells[(i * stride) & 15] *= cells[i];
    return cells[0];
}

// Backward derivative of scatter (tape.hlsl:9).
float scatter_bwd(float cells[16], inout float d_cells[16], int stride, float d_result)
{
    float d_cells_2[16];
    for (int i = 0; i < 16; i++) d_cells_2[i] = 0.0;
    d_cells_2[0] = d_result;
    float old_cells[7];
    for (int i = 1; i < 8; i++) {
        int index = (i * stride) & 15;
        float cells_index = cells[index];
        old_cells[i - 1] = cells_index;
        cells[index] = cells_index * cells[i];
    }
    float cells_2[16] = cells;
    // The loop at tape.hlsl:11 runs backward from an undo log of at most 7 trips; stores 28 bytes.
    for (int trip = 6; trip >= 0; trip--) {
        int i = trip + 1;
        int index = (i * stride) & 15;
        float old_cells_trip = old_cells[trip];
        cells_2[index] = old_cells_trip;

        float d_cells_index_cells_i = d_cells_2[index];
        d_cells_2[index] = 0.0;
        d_cells_2[i] += d_cells_index_cells_i * old_cells_trip;
        d_cells_2[index] += d_cells_index_cells_i * cells_2[i];
    }
    for (int i = 0; i < 16; i++) d_cells[i] += d_cells_2[i];
    return cells[0];
}
