/* The pass that makes accessors of one function's instructions. Each folder takes the instructions of its kind. */
#ifndef DSHADE_KERNEL_EXPOSER_H
#define DSHADE_KERNEL_EXPOSER_H

#include "kernel/access/addresses.h"

typedef struct Exposer {
    Cloner cloner;
    Kernels *kernels;
    Addresses addresses;
    Group *group; /* in a backward kernel with group memory; else NULL */
    Table words;  /* a word of a twinned buffer → its PackedWord */
} Exposer;

/* Each of these is false if `inst` is not its business. */
bool expose_access(Exposer *exposer, const Inst *inst); /* accesses.c */
bool expose_words(Exposer *exposer, const Inst *inst);  /* words.c */
bool expose_wave(Exposer *exposer, const Inst *inst);   /* waves.c */
bool expose_quad(Exposer *exposer, const Inst *inst);   /* quads.c */
bool expose_texel(Exposer *exposer, Inst *inst);        /* texels.c */
bool expose_sample(Exposer *exposer, Inst *inst);       /* sampling.c */
bool expose_phases(Exposer *exposer, Inst *inst);       /* group.c */

/* bits.c */
/* Before the instruction itself is exposed: has diff/ refuse it if it stores the bits of a float where no twin follows.
 */
void watch_stored_bits(Exposer *exposer, const Inst *inst);

#endif
