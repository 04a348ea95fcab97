/* Gradients through memory and between threads.
 *
 * Before differentiation, each use of a twinned resource, of group memory or of the wave becomes a call of an accessor:
 * a small function with a forward and a backward rule, as a user could have written. So diff/ needs to know nothing of
 * memory. Afterwards the accessors are inlined, and what the backward sweep reads again is checked. */
#ifndef DSHADE_KERNEL_KERNEL_H
#define DSHADE_KERNEL_KERNEL_H

#include "ir/kernel.h"

typedef enum Atomics { ATOMICS_DEFAULT, ATOMICS_NATIVE, ATOMICS_EXCHANGE } Atomics;

typedef struct KernelOptions {
    Atomics atomics;
    bool no_waves; /* gradients are not summed across the wave before an atomic */
} KernelOptions;

typedef struct Kernels Kernels;

Kernels *expose_memory(Module *module, Dialect dialect, KernelOptions options);
void finish_memory(Kernels *kernels);

/* Each kernel's bindings, and what its backward pass must find unchanged. */
void report_kernels(const Kernels *kernels, Text *text);
void report_kernels_as_json(const Kernels *kernels, Text *text);

#endif
