#version 450
// --wrt names no output. The counts hold no floats, and need no twin.
// groups: 2
// steps: 1
// flags: --wrt x
// twins: 5 6
// stderr: the twin of 'y' is 'd_y'
// lacks: d_counts
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(binding = 4) buffer C { uint counts[]; };
layout(local_size_x = 16) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * x[i];
    if (i > 100u) counts[i] = i;
}
