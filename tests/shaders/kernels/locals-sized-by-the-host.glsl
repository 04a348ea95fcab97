#version 450
// GLSL cannot assign such arrays, and tells their types apart by the names of their lengths.
// groups: 2
// contains: an undo log of at most HALF trips
// specialize: 0:6 1:false
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint N = 2;
layout(constant_id = 1) const bool IS_SHORT = true;
const uint HALF = IS_SHORT ? 1u : N / 2u;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

struct Row { float cells[int(N) + 1]; float scale; };
float history[N * 2u];

void fold(inout float values[HALF], Row row)
{
    for (uint k = 0u; k < HALF; k++) values[k] = sin(values[k] + row.cells[2u * k] * row.scale);
}

float total(float values[HALF], int turn)
{
    float sum = 0.0;
    for (int k = 0; k < values.length(); k++) sum += values[k] * values[k];
    history[9 + turn] = sum;
    return sum;
}

void main()
{
    uint first = gl_GlobalInvocationID.x * N;
    const uint LAST = N - 1u;
    float values[HALF], spare[LAST + 1u];
    Row row;
    for (uint k = 0u; k < N; k++) row.cells[k] = x[first + k];
    for (uint k = 0u; k < HALF; k++) values[k] = row.cells[LAST - k];
    row.scale = row.cells[5];
    for (int turn = 0; turn < 3; turn++) {
        if (turn != int(gl_LocalInvocationID.x % 4u)) fold(values, row);
        spare[2 + turn] = total(values, turn);
        row.cells[turn] *= spare[2 + turn];
    }
    y[gl_GlobalInvocationID.x] = spare[4] * history[9] + history[10] * values[HALF - 1u];
}
