/* Which gradients need no atomic, because no other thread can be at their place in the twin. */
#ifndef DSHADE_KERNEL_ACCESS_ADDRESSES_H
#define DSHADE_KERNEL_ACCESS_ADDRESSES_H

#include "analysis/indices.h"
#include "kernel/accessors.h"

typedef struct Addresses {
    Uniformity uniformity;
    unsigned skippable;    /* the axes along which only the first group needs to run */
    unsigned skipped;      /* the axes along which a proof relies on only the first group running */
    bool meets_in_buffers; /* two threads of a group may come to one element of a resource that the kernel writes */
    bool has_whole_phases; /* a barrier may end each phase, which lets its loads be proven apart from all others */
    Marks private_uses;    /* each load and store that has its place in the twin to itself */
    Table tests;           /* each that has if the shader finds so as it runs → the function that tells */
} Addresses;

/* `kernel` is NULL where `function` is no entry point. */
Addresses study_addresses(Kernels *kernels, const Kernel *kernel, const Function *function);
Sharing load_sharing(const Addresses *addresses, const Inst *load, Values path);
Sharing store_sharing(const Addresses *addresses, const Inst *store);

/* ownership.c */
/* A function that tells whether `uses` bring no two threads that differ along `axes` to one element; or NULL. */
Function *ownership_test(Kernels *kernels, const Uniformity *uniformity, IndexedUses uses, unsigned axes);

#endif
