/* What an instruction does to memory, and what a function may do with all that it leads to. Code that could not be
 * read, and the initializers of globals, count with all that their Reach allows. */
#ifndef DSHADE_ANALYSIS_EFFECTS_H
#define DSHADE_ANALYSIS_EFFECTS_H

#include "analysis/calls.h"
#include "ir/kernel.h"

/* The global with a Memory that a LOAD, or a built-in such as imageLoad, reads; else NULL. */
Global *read_global(Arena *arena, const Inst *inst);
/* The one that a STORE, an atomic or a built-in such as imageStore writes. */
Global *written_global(Arena *arena, const Inst *inst);
/* The one that it reads or writes. */
Global *touched_global(Arena *arena, const Inst *inst);
/* Whether it only asks for the size of a resource. */
bool is_size_query(const Inst *inst);
/* Any barrier or fence, after which a thread may see what others have stored. */
bool synchronizes(const Inst *inst);

/* Each is surer than the one before it. */
typedef enum Writing {
    WRITTEN_NEVER,
    WRITTEN_UNDER_ALIAS, /* perhaps: the resource is passed on, and something writes to one that has no name */
    WRITTEN_UNSEEN,      /* perhaps, by code that was not read */
    WRITTEN_BY_NAME,
} Writing;

typedef struct GlobalUse {
    bool is_read;
    Writing writing;
    const Span *read_at, *written_at; /* the first of each, from the root outward; may be NULL */
} GlobalUse;

typedef struct Effects {
    Globals named; /* from the root outward; for a buffer reference that the host sets, the block behind it */
    Map uses;
    /* The first of each, or NULL. They last only until their body is replaced. */
    const Inst *barrier, *discard;
    const Inst *nameless_store; /* through a parameter, or any other value that is not plainly one global */
    bool stores_nameless_floats;
    bool uses_wave;
    bool has_rules;
    bool has_unread_code;
    bool has_forward_derivative;
    bool casts_bits;   /* in either direction, between integers, or by a typed access to bytes */
    bool makes_bits;   /* of floats */
    bool makes_floats; /* of bits, as code that was not read may do too */
} Effects;

Effects effects_of(Arena *arena, const Function *root, unsigned edges);
Effects effects_of_all(Arena *arena, Functions roots, Route route);
/* All zeros for a global that it does not name. */
GlobalUse use_of(const Effects *effects, const Global *global);

/* Sets the function's own `effects` from its body. A callee that has not had this counts as reading and writing. */
void summarize_effects(Function *function);

#endif
