/* What is done to loads and stores before they become accessors. */
#ifndef DSHADE_KERNEL_ACCESS_ACCESS_H
#define DSHADE_KERNEL_ACCESS_ACCESS_H

#include "analysis/induction.h"
#include "kernel/state.h"

/* word_twins.c */
/* Once all pieces are known: gives the twins that dshade declares their floats for them. */
void give_words_room(Kernels *kernels);

/* word_marks.c */
/* A float, or two as halves, as a word that may just as well be an integer. */
Value *build_word_of(Kernels *kernels, Builder *builder, Value *numbers);
/* The value of `known`, whose bits are followed as those of `carrier`. */
Value *build_word_like(Kernels *kernels, Builder *builder, Value *known, Value *carrier);

/* aliases.c */
void redirect_aliases(Kernels *kernels, Function *function);

/* formats.c */
/* Puts the clamp that a store to a normalized format makes before that store. */
void clamp_to_formats(Kernels *kernels, Function *function);

/* invariants.c */
/* Computes a value that passes can_copy_out at the copier's cursor. `outside` says what stands for the values from
 * outside. */
Value *copy_out(Cloner *copier, const Cloner *outside, Value *value, const Region *region);
void hoist_invariant_loads(Kernels *kernels, Function *function);

/* paths.c */
/* In a finished backward kernel with no barriers. */
void test_ownership_first(Kernels *kernels, const Kernel *kernel);

/* own_stores.c */
/* Lets loads take what the same thread has just stored at the same index. */
void forward_own_stores(Kernels *kernels, Function *function);

#endif
