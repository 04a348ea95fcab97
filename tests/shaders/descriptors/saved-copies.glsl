// The file declares an array of copies for an array that it changes in place.
// groups: 1
// saved: 5
#version 460
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float v[]; } y[1];
[DerivativeOf(y)] layout(binding = 3) buffer DY { float v[]; } d_y[1];
[Saved(y)] layout(binding = 5) readonly buffer OldY { float v[]; } old_y[1];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[0].v[i] = sin(y[0].v[i] * x[i]);
    for (int again = 0; again < 3; again++)
        y[0].v[i] *= x[i];
}
