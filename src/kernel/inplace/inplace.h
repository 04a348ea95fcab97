/* Kernels that read what they write.
 *
 * A backward kernel stores nothing, and finds each resource as the forward pass left it. The gradient of a load still
 * goes through the twin, whatever was stored before or after. But its value, where a slope needs that, has to come
 * from somewhere:
 *
 *   - from the resource itself, if no later store may overwrite it;
 *   - from the saved copy, if no earlier store may have written it;
 *   - or else from a helper that makes the thread's earlier stores to that one cell again. */
#ifndef DSHADE_KERNEL_INPLACE_INPLACE_H
#define DSHADE_KERNEL_INPLACE_INPLACE_H

#include "kernel/inplace/uses.h"

typedef enum Age { AGE_OLD, AGE_FINAL } Age;

/* A resource at one moment. Its global has the resource's twin, and the name of the saved copy where it is that. */
typedef struct Version {
    Global *global;
    const Kernel *kernel;
    Age age;
    const Span *overwritten_at; /* of an old one: a store that makes it necessary */
    const Span *raced_at;       /* a load that another thread's store may race with; else NULL */
} Version;

/* versions.c */
/* In a backward kernel: gives each load of a resource that it writes a source for its value, where there is one. */
void recall_overwritten(Kernels *kernels, const Kernel *kernel);
Version *version_of(Kernels *kernels, const Kernel *kernel, Global *global, Age age);
/* The first operand of that use, in the version. */
Value *build_place_in(Builder *builder, const Version *version, const CellUse *use);
/* Makes that load of a resource again, as a load of the version. */
Value *build_load_of(Builder *builder, const Version *version, const CellUse *use);

/* The value of `known`, which must carry no gradient, with the gradient of `carrier`. */
Value *build_with_gradient_of(Kernels *kernels, Builder *builder, Value *known, Value *carrier);

/* group_loads.c */
/* In a backward kernel: lets each load of group memory see the stores that its thread made since the last barrier. */
void recall_group_stores(Kernels *kernels, const Kernel *kernel);

/* order.c */
/* In a backward kernel: the stores whose gradients the loops around them may take in any order of trips. */
Marks find_unordered_stores(Kernels *kernels, const Kernel *kernel);

/* locals.c */
/* Makes plain values of the integers that the entry point keeps in globals, so that proofs see through them. */
void localize_globals(Kernels *kernels, Function *entry);

/* replay.c */
/* What `load` gives, computed before it and with no gradient; NULL where that cannot be done. `recalled` leads from
 * other loads to what this gave for them. */
Value *replay_stores(UseStudy *study, const CellUse *load, const Table *recalled);

#endif
