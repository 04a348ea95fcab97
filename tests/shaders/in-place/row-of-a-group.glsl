#version 450
// The threads of a group share a row. The first values stay in an array, and the others go through y.
// groups: 3
// constants: 53 8
// lacks: old_y
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint columns, stride; };
shared float sums[8];
uint start;
void main()
{
    uint thread = gl_LocalInvocationID.x, trips = (columns + stride - 1u) / stride;
    start = gl_WorkGroupID.x * columns;
    float kept[2], sum = 0.0;
    for (uint k = 0u, first = 0u; k < trips; k++, first += stride) {
        if (first + thread >= columns)
            break;
        float value = exp(x[start + first + thread]);
        sum += value;
        if (k < 2u)
            kept[k] = value;
        else
            y[start + first + thread] = value;
    }
    sums[thread] = sum;
    barrier();
    sum = 0.0;
    for (int k = 0; k < 8; k++)
        sum += sums[k];
    for (uint k = 0u, c = thread; k < trips; k++, c += stride)
        if (c < columns)
            y[start + c] = (k < 2u ? kept[k] : y[start + c]) * 40.0 / sum;
}
