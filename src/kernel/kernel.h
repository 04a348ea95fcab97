/* Gradients through memory and between threads.
 *
 * Before differentiation, each use of a twinned resource, of group memory or of the wave becomes a call of an accessor:
 * a small function with a forward and a backward rule, as a user could have written. So diff/ needs to know nothing of
 * memory. Afterwards the accessors are inlined, and what the backward sweep reads again is checked. */
#ifndef DSHADE_KERNEL_KERNEL_H
#define DSHADE_KERNEL_KERNEL_H

#include "ir/fragment.h"

/* The last is a plain exchange, with no comparison. */
typedef enum Atomics { ATOMICS_DEFAULT, ATOMICS_NATIVE, ATOMICS_EXCHANGE, ATOMICS_SWAP } Atomics;

typedef struct KernelOptions {
    Atomics atomics;
    bool no_waves; /* gradients are not summed across the wave before an atomic */
    bool may_go_to_direct3d;
    bool is_interpreted; /* by --check, which has no sampler: so a lookup has the value of its model too */
} KernelOptions;

typedef struct Kernels Kernels;

Kernels *expose_memory(Module *module, Dialect dialect, KernelOptions options);
void finish_memory(Kernels *kernels);

/* Something that a host binds for a kernel that was replaced. */
typedef struct KernelBinding {
    const Global *global;
    const Global *primal; /* of a twin, a saved copy or a buffer of marks */
    /* "input", "output", "twin", "saved", "marks" or "tape"; for a fragment shader also "depth" or "owners". */
    const char *role;
    bool must_stay;                /* as the forward pass left it */
    const StageValue *stage_value; /* of a twin, where it belongs to that and has no `primal` */
} KernelBinding;

typedef VEC(KernelBinding) KernelBindings;

KernelBindings bindings_of(const Kernels *kernels, const Kernel *kernel);
/* "forward", "backward" or "validated". */
const char *pass_of(const Kernel *kernel);
/* Those of each kernel, for --report. */
void report_kernels(const Kernels *kernels, Text *text);

#endif
