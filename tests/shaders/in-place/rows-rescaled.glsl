#version 450
// Each element is stored before it is read, so no copy is needed, and one trip is all that a load costs. The second
// loop runs from the other end, and the third reads what the first two left.
// groups: 1
// constants: 11 0
// lacks: old_y
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint columns, stride; };
float bent(float v) { return exp(v * v); }
void main()
{
    int n = int(columns), row = int(gl_GlobalInvocationID.x) * n;
    float sum = 0.0;
    for (int c = 0; c < n; c++) {
        y[row + c] = bent(x[row + c]);
        sum += y[row + c];
    }
    for (int c = n - 1; c >= 0; c--)
        y[row + c] *= 8.0 / sum;
    for (int c = 0; c < n; c++)
        y[row + c] = sin(y[row + c]);
}
