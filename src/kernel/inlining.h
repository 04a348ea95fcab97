/* Inlines the calls that hide what the rest of kernel/ must see. */
#ifndef DSHADE_KERNEL_INLINING_H
#define DSHADE_KERNEL_INLINING_H

#include "kernel/state.h"

/* copies.c */
/* Before the calls of a backward kernel are inlined. */
void merge_copies(Kernels *kernels, const Kernel *kernel);

/* inlining.c */
void inline_calls(Kernels *kernels, Function *function, bool is_kernel);
/* Whether something else than its body gives its derivative. */
bool has_rules(const Function *function);
/* Whether its uses get accessors, or checks. */
bool is_followed(const Global *global);
/* For barriers, and for uses of memory that changes. */
CallSearch search_for_changes(const Kernels *kernels, Arena *arena);
/* The global that a handle comes from, or NULL. */
const Global *resource_behind(Kernels *kernels, Value *value);

/* Gives kernel->initialized their first values again, where the derivative sees it. */
void inline_initializers(Builder *builder, const Kernel *kernel);

#endif
