/* Atomics on memory that has a twin.
 *
 * A sum adds to the twin, and an exchange is a store. A minimum or a maximum is a store by each thread whose value the
 * cell holds afterwards. Any other atomic, or one whose result is used, is refused where the cell may be a float. */
#ifndef DSHADE_KERNEL_ATOMICS_ATOMICS_H
#define DSHADE_KERNEL_ATOMICS_ATOMICS_H

#include "kernel/exposer.h"
#include "kernel/inplace/inplace.h"

/* atomics.c */
bool is_atomic(const Inst *inst);
bool is_extremum(const Inst *inst);
/* Arithmetic shows that a word is an integer, but a sum with 0 is how a float is loaded atomically. */
bool adds_integers(const Inst *atomic);
/* With a word's offset as its last step, for bytes. It has no global for a texel. */
Access cell_of_atomic(Arena *arena, const Inst *atomic);
bool has_used_result(const Inst *inst);
/* Whether its result only chooses the places and the values of integers that go to group memory, as in a list that the
 * group gathers, and no barrier is in a construct around it. A backward kernel then runs it just once. */
bool only_fills_group_memory(Arena *arena, const Inst *atomic);
/* The float that the integer is a plain cast of; else NULL. */
Value *float_of_bits(const Value *bits);
/* Says why it has no rule. `kernel` may be NULL. */
void refuse_atomic(Kernels *kernels, const Kernel *kernel, const Inst *atomic);

/* exchange_loops.c */
/* Puts a word sum in the place of each: an ATOMIC_ADD of a float to a uint, which no language has. */
void replace_exchange_loops(Kernels *kernels, Function *function);

/* words.c */
bool is_word_sum(const Function *callee);
/* What a word sum is in the output. */
void build_sum_by_exchange(Kernels *kernels, Builder *builder, Access word, Value *amount);
/* Once it is known what the words hold: gives a word sum its part in the twin, and refuses what has no rule. */
void follow_word_atomic(Exposer *exposer, Inst *atomic);

/* extrema.c */
/* After each minimum or maximum in group memory, has the group find the winners, who then store their values. */
void settle_group_extrema(Kernels *kernels, const Kernel *kernel);
/* Whether it is such an atomic, which has no more to do with the twin. */
bool is_settled(const Kernels *kernels, const Inst *inst);
/* In a backward kernel: makes each on a resource a store by the threads whose value the output holds. */
void settle_extrema(Kernels *kernels, const Kernel *kernel);

#endif
