#version 450
// Neither the old flag nor the final one tells a backward kernel how long to wait.
// flags: --bwd main
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 2) coherent buffer Y { float y[]; };
layout(binding = 3) coherent buffer F { uint flags[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    while (flags[i] == 0u)
        y[i + 1u] = x[i] * x[i];
    flags[i + 1u] = 1u; // <- error: may overwrite
}
