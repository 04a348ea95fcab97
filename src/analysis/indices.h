/* Proves that threads have different indices. */
#ifndef DSHADE_ANALYSIS_INDICES_H
#define DSHADE_ANALYSIS_INDICES_H

#include "analysis/uniformity.h"

typedef struct IndexedUse {
    const Inst *inst;
    Values path;
    uint32_t bytes; /* that it spans from its offset, in a byte-address buffer; else 0 */
} IndexedUse;
typedef VEC(IndexedUse) IndexedUses;

/* The axes along which two threads must have equal coordinates, if some of `uses` bring them to one element. */
unsigned axes_told_apart(const Uniformity *uniformity, IndexedUses uses);

/* Never negative; 0 only where both are. */
int64_t common_divisor(int64_t a, int64_t b);

#endif
