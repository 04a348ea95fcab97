// From a float to the bits of a half.
#ifndef DSHADE_HALVES_H
#define DSHADE_HALVES_H
#include <dshade/language.h>

// Direct3D and some other GPUs make a half by cutting bits off, so that sums of them fall short. This rounds to the
// nearest first, which leaves nothing to cut. Below 2^-14, halves are 2^-24 apart.
DSHADE_UINT dshade_half_bits(DSHADE_FLOAT x)
{
    DSHADE_UINT bits = DSHADE_BITS_OF(x);
    DSHADE_FLOAT normal = DSHADE_FLOAT_OF((bits + 0xfffu + ((bits >> 13u) & 1u)) & ~0x1fffu);
    return DSHADE_HALF_BITS_OF(abs(x) >= 6.1035156e-5 ? normal : round(x * 16777216.0) / 16777216.0);
}

#endif
