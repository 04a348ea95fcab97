/* What flows forward into each value of a function, for given inputs, to a fixed point over loops and across calls. */
#ifndef DSHADE_DIFF_FORWARD_FLOW_H
#define DSHADE_DIFF_FORWARD_FLOW_H

#include "diff/differ.h"
#include "ir/parts.h"

typedef enum Taint {
    TAINT_VARIED = 1 << 0, /* depends on something that carries a gradient */
    TAINT_BITS = 1 << 1,   /* an integer made from the bits of such a float */
    TAINT_NAN = 1 << 2,
    TAINT_OVERFLOW = 1 << 3,
    TAINT_POLE = 1 << 4, /* infinite at single points, as 1 / x is */
    TAINT_WORD = 1 << 6, /* an integer from a resource that has a twin: it may be the bits of a float */
    TAINT_NOT_FINITE = TAINT_NAN | TAINT_OVERFLOW | TAINT_POLE,
    /* Infinite for huge operands, as x * x is. Most floats have this, so it is kept apart, and met by cheaper means. */
    TAINT_PRODUCT = 1 << 5,
    TAINT_INFINITE = TAINT_OVERFLOW | TAINT_POLE | TAINT_PRODUCT,
    TAINT_OF_VALUE = TAINT_NOT_FINITE | TAINT_PRODUCT, /* those that say nothing of gradients */
} Taint;

typedef struct Flow {
    Function *function;
    Mode mode;
    Table taints;
    Table varied;   /* the Parts that have TAINT_VARIED */
    bool has_rules; /* it calls, at any depth, a function that has a rule for this mode */
} Flow;

/* `inputs` has the taints of each input. The same question gets the same Flow. */
Flow *flow_of(Differ *differ, Function *function, Mode mode, const uint8_t *inputs);
/* Likewise, where only those parts of each input are varied. */
Flow *flow_of_parts(Differ *differ, Function *function, Mode mode, const uint8_t *inputs, const Parts *varied);

/* NULL where the callee's body does not decide its derivative. */
Flow *callee_flow(Differ *differ, const Flow *flow, const Inst *call);

unsigned taint_of(const Flow *flow, const Value *value);
Parts varied_parts(const Flow *flow, const Value *value);

/* Whether the derivative must make this call, whatever its arguments. */
bool calls_rules(Differ *differ, const Flow *flow, const Inst *call);

/* Whether that operand is part of the result, and not a condition or an index. */
bool is_data_operand(const Inst *inst, size_t operand);

#endif
