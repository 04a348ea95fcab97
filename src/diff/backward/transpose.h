/* Backward mode: runs the linear part of a Linear from its outputs to its inputs.
 *
 * A region is swept forward for the values that its factors need, then backward. An IF, a LOOP or a call computes its
 * own values again in the backward sweep, so straight-line code needs no tape. The backward sweep goes statement by
 * statement, and what it builds for one belongs to that statement, reversed. */
#ifndef DSHADE_DIFF_BACKWARD_TRANSPOSE_H
#define DSHADE_DIFF_BACKWARD_TRANSPOSE_H

#include "diff/backward/adjoint.h"
#include "diff/backward/shown.h"
#include "diff/forward/linear.h"
#include "ir/helper.h"

typedef struct Transposed {
    Function *function;
    uint8_t *masks;             /* for each input of the Linear: that of what is added to its gradient */
    size_t stored_bytes;        /* by its loops */
    const uint8_t *given_masks; /* these two are what it was made for */
    bool in_loop;
    const struct Transposed *next;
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
    Table assumed;  /* condition → the constant that is to stand for it */
    Table branches; /* IF that has tangents → its latest copy */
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
    Marks late;      /* each instruction that can wait until the backward sweep has passed it */
    Table forward;   /* LOOP → its copy in the forward sweep, until the backward sweep takes that */
    Table masks;     /* carried tangent → the strongest Mask that its gradient has been seen with */
    Marks scattered; /* see Adjoints */
    Map tapes;       /* by name: the Span of the loop that has a tape of that name */
    Shown shown;
    /* A stored value may be a NaN that gets no gradient, so this spares no guard. But it does show that nothing absorbs
     * an overflow. */
    Shown stored;
    CallSearch pinning;   /* for what must run where it stands */
    CallSearch costs;     /* and for what had better not run twice */
    const Region *region; /* of the step in hand */
    size_t stored_bytes;
    double unrolled_floats; /* in the registers, for the loops that have been reversed */
    int loop_depth, choice_depth, guard_depth;
} Transposer;

/* Instructions of the Linear that have tangents, in the order of the backward sweep. */
typedef VEC(Inst *) Steps;

/* sweep.c */
Builder *builder_of(const Transposer *transposer);
Value *primal_of(const Transposer *transposer, Value *value);
/* These do nothing for a value that is no tangent. The second is for a gradient with all lanes and no gate, which a
 * region starts from. */
void contribute(Transposer *transposer, const Value *tangent, Term term);
void seed_gradient(Transposer *transposer, const Value *tangent, Term whole);

/* Finds what the sweeps need to know of the body of the Linear. */
void survey_body(Transposer *transposer);
void sweep_forward(Transposer *transposer, const Region *region);
/* From the gradients that its yields have been given, and then on through `more`. Afterwards all of its values have
 * copies. `region` may be NULL. */
void sweep_backward(Transposer *transposer, const Region *region, Steps more);
/* Before the Adjoints of a function, a side or a trip are dropped: a gradient that is still in them would be lost. */
void check_nothing_is_left(Transposer *transposer);

bool is_late(const Transposer *transposer, const Inst *inst);
/* Whether it can be swept under a condition, or not at all where it has no gradient. */
bool can_move(Transposer *transposer, const Inst *inst);
/* Whether it has a gradient, or must be swept all the same. */
bool has_work(Transposer *transposer, const Inst *inst);
/* Whether the earlier instruction is swept wherever `inst` is, so that `inst` may give gradients straight to its
 * operands. Otherwise a branch or a loop in between would not carry those out. */
bool is_swept_with(const Inst *earlier, const Inst *inst);
/* Its operands, and what its regions use from outside. */
Values used_values(Arena *arena, const Inst *inst);

/* branches.c. Each sweeps the first of the steps, and gives how many it has done. The last two give 0 where they do not
 * apply. `is_first` says that nothing came before these steps. */
size_t transpose_if(Transposer *transposer, Steps steps, bool is_first);
size_t transpose_choice(Transposer *transposer, Steps steps);
size_t guard_steps(Transposer *transposer, Steps steps);

/* transpose_operation.c */
void transpose_operation(Transposer *transposer, const Inst *inst);
enum { WORTH_AN_IF = 3 };
/* What a gradient with that mask would need in it. A capped factor counts as 1, and a test as WORTH_AN_IF. */
size_t count_guards(Transposer *transposer, const Inst *inst, Mask mask);
/* Whether the gradient that it passes on has a mask of its own, and so is guarded anew. */
bool masks_gradient(const Inst *inst);
/* Whether it only sends lanes of its gradient on to its operands. */
bool only_routes(const Inst *inst);
/* For a SWIZZLE or an EXTRACT of a tangent. The first takes that part of `whole`, which is its gradient. The second
 * gives back the accumulator `sum` with `term.value` in that place, to which a gradient with the term's mask has been
 * added. */
Value *part_of_gradient(Transposer *transposer, const Inst *read, Value *whole);
void put_part_of_gradient(Transposer *transposer, const Inst *read, Term sum, Term term);
/* `term`, multiplied or divided by `factor`, which is a value of the Linear, and has the copy `copy`. */
Term scale_term(Transposer *transposer, Term term, Op op, const Value *factor, Value *copy);

/* chains.c. What to transpose in its place. */
const Linear *with_chain_inlined(Differ *differ, Linear *linear);

/* transpose.c */
void transpose_call(Transposer *transposer, const Inst *call);

/* In diff/loops. */
void transpose_loop(Transposer *transposer, Inst *loop);

#endif
