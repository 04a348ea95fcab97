#version 310 es
// flags: --bwd main --tape
// compiles: comp
// stderr: long loops
precision mediump float;
precision mediump int;
layout(binding = 0) readonly buffer X { vec4 x[]; };
layout(binding = 1) writeonly buffer Y { vec4 y[]; };
layout(local_size_x = 8) in;
void main()
{
    vec4 v = x[gl_GlobalInvocationID.x];
    for (int i = 0; i < x.length(); i++) v = sin(v.yzwx * x[i]);
    y[gl_GlobalInvocationID.x] = v;
}
