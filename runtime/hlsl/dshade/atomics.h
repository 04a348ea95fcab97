// What a loop of compare-and-exchange needs in HLSL, beyond language.h.
#ifndef DSHADE_ATOMICS_H
#define DSHADE_ATOMICS_H

// DXC tells its stage. For another compiler, dshade defines DSHADE_FRAGMENT where it can tell.
#ifndef __hlsl_dx_compiler
#ifdef DSHADE_FRAGMENT
#define DSHADE_IN_HELPER_LANE IsHelperLane()
#else
#define DSHADE_IN_HELPER_LANE false
#endif
#elif __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL || \
    (__SHADER_TARGET_STAGE == __SHADER_STAGE_LIBRARY && !defined(__spirv__))
#define DSHADE_IN_HELPER_LANE IsHelperLane()
#else
#define DSHADE_IN_HELPER_LANE false
#endif

uint dshade_length(RWStructuredBuffer<uint> words)
{
    uint count, stride;
    words.GetDimensions(count, stride);
    return count;
}

uint dshade_length(RWBuffer<uint> words)
{
    uint count;
    words.GetDimensions(count);
    return count;
}

#define DSHADE_LENGTH(words) dshade_length(words)
#define DSHADE_COMPARE_EXCHANGE(place, expected, value, seen) InterlockedCompareExchange(place, expected, value, seen)

#endif
