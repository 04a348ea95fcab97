#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// flags: --bwd main
layout(buffer_reference, std430) buffer Floats { float v[]; };
layout(push_constant) uniform Push { Floats x, other, y; [DerivativeOf(x)] Floats d_x; [DerivativeOf(y)] Floats d_y; uvec2 spare; } push;
layout(local_size_x = 32) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    Floats chosen = i < 4u ? push.x : push.other; // <- error: no rule
    Floats moved = Floats(uvec2(push.x) + uvec2(16u, 0u)); // <- error: no rule
    push.y.v[i] = chosen.v[i] + moved.v[i];
    Floats(push.spare).v[i] = 1.0; // <- error: computed
}
