/* Calls: the choice among overloads, the passing of arguments, and the functions of Slang's pairs. */
#ifndef DSHADE_FRONT_LOWER_CALLS_H
#define DSHADE_FRONT_LOWER_CALLS_H

#include "front/lower/lower.h"
#include "front/sema/scopes.h"

/* overloads.c */
typedef struct Candidate {
    Decl *decl;         /* whose signature the arguments are held against, or else */
    Function *function; /* whose parameters they are */
    uint64_t cost;
    bool ambiguous;
} Candidate;

typedef struct Call {
    Path path;
    Operands arguments;
    VEC(DerivativeKind) operators; /* outermost first */
    bool with_object;              /* a method's object is the first argument */
} Call;

/* The best overload; one with neither decl nor function where none fits. */
Candidate choose_overload(Front *front, const Call *call);
_Noreturn void fail_overload(Front *front, const Call *call, Candidate best);
/* With no arguments yet. */
Call call_of(Front *front, const Expr *callee);
/* The instance of a function template that such arguments call, or NULL. */
Decl *instance_for(Front *front, Decl *pattern, const Call *call);
Function *chosen_function(Front *front, Candidate candidate);
/* The derivative that a call of `fwd_diff(f)` or `bwd_diff(f)` means. */
Function *choose_derivative(Front *front, const Call *call);
/* The arguments that a call of `function` would have. */
Operands arguments_for(Front *front, const Function *function, uint32_t token);
/* "(float, int)" */
const char *spell_arguments(Front *front, Operands arguments);

/* calls.c */
Operand lower_call(Front *front, const Expr *call);
Operand call_function(Front *front, Function *function, Operands arguments, uint32_t token, bool no_diff);
/* The method of `object` that `path` names. */
Operand call_member(Front *front, Operand object, Path path, Operands arguments, bool no_diff);
/* With no `object`, a method is called on the current one. */
Operand call_chosen(Front *front, const Call *call, Candidate best, const Operand *object, bool no_diff);
/* A struct's `operator+` and the like; the object is the first argument. */
Operand call_operator(Front *front, const char *symbol, Operands arguments, uint32_t token);

/* aliasing.c */
/* Once the methods are lowered. */
void check_global_objects(Front *front);
/* The object is the first argument. */
void note_object(Front *front, Function *method, Operands arguments, uint32_t token);

/* pairs.c */
/* `prefix`, then the type as part of an identifier. */
Name stem_for(Front *front, const char *prefix, const char *spelling);
/* The type that diffPair makes of `primal`. */
const Type *pair_for(Front *front, const Path *path, Operand primal);
Value *make_pair(Front *front, const Type *pair, Operands arguments, uint32_t token);
/* dzero or dadd. */
Value *apply_differential(Front *front, Word word, const Type *type, Operands arguments, uint32_t token);
/* Those as generated functions, for text that stays. The makers that are `overloaded` all have one name. */
Function *pair_maker(Front *front, const Type *pair, size_t count, bool overloaded);
Function *differential_helper(Front *front, Word word, const Type *type, uint32_t token);

#endif
