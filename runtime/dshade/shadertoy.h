// What a Shadertoy file takes for granted. It goes after #version and before the file, in GLSL 3.30 or ES 3.00 and later.
#ifndef DSHADE_SHADERTOY_H
#define DSHADE_SHADERTOY_H

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
#endif

#if __VERSION__ >= 420 || __VERSION__ == 310 || __VERSION__ == 320
#define DSHADE_BINDING(slot) layout(binding = slot)
#define DSHADE_BLOCK(slot) layout(std140, binding = slot)
#else
#define DSHADE_BINDING(slot)
#define DSHADE_BLOCK(slot) layout(std140)
#endif

#ifndef HW_PERFORMANCE
#define HW_PERFORMANCE 1
#endif

// The state of the four channels' samplers, which the gradient of a texture coordinate depends on.
#ifndef SHADERTOY_FILTER
#define SHADERTOY_FILTER trilinear
#endif
#ifndef SHADERTOY_ADDRESS
#define SHADERTOY_ADDRESS repeat
#endif

DSHADE_BLOCK(0) uniform Shadertoy {
    vec3 iResolution;
    float iTime;
    vec4 iMouse;
    vec4 iDate;
    float iTimeDelta;
    float iFrameRate;
    float iSampleRate;
    int iFrame;
    float iChannelTime[4];
    vec3 iChannelResolution[4];
};

[SamplerMode(SHADERTOY_FILTER, SHADERTOY_ADDRESS)] DSHADE_BINDING(1) uniform sampler2D iChannel0;
[SamplerMode(SHADERTOY_FILTER, SHADERTOY_ADDRESS)] DSHADE_BINDING(2) uniform sampler2D iChannel1;
[SamplerMode(SHADERTOY_FILTER, SHADERTOY_ADDRESS)] DSHADE_BINDING(3) uniform sampler2D iChannel2;
[SamplerMode(SHADERTOY_FILTER, SHADERTOY_ADDRESS)] DSHADE_BINDING(4) uniform sampler2D iChannel3;

#endif
