/* What the three steps of following words share. */
#ifndef DSHADE_KERNEL_ACCESS_WORD_FOLLOWER_H
#define DSHADE_KERNEL_ACCESS_WORD_FOLLOWER_H

#include "base/key.h"
#include "kernel/access/access.h"
#include "kernel/access/words.h"
#include "kernel/exposer.h"

typedef VEC(const WordBits *) Outcomes;

/* One word of a store. */
typedef struct StoredWord {
    Inst *inst;
    Component leaf;
    Access access;
    WordMemory *memory; /* NULL where the twin has no place for it, or it is an atomic but no exchange */
    Outcomes outcomes;  /* what it may be, with no choice left in it */
} StoredWord;

typedef struct Follower {
    Exposer *exposer;
    Kernels *kernels;
    Arena *arena;
    BitTracer tracer;
    VEC(Inst *) decodes, loads, atomics;
    VEC(StoredWord) stores;
    Map seen, carriers; /* both by source and piece */
    bool has_news;
} Follower;

/* word_uses.c */
Key piece_key(const Follower *follower, const BitSource *source, Piece piece);
Builder builder_before(const Follower *follower, Inst *inst);
bool moves_bytes(const Inst *inst);
bool moves_texel(const Follower *follower, const Inst *inst);
/* Where a part of what `inst` loads or stores lies. */
Access access_to_leaf(Follower *follower, Inst *inst, Component leaf);
WordMemory *memory_of_load(Follower *follower, Component leaf);
/* Its integers; or all its scalars. */
void list_word_leaves(Follower *follower, Component leaf, bool takes_floats, Components *leaves);
void note_word_use(Follower *follower, Inst *inst);

/* word_survey.c */
bool is_tentative(const WordMemory *memory);
/* Whether stores must give its twin their gradients. */
bool twin_is_needed(const WordMemory *memory);
/* A word of which nothing is known may be a float. */
Pieces pieces_to_store(const WordMemory *memory);
const WordBits *bits_of_loaded_float(Follower *follower, Component leaf);
/* The floats that a typed load takes from bytes. */
Components loaded_floats(Follower *follower, const Inst *load);
void survey_words(Follower *follower, const Region *body);

#endif
