/* A function seen as a map from one row of scalars to another, and its derivatives as that map's Jacobian. */
#ifndef DSHADE_CHECK_SUBJECT_H
#define DSHADE_CHECK_SUBJECT_H

#include "ir/interpret.h"

/* One cell of a row. */
typedef struct Leaf {
    const char *label; /* `light.colour.x` */
    const Type *type;  /* a scalar or a resource */
    bool carries;      /* a gradient */
} Leaf;

/* The cells [first, end) of a row, which hold a parameter, a global or the result. */
typedef struct InputSlot {
    Name name;
    const Param *param;   /* or NULL */
    const Global *global; /* or NULL */
    size_t first, end;
    bool carries;
} InputSlot;

typedef struct Row {
    VEC(Leaf) leaves;
    VEC(InputSlot) slots;
    VEC(size_t) carriers; /* the cells that carry gradients */
} Row;

typedef enum Way { WAY_FORWARD, WAY_BACKWARD, WAYS } Way;

typedef struct Subject {
    Module *module;
    Interpreter *interpreter;
    Function *primal;
    Function *derivatives[WAYS]; /* either may be NULL */
    bool paired;                 /* they have the signatures of fwd_diff and bwd_diff, as the user's rules do */
    Row inputs, outputs;         /* the inputs are the parameters, and then the globals */
    Number *arguments, *results; /* room for one call of a derivative */
    uint64_t jitter;             /* for each run */
    uint64_t steps;              /* of all runs so far */
} Subject;

/* With its plain derivatives. Its inputs include the globals that --wrt names, and the uniforms that it reads. */
Subject plain_subject(Module *module, Interpreter *interpreter, Function *primal);
/* With the user's rules. */
Subject ruled_subject(Module *module, Interpreter *interpreter, Function *primal);

/* Each of these takes a whole row of inputs. */
Run run_primal(Subject *subject, const Number *inputs, Number *outputs, Run settings);
/* Another function that takes the same inputs. */
Run run_beside_primal(Subject *subject, Function *function, const Number *inputs, Number *outputs);
/* The slope of each output along input `cell`, and in `outputs` the function's value. */
Run run_forward(Subject *subject, const Number *inputs, size_t cell, Number *outputs, double *slopes);
/* The slope of output `cell` along each input, and in `outputs` the result, if the derivative returns it. */
Run run_backward(Subject *subject, const Number *inputs, size_t cell, Number *outputs, double *slopes);

#endif
