/* What the parts of edges/ share. A choice is an operation whose outcome jumps as some float, the one that it tests,
 * passes a threshold. A run's path is a hash of the outcomes of its choices. */
#ifndef DSHADE_EDGES_STATE_H
#define DSHADE_EDGES_STATE_H

#include "analysis/effects.h"
#include "ir/clone.h"

/* The bisection leaves a bracket of 1/2048 of a pixel, which floats can still tell apart at pixel 4,000. */
enum { HALVINGS = 10 };

/* The fields of the struct that a watched function keeps up to date. */
enum {
    CHOICES_COUNT,       /* so far */
    CHOICES_PATH,        /* so far */
    CHOICES_WANTED,      /* the number of the choice whose tested float the run is to give */
    CHOICES_PATH_BEFORE, /* the path that led to that choice */
    CHOICES_FIXED, /* then, where the function has ddx: whether this is the pixel's centre, and each result there */
};

/* Some floats of an output, or of a global that the function writes. */
typedef struct Outlet {
    size_t whole; /* among the outputs, and then those globals */
    Values path;
    const Type *type; /* a scalar or a vector */
    Name name;
    bool is_seen; /* by other code, so its change tells where an edge is */
} Outlet;

typedef struct Edger {
    Module *module;
    Arena *arena;
    Function *function;
    size_t pixel; /* among its inputs */
    const Type *point;
    uint32_t axes;
    Globals written; /* by the function, each private to the thread */
    VEC(Outlet) outlets;

    const Type *choices_type;
    Table held_at; /* from each ddx or its like to its field there */
    Map watched;   /* from a function to its copy that notes its choices */
    Function *note;
    size_t choice_count; /* in the source */
    bool has_open_loop;  /* one that a condition may end */

    const Type *probe_type, *edge_type; /* each starts with a field for each outlet */
    Function *probe;
} Edger;

/* The fields of a probe after those of its outlets, and the last two parameters of a watched function. */
enum { PROBE_CHOICES, PROBE_TESTED };
/* The fields of an edge after those of its outlets. */
enum { EDGE_IS_FOUND, EDGE_DISTANCE, EDGE_OFFSET, EDGE_CHOICE };

/* writing.c */
/* A function that the output declares after the one with edges. It has that one's inputs, and then `more`. */
Function *open_helper(Edger *edger, Builder *builder, const char *suffix, const Type *result, const Param *more,
                      size_t more_count);
Param param_of(Edger *edger, const char *name, const Type *type, Direction direction);
Field field_of(Edger *edger, const char *name, const Type *type);
const Type *generated_type(Edger *edger, const char *suffix, const Field *fields, size_t count);
Value *named(Edger *edger, Value *value, const char *name);
const Type *scalar_of(Edger *edger, Scalar scalar);
Value *real_of(Edger *edger, double number);
void add_note(Builder *builder, const char *text);
Value *with_part(Builder *builder, Value *whole, uint32_t index, Value *part);
/* The sum of its lanes. */
Value *total_of(Builder *builder, Value *value);
/* Enters the body of a loop that stays one. With no `trips`, only go_on_while ends it. */
Inst *enter_loop(Builder *builder, Value *trips);
Value *trip_of(const Inst *loop);
/* Leaves its body. */
void go_on_while(Builder *builder, Inst *loop, Value *condition);
Inst *enter_if(Builder *builder, Value *condition);
void yield_all(Builder *builder, Values values);
/* The first inputs of the function in hand, with the pixel at `position`, and then `more`. */
Values inputs_at(Edger *edger, Builder *builder, Value *position, Values more);
Values load_written(Edger *edger, Builder *builder);
void store_written(Edger *edger, Builder *builder, Values values);

/* watch.c */
/* Whether something other than its body gives its derivative, so that its jumps are not ours. */
bool is_opaque(const Function *function);
/* Declares choices_type, and gives the watched copy of the function; NULL if that makes no choice. */
Function *watch_choices(Edger *edger);
/* For a run that is to tell of the choice `wanted`. `centre` is what the run at the centre left, or NULL for that run.
 */
Value *fresh_choices(Edger *edger, Builder *builder, Value *centre, Value *wanted);

/* neighbours.c */
bool is_difference_across_pixels(const Inst *inst);
/* The outputs of a sample that would choose its level by neighbouring pixels, taken at level 0. None for any other
 * instruction. */
Values sample_level_zero(Builder *builder, const Inst *inst, Values operands);

/* probe.c */
void find_outlets(Edger *edger, const Effects *elsewhere);
/* `wholes` are the outputs, and then the written globals. */
Value *outlet_in(Builder *builder, const Outlet *outlet, Values wholes);
/* Gives the function's outputs, what the call wrote, and any other outputs. The globals are then as `before`. */
Values run_and_undo(Edger *edger, Builder *builder, Function *callee, Values inputs, Values before);
void define_probe(Edger *edger, Function *watched);
/* `centre` is a probe, or NULL. `wanted` may be NULL. */
Value *build_probe(Edger *edger, Builder *builder, Value *position, Value *centre, Value *wanted);
Value *tested_in(Edger *edger, Builder *builder, Value *probe);
Value *choices_of(Edger *edger, Builder *builder, Value *probe, uint32_t field);
/* Adds the sizes of its lanes to `sum`, which may be NULL. */
Value *add_size(Builder *builder, Value *sum, Value *value);
/* How far the outlets of two probes lie apart. */
Value *build_change(Edger *edger, Builder *builder, Value *a, Value *b);

/* search.c */
/* It takes the inputs and the pixel's side. It gives how many edges there are, those, where to take the smooth slope,
 * and the choices at the centre. */
Function *define_search(Edger *edger);

#endif
