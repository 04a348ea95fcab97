/* From SSA to variables and statements, decided before any text is printed.
 *
 * Every point of a body has a position. layout.c numbers them and finds the uses of each value, variables.c puts
 * values that are never alive together into one variable, so that arrays change in place, and inlining.c moves values
 * into the expressions that use them. */
#ifndef DSHADE_BACK_LAYOUT_LAYOUT_H
#define DSHADE_BACK_LAYOUT_LAYOUT_H

#include "ir/build.h"

/* An instruction reads its operands and writes its results at its position. The copies that go before it read their
 * sources one earlier, and write one earlier still; those at a region's end write one before its end. */
enum { COPY_READS = 1, COPY_WRITES = 2, POSITION_STEP = 4 };

typedef VEC(uint32_t) Positions;

typedef struct Variable {
    const Type *type;
    Values values;
    Values in_scope; /* those, less some whose regions have ended */
    Positions writes;
    const Region *home; /* where it is declared */
    uint32_t taken_at;
    Name name;
    Name users_name; /* of the first value in it that has one */
    bool is_counter, is_declared, is_precise;
} Variable;

/* Values that had best share a variable. */
typedef struct Web {
    Variable *variable;
} Web;

typedef struct Use {
    uint32_t at;    /* the end of the loop, for a value that comes from outside one */
    uint32_t index; /* among the operands or the yields */
    const Region *region;
    const Inst *inst; /* NULL for a yield */
} Use;

typedef struct Slot {
    VEC(Use) uses;
    uint32_t defined_at, last_use;
    Variable *variable;
    Web *web;
    bool wants_statement, is_inlined;
    /* Of an inlined value. */
    bool is_conditional; /* it stands in a side of ?: or && */
    bool is_moved;       /* into another region */
    bool is_repeated;    /* it is spelt more than once */
    uint32_t evaluated_at;
    const Variable *copied_to; /* by the copy at a region's end that it is the whole source of */
} Slot;

/* What the layout needs to know of the back end that it is for. */
typedef struct Spelling {
    Dialect dialect;
    bool has_precisions; /* GLSL in which something may be mediump or lowp */
    bool is_text;        /* so the user's variables stay apart, and early exits are jumps */
} Spelling;

typedef struct Layout {
    Spelling spelling;
    Arena *arena;
    Function *function;
    Table slots;
    Table starts, ends; /* by instruction or region */
    Marks threaded;     /* each IF whose sides end as its region would have */
    Table preset;       /* IF → its empty side, whose copies go before it */
    Positions memory_writes;
    VEC(Variable *) outputs; /* NULL for the result */
    VEC(Variable *) variables;
} Layout;

/* It changes the body. `arena` need last only as long as the Layout. */
Layout lay_out(Arena *arena, Spelling spelling, Function *function);
void assign_variables(Layout *layout);
/* The first goes before assign_variables, the second after it. */
void choose_statements(Layout *layout);
void inline_values(Layout *layout);

Slot *slot_of(Layout *layout, const Value *value);
/* Of an instruction or a region. */
#define start_of(layout, thing) ((uint32_t)table_number(&(layout)->starts, (thing)->serial))
#define end_of(layout, thing) ((uint32_t)table_number(&(layout)->ends, (thing)->serial))
/* `inst` may be NULL. */
bool is_threaded(const Layout *layout, const Inst *inst);

/* The operands, with each place replaced by the values that its spelling reads. */
Values values_read(Arena *arena, const Inst *inst);
/* The operand that result `index` overwrites where it can, or NULL. */
Value *changed_operand(const Inst *inst, size_t index);

/* Whether it can stand inside another expression. */
bool is_expression(Dialect dialect, const Inst *inst);

/* Whether it is a precise float that may have been rounded, so that it must end up in a precise variable. */
bool needs_precise(const Value *value);

/* What a call returns, where nothing reads it. It has no variable. */
bool is_dropped_result(Layout *layout, const Inst *inst, size_t index);

/* The region whose yields those of `region` stand for. */
const Region *exit_region(const Layout *layout, const Region *region);
/* Whether its first yield is a value to return, or says whether a loop goes on. */
bool has_control_yield(const Layout *layout, const Region *region);
/* The value that a yield is copied to; NULL for a control yield and for a function's outputs. */
Value *yield_target(const Layout *layout, const Region *region, size_t index);
/* NULL for a control yield. */
Variable *yield_variable(Layout *layout, const Region *region, size_t index);

#endif
