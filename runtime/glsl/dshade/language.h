// GLSL's spellings, so that each library is written once. dshade searches the folder of the file's language,
// because no predefined macro tells the two apart in every compiler.
#ifndef DSHADE_LANGUAGE_H
#define DSHADE_LANGUAGE_H

#if __VERSION__ >= 450
#extension GL_EXT_control_flow_attributes : enable
#define DSHADE_ROLLED [[dont_unroll]]
#else
#define DSHADE_ROLLED
#endif

#define DSHADE_CONSTANT const
// For indices, bits and sums, which GLSL ES could otherwise cut to 16 bits.
#define DSHADE_UINT highp uint
#define DSHADE_FLOAT highp float
#define DSHADE_FLOAT2 vec2
#define DSHADE_FLOAT3 vec3
#define DSHADE_FLOAT4 vec4
#define DSHADE_FOR_VECTORS(DEFINE) DEFINE(float) DEFINE(vec2) DEFINE(vec3) DEFINE(vec4)
#define DSHADE_BUFFER(slot, Element, name) layout(std430, binding = slot) buffer name##_block { Element name[]; }
#define DSHADE_KERNEL(threads) layout(local_size_x = threads) in; void main()
#define DSHADE_THREAD gl_GlobalInvocationID.x
#define DSHADE_BITS_OF(x) floatBitsToUint(x)
#define DSHADE_FLOAT_OF(bits) uintBitsToFloat(bits)
#define DSHADE_HALF_BITS_OF(x) packHalf2x16(vec2(x, 0.0))
#define DSHADE_HALF_OF(bits) unpackHalf2x16(bits).x
#define DSHADE_ATOMIC_ADD(place, value) atomicAdd(place, value)

#endif
