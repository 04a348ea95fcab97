#version 450
// One derivative serves both calls with constants.
// groups: 2
// constants: 3
// contains: > 1u ? 4u : 1u
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint count; };
layout(local_size_x = 8) in;

void work(uint turns)
{
    uint i = 8u * gl_GlobalInvocationID.x;
    for (uint k = 0u; k < turns; k++) y[i + k] = x[i + k] * x[i] * float(turns);
}

void main()
{
    if (count > 4u) work(count);
    else if (count > 1u) work(4u);
    else if (count == 1u) work(1u);
}
