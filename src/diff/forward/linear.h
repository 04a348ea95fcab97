/* A function that computes its source's outputs together with their tangents. It has the plain forward signature:
 * each tangent follows its value, and the result's comes last. */
#ifndef DSHADE_DIFF_FORWARD_LINEAR_H
#define DSHADE_DIFF_FORWARD_LINEAR_H

#include "diff/forward/activity.h"
#include "diff/forward/rules.h"

typedef struct Linear {
    Function *function; /* with no body for one that stands for a backward rule */
    Function *source;
    const bool *paired; /* for each parameter of the source, and then its result: whether it has a tangent */
    Function *backward_rule;
    bool is_adapter;                /* it only calls a forward rule, so its calls are inlined */
    bool has_rule_values;           /* some value comes from a forward rule, and not from the source */
    bool has_loops;                 /* with tangents, at any depth of calls */
    bool is_requested;              /* it is a whole derivative, and not only a helper of one */
    const struct Transposed *forms; /* a list of its backward ones */
    Function *values;               /* see value_function */
    uint8_t *taints;                /* of each input of `function`; may be NULL */
    Marks linear;                   /* each value that depends on a tangent, and each instruction that has one */
    /* These are backward/chains.c's. */
    double inlined_size;
    size_t chain_length;
    struct Linear *inlined;
} Linear;

Linear *declare_linear(Differ *differ, Function *source, const bool *paired);
/* For each parameter and the result: whether that kind of derivative has a gradient for it. */
bool *paired_by(Differ *differ, const Function *source, DerivativeKind kind);

/* Starts the body, and gives the source's inputs. */
Duals open_linear(Builder *builder, Module *module, const Linear *linear);
void close_linear(Differ *differ, Linear *linear, Mode mode, Duals outputs);
/* From the source's inputs to its outputs. A tangent may be NULL for zero. */
Duals call_linear(Builder *builder, const Linear *linear, Duals inputs, bool inlined);

/* The tangent, with zero for NULL. */
Value *tangent_or_zero(Module *module, Dual dual);
void mark_linear(const Differ *differ, Linear *linear);
/* Of a value or an instruction. */
#define is_linear(of, thing) is_marked(&(of)->linear, (thing)->serial)

Linear *linearize(Differ *differ, Activity *activity);
/* Of a function that has a user's rule for that mode. */
Linear *linear_from_rule(Differ *differ, Function *function, Mode mode);

/* Refuses a call that stands for a store of bits whose gradient would be lost. */
void check_stored_bits(Differ *differ, const Flow *flow, const Inst *call);
/* Refuses an active instruction that has no rule. */
void refuse_lost_gradient(Differ *differ, const Flow *flow, const Inst *inst);

#endif
