/* Backward mode: runs the linear part of a Linear from its outputs to its inputs.
 *
 * A region is swept forward for the values that its factors need, then backward. An IF, a LOOP or a call computes its
 * own values again in the backward sweep, so straight-line code needs no tape. */
#ifndef DSHADE_DIFF_BACKWARD_TRANSPOSE_H
#define DSHADE_DIFF_BACKWARD_TRANSPOSE_H

#include "diff/backward/adjoint.h"
#include "diff/forward/linear.h"

typedef struct Transposed {
    Function *function;
    uint8_t *masks;      /* for each input of the Linear: that of what is added to its gradient */
    size_t stored_bytes; /* by its loops */
} Transposed;

/* `masks` has the Mask of the gradient of each output of the Linear. */
const Transposed *transpose(Differ *differ, Linear *linear, const uint8_t *masks, bool in_loop);

/* A function with the plain backward signature, and no body yet. */
Function *declare_transposed(Differ *differ, const Linear *linear);
Function *adapt_backward_rule(Differ *differ, const Linear *linear, const uint8_t *masks);

typedef enum Linearity {
    LINEAR_NEVER,
    LINEAR_IN_ALL, /* of its data operands together */
    LINEAR_IN_ONE, /* a product */
} Linearity;

Linearity operation_linearity(Op op);
/* Where the Linear of `rule` first does something to `.d` that cannot be transposed; NULL if it never does. */
const Span *find_nonlinearity(Arena *arena, const Linear *linear, const Function *rule);

/* Copies what depends on no tangent. */
typedef struct PrimalCloner {
    Cloner cloner;
    Differ *differ;
    const Linear *linear;
} PrimalCloner;

PrimalCloner primal_cloner(Differ *differ, const Linear *linear, Builder *builder);
/* Those of `values` that are, or are not, tangents. */
Values select_values(const PrimalCloner *primal, Values values, bool tangents);

typedef struct Transposer {
    PrimalCloner primal;
    Differ *differ;
    const Linear *linear;
    const Flow *flow;
    Arena *scratch; /* freed once the function is transposed */
    Adjoints adjoints;
    Marks late;    /* each instruction that can wait until the backward sweep has passed it */
    Table forward; /* LOOP → its copy in the forward sweep, until the backward sweep takes that */
    Table masks;   /* carried tangent → the strongest Mask that its gradient has been seen with */
    size_t stored_bytes;
    int loop_depth;
} Transposer;

Builder *builder_of(const Transposer *transposer);
Value *primal_of(const Transposer *transposer, Value *value);
/* Does nothing for a value that is no tangent. */
void contribute(Transposer *transposer, const Value *tangent, Term term);
/* `term`, multiplied or divided by `factor`, which is a value of the Linear, and has the copy `copy`. */
Term scale_term(Transposer *transposer, Term term, Op op, const Value *factor, Value *copy);

void sweep_forward(Transposer *transposer, const Region *region);
/* From the gradients that its yields have been given. Afterwards all of its values have copies. */
void sweep_backward(Transposer *transposer, const Region *region);

void transpose_operation(Transposer *transposer, const Inst *inst);
void transpose_loop(Transposer *transposer, Inst *loop);

#endif
