// What a loop of compare-and-exchange needs in GLSL, beyond language.h.
#ifndef DSHADE_ATOMICS_H
#define DSHADE_ATOMICS_H

// dshade defines the first of these where it can tell the stage, and glslang the second.
#if !defined(DSHADE_FRAGMENT) && !defined(GL_FRAGMENT_SHADER)
#define DSHADE_IN_HELPER_LANE false
#elif defined(GL_ES) || __VERSION__ >= 450
#define DSHADE_IN_HELPER_LANE gl_HelperInvocation
#else
#define DSHADE_IN_HELPER_LANE (gl_SampleMaskIn[0] == 0)
#endif

#define DSHADE_LENGTH(words) uint(words.length())
#define DSHADE_COMPARE_EXCHANGE(place, expected, value, seen) seen = atomicCompSwap(place, expected, value)

#endif
