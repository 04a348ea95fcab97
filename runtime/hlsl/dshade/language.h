// HLSL's spellings, so that each library is written once. dshade searches the folder of the file's language,
// because no predefined macro tells the two apart in every compiler.
#ifndef DSHADE_LANGUAGE_H
#define DSHADE_LANGUAGE_H

#define DSHADE_ROLLED [loop]
#define DSHADE_CONSTANT static const
#define DSHADE_UINT uint
#define DSHADE_FLOAT float
#define DSHADE_FLOAT2 float2
#define DSHADE_FLOAT3 float3
#define DSHADE_FLOAT4 float4
#define DSHADE_FOR_VECTORS(DEFINE) DEFINE(float) DEFINE(float2) DEFINE(float3) DEFINE(float4)
#define DSHADE_BUFFER(slot, Element, name) [[vk::binding(slot)]] RWStructuredBuffer<Element> name
#define DSHADE_KERNEL(threads) [numthreads(threads, 1, 1)] void main(uint3 dshade_thread : SV_DispatchThreadID)
#define DSHADE_THREAD dshade_thread.x
#define DSHADE_BITS_OF(x) asuint(x)
#define DSHADE_FLOAT_OF(bits) asfloat(bits)
#define DSHADE_HALF_BITS_OF(x) f32tof16(x)
#define DSHADE_HALF_OF(bits) f16tof32(bits)
#define DSHADE_ATOMIC_ADD(place, value) InterlockedAdd(place, value)

#endif
