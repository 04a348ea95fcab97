/* What the parts of the interpreter share. */
#ifndef DSHADE_IR_INTERPRET_STATE_H
#define DSHADE_IR_INTERPRET_STATE_H

#include "ir/interpret.h"

/* Where a value is kept. */
typedef struct Cells {
    Number *at;
    size_t count;
} Cells;

typedef struct Block Block;

/* An instruction and a region, with the cells of their values looked up once. */
typedef struct Step {
    const Inst *inst; /* NULL past the last */
    const Cells *operands, *results;
    const Block *blocks[2];
    bool is_arithmetic; /* a sum, difference or product of floats, which most steps are */
} Step;

struct Block {
    const Step *steps;
    const Cells *params, *yields;
};

struct Interpreter {
    Module *module;
    Arena *arena;
    Seeding seeding;
    Run *run;
    uint64_t run_number;

    Table cells;     /* of each Value: one row serves all calls, because none recurses */
    Table blocks;    /* of each Region */
    Map cell_counts; /* of structs */
    Map running;     /* a set: each function that has yet to return */

    VEC(Number) recorded;
    size_t replayed;

    struct MemoryCell *memory;
    Map given;      /* the cells of each global that was set */
    Map started_in; /* for each global, the last run that gave it its first value */
    bool starting;  /* an initializer is running, which sees only first values */
};

/* A place has one cell, its address. */
Number *cells_of(Interpreter *interpreter, const Value *value);
const Block *block_of(Interpreter *interpreter, const Region *region);
/* Its parameters' cells must be filled. */
void run_body(Interpreter *interpreter, Function *function, const Span *call);
/* The index, or 0 if it is out of range; then the run is marked undefined, and `*in_range` cleared. */
uint32_t checked_index(Interpreter *interpreter, const Type *whole, Number index, bool *in_range);
void note_choice(Interpreter *interpreter, const Inst *inst, double outcome);

/* GLOBAL, ELEMENT, LOAD or STORE. */
void access_memory(Interpreter *interpreter, const Inst *inst);
/* Gives the end of what it filled. */
Number *load_cells(Interpreter *interpreter, uint64_t address, const Type *type, Number *cells);
uint64_t hash_name(const char *name);

/* One with no body. False if it is not supported. */
bool run_built_in(Interpreter *interpreter, const Inst *call);

/* CONVERT, BITCAST, or any operation from ADD on. */
void compute(Interpreter *interpreter, const Step *step);

#endif
