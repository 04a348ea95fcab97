// flags: --bwd relax --bwd scatter
float3 relax(float3 position, float rate)
{
    for (int i = 0; i < 8; i++)
        position -= rate * position.yzx * position;
    return position;
}

float scatter(float cells[16], int stride)
{
    for (int i = 1; i < 8; i++)
        cells[(i * stride) & 15] *= cells[i];
    return cells[0];
}
