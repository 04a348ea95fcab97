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

    // Backward sweep.
    // return position;
    float3 d_new_position = d_result;

    // The loop at tape.hlsl:4 runs backward from a tape of at most 8 trips; stores 96 bytes.
    for (int i = 7; i >= 0; i--) {
        float3 position = saved_position[i];

        // position -= rate * position.yzx * position;
        d_rate -= dot(d_new_position * position, position.yzx);
        d_new_position = d_new_position * (1.0 - rate * position.yzx) - (d_new_position * position * rate).zxy;
    }

    d_position += d_new_position;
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
    float old_cells[7];
    for (int i = 1; i < 8; i++) {
        old_cells[i - 1] = cells[(i * stride) & 15];
        cells[(i * stride) & 15] *= cells[i];
    }

    // Backward sweep.
    // return cells[0];
    float d_new_cells[16];
    for (int i = 0; i < 16; i++) d_new_cells[i] = 0.0;
    d_new_cells[0] = d_result;

    float other_old_cells[16] = cells;
    // The loop at tape.hlsl:11 runs backward from an undo log of at most 7 trips; stores 28 bytes.
    for (int i = 7; i >= 1; i--) {
        cells[(i * stride) & 15] = old_cells[i - 1];

        // cells[(i * stride) & 15] *= cells[i];
        float d_new_cells_element = d_new_cells[(i * stride) & 15];
        d_new_cells[(i * stride) & 15] = 0.0;
        d_new_cells[i] += d_new_cells_element * old_cells[i - 1];
        d_new_cells[(i * stride) & 15] += d_new_cells_element * cells[i];
    }

    for (int i = 0; i < 16; i++) d_cells[i] += d_new_cells[i];
    return other_old_cells[0];
}
