#version 450
// groups: 1
// input: uniforms count=24
layout(binding = 0) uniform Scene { mat4 view; vec4 lights[2]; } scene;
[DerivativeOf(scene)] layout(binding = 1) buffer DScene { mat4 view; vec4 lights[2]; } d_scene;
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = sin(scene.view * scene.lights[i % 2u] + 0.02 * float(i));
}
