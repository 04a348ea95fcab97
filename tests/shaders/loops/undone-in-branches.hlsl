// A cell that a branch changes is logged whether or not the branch runs, though its index may then lie outside the array.
// also: glsl
// contains: an undo log of at most 12 trips
// contains: an undo log of at most 9 trips
// lacks: SavedArray
[[vk::binding(2)]] StructuredBuffer<float> data;
float4 f(float4 a, float4 b)
{
    float cells[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    for (int i = 0; i < 12; i++)
        if (i > 1 && i < 10) cells[i - 2] = sin(cells[i - 2] + cells[7 - (i & 3)]);
    for (int k = 0; k < 9; k++) {
        int at = int(8.0 + 16.0 * data[k]);
        if (k > 6 && data[k] > 0.0) break;
        if (at < 7) {
            cells[at] *= cells[at + 1];
            if (data[k + 9] > 0.0) cells[at + 1] = cos(cells[at]) * cells[0];
        } else {
            cells[k & 7] *= cells[3];
        }
    }
    return float4(cells[0] + cells[1], cells[2] + cells[3], cells[4] + cells[5], cells[6] + cells[7]);
}
