/* The buffer of --tape: see ir/tape_buffer.h. */
#ifndef DSHADE_KERNEL_PAGES_H
#define DSHADE_KERNEL_PAGES_H

#include "ir/tape_buffer.h"
#include "kernel/state.h"

/* Once the accessors are inlined, and before group memory is lowered: a write whose read has gone goes too, and the
 * other uses become calls of real functions. */
void lower_pages(Kernels *kernels);
/* Once `needed` is known: the output declares the buffer only if some kernel uses it. */
void settle_tape_buffer(const Kernels *kernels);

#endif
