// How the loops of a matrix product are marked. A driver that unrolls both takes very long to compile the derivative,
// so the rows stay rolled. The columns are left to it: unrolled, they keep the vector in a GPU's registers.
// With DSHADE_SMALL_CODE they stay rolled too, which a CPU driver compiles several times faster.
#ifndef DSHADE_UNROLLING_H
#define DSHADE_UNROLLING_H
#include <dshade/language.h>

#define DSHADE_FOR_ROWS DSHADE_ROLLED for
#ifdef DSHADE_SMALL_CODE
#define DSHADE_FOR_COLUMNS DSHADE_ROLLED for
#else
#define DSHADE_FOR_COLUMNS for
#endif

#endif
