#version 450
// The host makes the group and its memory larger than their defaults, and neither divides the other.
// groups: 2
// specialize: 0:24 1:5
// contains: d_staged[staged_length][COLUMNS]
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int COLUMNS = 2;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared float staged[gl_WorkGroupSize.x + 1u][COLUMNS];

void main()
{
    int last = 4;
    uint t = gl_LocalInvocationID.x, first = gl_GlobalInvocationID.x * uint(COLUMNS);
    for (int k = 0; k < COLUMNS; k++) staged[t][k] = x[first + uint(k)];
    for (int turn = 0; turn < 3; turn++) {
        barrier();
        float other = staged[(t + 5u) % gl_WorkGroupSize.x][COLUMNS - 1 - turn];
        barrier();
        staged[t][turn] = sin(staged[t][turn] + 2.0 * other);
    }
    barrier();
    for (int k = 0; k < staged[0].length(); k++) y[first + uint(k)] = staged[gl_WorkGroupSize.x - 1u - t][k] * staged[t][last];
}
