/* What the files of rules share.
 *
 * A tangent is made from the operands' tangents by the few linear operations that diff/backward/transpose_operation.c
 * knows. Everything else goes into factors that depend on no tangent.
 *
 * A rule that is long is a call of a helper: either of a slope, or of a linear one, which says what its transpose is.
 *
 * Where a value is finite and its slope is not, the slope is selected to be 0. No rule adds an epsilon. Where a slope
 * fits its type, nothing on the way to it overflows or cancels; tests/unit/extremes.c holds each rule to that.
 *
 * C leaves the order of a call's arguments open, and the output must not depend on the C compiler. So at most one
 * argument of each call in a rule builds anything. */
#ifndef DSHADE_DIFF_FORWARD_RULE_H
#define DSHADE_DIFF_FORWARD_RULE_H

#include "analysis/range.h"
#include "diff/forward/rules.h"
#include "ir/helper.h"

typedef struct Rule {
    Builder *builder;
    Mode mode;
    const Dual *x;
    Value *result;
} Rule;

#define UNARY(op, a) build1(rule->builder, OP_##op, a)
#define BINARY(op, a, b) build2(rule->builder, OP_##op, a, b)
#define SELECT(condition, a, b) build3(rule->builder, OP_SELECT, condition, a, b)
#define ADD(a, b) BINARY(ADD, a, b)
#define SUB(a, b) BINARY(SUB, a, b)
#define MUL(a, b) BINARY(MUL, a, b)
#define DIV(a, b) BINARY(DIV, a, b)
#define X(i) (rule->x[i].value)
#define D(i) (rule->x[i].tangent)
#define R (rule->result)
#define CALL(helper, ...) build_helper_call(rule->builder, &(helper), VALUES(__VA_ARGS__))
/* In the function that builds a helper: a rule for those macros to build with. */
#define HELPER_RULE ((void)helper, &(Rule){builder, .result = x[0]})

/* NULL for an operation that has no rule. */
Value *apply_rule(const Rule *rule, Op op);
/* Its parts: for quotients, powers and their inverses, and for the operations that mix lanes. */
Value *apply_power_rule(const Rule *rule, Op op);
Value *apply_geometric_rule(const Rule *rule, Op op);

/* A scalar of the result's kind. */
Value *rule_number(const Rule *rule, double real);
/* `value`, as a variable of a helper. */
Value *as_factor(const Rule *rule, Value *value, const char *name);
/* `value`, and 0 elsewhere. */
Value *where(const Rule *rule, Value *condition, Value *value);
Value *where_positive(const Rule *rule, Value *tested, Value *value);

/* The taints by which the operand may be infinite. */
unsigned infinities(const Rule *rule, size_t operand);
/* `tangent * slope`. The slope may be 0 where the operand, and so its tangent, is infinite by the taints `absorbed`. */
Value *absorbing(const Rule *rule, unsigned absorbed, Value *tangent, Value *slope);

#endif
