/* What is done to loads and stores before they become accessors. */
#ifndef DSHADE_KERNEL_ACCESS_ACCESS_H
#define DSHADE_KERNEL_ACCESS_ACCESS_H

#include "kernel/state.h"

/* words.c */
bool is_twinned_words(const Global *global);
/* Whether it turns bits into floats. */
bool decodes_bits(const Inst *inst);

/* formats.c */
/* Puts the clamp that a store to a normalized format makes before that store. */
void clamp_to_formats(Kernels *kernels, Function *function);

/* invariants.c */
/* Whether pure operations give `value` from what lies outside `region`, and from `given`, which may be NULL. */
bool can_copy_out(const Value *value, const Region *region, const Value *given);
/* Computes such a value at the copier's cursor. `outside` says what stands for the values from outside. */
Value *copy_out(Cloner *copier, const Cloner *outside, Value *value, const Region *region);
void hoist_invariant_loads(Kernels *kernels, Function *function);

/* own_stores.c */
/* Lets loads take what the same thread has just stored at the same index. */
void forward_own_stores(Kernels *kernels, Function *function);

#endif
