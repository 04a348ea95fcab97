/* Proves that threads have different indices. */
#ifndef DSHADE_ANALYSIS_INDICES_H
#define DSHADE_ANALYSIS_INDICES_H

#include "analysis/digits.h"

/* The axes along which two threads must have equal coordinates, if some of `uses` bring them to one element. */
unsigned axes_told_apart(const Uniformity *uniformity, IndexedUses uses);

#endif
