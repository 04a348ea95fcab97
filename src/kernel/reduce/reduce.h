/* What the rest of kernel/ asks of the passes that spare atomics. */
#ifndef DSHADE_KERNEL_REDUCE_REDUCE_H
#define DSHADE_KERNEL_REDUCE_REDUCE_H

#include "kernel/state.h"

/* sums.c */
/* Before its accessors are inlined. */
void sum_across_waves(Kernels *kernels, Function *function);
/* The same for a fragment shader, which can count on less: the lanes that are together, and are no helpers. */
void sum_across_pixels(Kernels *kernels, Function *function);

/* guesses.c: these only choose among ways that are all right. */
bool seems_to_move_along_x(const Kernel *kernel, Values path);
/* A hash of the indices that a typical thread has, or the one `shift` further along x. */
uint64_t sample_path(const Kernel *kernel, Values path, int shift);

#endif
