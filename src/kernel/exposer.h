/* The pass that makes accessors of one function's instructions. Each folder takes the instructions of its kind. */
#ifndef DSHADE_KERNEL_EXPOSER_H
#define DSHADE_KERNEL_EXPOSER_H

#include "kernel/access/addresses.h"

/* What a part of a result lacks that is made of bits. */
typedef struct Mending {
    Values path;
    Value *carrier; /* that has the gradient of a float; NULL for an integer, which diff/ is to suspect */
    const struct Mending *next;
} Mending;

typedef struct Exposer {
    Cloner cloner;
    Kernels *kernels;
    Addresses addresses;
    Group *group; /* in a backward kernel with group memory; else NULL */
    Marks unordered_stores;
    struct {
        Marks followed; /* the uses of bytes and of texels that follow_words has seen to */
        Table mendings; /* instruction → its first Mending */
    } words;
} Exposer;

/* Each of these is false if `inst` is not its business. */
bool expose_access(Exposer *exposer, const Inst *inst); /* accesses.c */
bool expose_words(Exposer *exposer, Inst *inst);        /* words.c */
bool expose_wave(Exposer *exposer, const Inst *inst);   /* waves.c */
bool expose_quad(Exposer *exposer, const Inst *inst);   /* quads.c */
bool expose_texel(Exposer *exposer, Inst *inst);        /* texels.c */
bool expose_sample(Exposer *exposer, Inst *inst);       /* sampling.c */
bool expose_subpass_load(Exposer *exposer, Inst *inst); /* subpass.c */
bool expose_phases(Exposer *exposer, Inst *inst);       /* group.c */

/* words.c */
/* Before the pass: adds accessors for the twins of words to the function. `kernel` may be NULL. */
void follow_words(Exposer *exposer, const Kernel *kernel, Function *function);

#endif
