#version 300 es
// flags: --bwd mainImage --wrt iTime,iMouse
// compiles: frag
#include <dshade/shadertoy.h>
#include "toy.inc"
layout(location = 0) out vec4 slopes;

void main()
{
    float d_time = 0.0;
    vec4 d_mouse = vec4(0.0);
    mainImage_bwd(vec4(1.0), gl_FragCoord.xy, d_time, d_mouse);
    slopes = vec4(d_mouse.xy, d_time, 1.0);
}
