/* What the stages of differentiation share.
 *
 * A function is prepared (prepare.h), its active values are found (activity.h), and it is linearized (linear.h): that
 * is forward mode. Transposing the linear part (transpose.h) is backward mode. request.c fits the results to the
 * signatures that users call. */
#ifndef DSHADE_DIFF_DIFFER_H
#define DSHADE_DIFF_DIFFER_H

#include "analysis/effects.h"
#include "base/key.h"
#include "diff/diff.h"
#include "ir/clone.h"

typedef enum Mode { MODE_FORWARD, MODE_BACKWARD } Mode;

typedef struct Differ {
    Module *module;
    Arena *scratch; /* freed once all is differentiated, so it holds no part of a function */
    const DiffOptions *options;
    Map prepared[2];                                /* by Mode: function → Prepared */
    Map flows, activities, rule_linears, namesakes; /* Key → what was made for it */
    Map wrappers;                                   /* for loops: array → the struct that holds it */
    Map linears;                                    /* function → its Linear, for those that are to be transposed */
    VEC(struct Linear *) transposable;              /* those that have a body, in the order that they were finished */
    size_t measured;                                /* how many of those chains.c has looked at */
    Map transposed;                                 /* a set: each backward form of one of those */
    Map call_groups;                                /* these two are sharing.c's */
    CallSearch specialized;
    Map replacements;          /* generated function → the one that calls of it end up going to */
    Map wrt;                   /* a set: each global that some derivative takes a gradient for */
    Map deriving;              /* a set: each derivative that has been started */
    Functions derivatives;     /* those, in order */
    Functions generated;       /* by generate_function */
    VEC(Region *) held_bodies; /* to be released once all is differentiated */
    Global *discarded;
    VEC(const Inst *) calls; /* that led to the function in hand */
    bool makes_bits;         /* some differentiated function does, so an integer in memory may stand for a float */
    bool has_higher_orders;  /* a backward derivative may be differentiated again */
    bool failed;
} Differ;

/* Gives a declared derivative its body, unless an error stops that. */
void derive(Differ *differ, Function *derivative);

/* An error, then the calls that led there, then the way out. */
void refuse(Differ *differ, const Span *span, const char *cause, const char *way_out);

/* The user's rule that stands for the function's body in that mode, or NULL. */
Function *rule_for(const Function *function, Mode mode);

/* A function with no parameters yet, which the output declares after `source`. */
Function *generate_function(Differ *differ, const Function *source, const char *suffix);

/* Adds to what tells it from other functions with its stem, unless that is there already. */
void add_detail(Differ *differ, Function *function, const char *detail);

/* Simplifies and dumps it. */
void finish_function(Differ *differ, Function *function, const char *stage);

/* `function`, or an earlier one from the same source that reads the same. */
Function *unique_function(Differ *differ, Function *function);

#endif
