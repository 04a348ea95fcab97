/* Runs IR in SSA form on the CPU, with every float as a double unless the run rounds.
 *
 * A value is a flat row of cells: one Number for each scalar, in order, and one for each resource, which tells it from
 * the others. What the host would supply is seeded. */
#ifndef DSHADE_IR_INTERPRET_H
#define DSHADE_IR_INTERPRET_H

#include "ir/ir.h"

typedef struct Interpreter Interpreter;

/* Where seeded numbers lie. Integers go from 0 to `largest_integer`. */
typedef struct Seeding {
    uint64_t seed;
    double low, high;
    uint32_t largest_integer;
} Seeding;

/* A derivative treats what `detach` and `no_diff` stop as constant, and follows [PrimalSubstitute]. Finite differences
 * must do the same: one run records those values, and the runs beside it replay them. */
typedef enum RunMode { RUN_AS_WRITTEN, RUN_RECORDING, RUN_REPLAYING } RunMode;

typedef enum Ending {
    ENDED_WELL,
    ENDED_IN_DISCARD,
    ENDED_AT_LIMIT,
    ENDED_IN_ERROR, /* which has been reported */
} Ending;

typedef struct RuledCall {
    Function *callee;
    Number *inputs;
} RuledCall;

typedef VEC(RuledCall) RuledCalls;

/* A step whose outcome jumps or bends as a float passes some threshold. */
typedef struct Choice {
    const Inst *inst;
    double outcome;
} Choice;

typedef VEC(Choice) Choices;

typedef struct Run {
    RunMode mode;
    uint64_t step_limit;
    uint64_t jitter;         /* unless 0, the seed of another way to round each inexact result */
    bool rounds;             /* each result to its own type, with 0 for those that a GPU may flush */
    RuledCalls *ruled_calls; /* unless NULL, gets the first calls to functions with a user's rule, as they return */
    Choices *choices;        /* unless NULL, gets all of them */
    bool ignores_edges;      /* a function with [Edges] runs its own body in every mode */

    Ending ending;
    bool undefined; /* it did what the languages leave undefined, such as indexing out of range */
    uint64_t steps;
    uint64_t path; /* a hash of each choice that a float decided: two runs with a kink between them differ in it */
} Run;

Interpreter *interpreter_create(Module *module, Seeding seeding);
void interpreter_reseed(Interpreter *interpreter, Seeding seeding);

/* What `global` holds at the start of each later run. `cells` is not copied. */
void interpreter_set_global(Interpreter *interpreter, const Global *global, const Number *cells);

/* Each run finds memory as the first one did. */
void interpret(Interpreter *interpreter, Function *function, const Number *inputs, Number *outputs, Run *run);

size_t cell_count(Interpreter *interpreter, const Type *type);

uint64_t mix_bits(uint64_t state, uint64_t more);
/* The same number for the same key. */
Number seeded_number(const Seeding *seeding, uint64_t key, Scalar scalar);

#endif
