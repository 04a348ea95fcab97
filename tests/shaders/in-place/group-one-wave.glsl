#version 450
// Three lanes finish a reduction by barriers of the wave, while the fourth does something else. The group is one wave,
// since lavapipe runs the source wrongly if only some of its waves come to a barrier.
// groups: 3
// constants: 2
#extension GL_KHR_shader_subgroup_basic : enable
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint first_step; };
shared float parts[8];
void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    parts[t] = 0.5 + x[i];
    parts[t + 4u] = 0.5 + x[i + 32u];
    barrier();
    float own = x[i + 64u];
    if (t < 3u) {
        float scale = 1.0 / (1.0 + own);
        parts[t] *= parts[t + 4u];
        subgroupBarrier();
        for (uint s = first_step; s > 0u; s >>= 1) {
            if (t == 0u)
                parts[t] *= parts[t + s] * scale;
            subgroupBarrier();
            scale = sqrt(scale + parts[3]);
        }
        own = scale * parts[0];
    } else {
        own *= parts[7];
    }
    barrier();
    y[i] = own * parts[1];
}
