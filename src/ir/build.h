/* Builds IR at a cursor. It folds as it goes and shares equal pure instructions, so a call may give back a constant or
 * an older value. */
#ifndef DSHADE_IR_BUILD_H
#define DSHADE_IR_BUILD_H

#include "ir/ir.h"

typedef struct Builder {
    Module *module;
    Region *region;
    Inst *before;         /* NULL for the end of the region */
    const Span *span;     /* given to each new instruction; must outlive it */
    Statement *statement; /* likewise; may be NULL */
    bool is_precise;      /* likewise */
    bool verbatim;        /* no folding */
    bool splits_structs;  /* a changed struct is built anew from its fields, unless it is kept whole */
    bool opens_variables; /* it folds through those that are kept whole too */
    bool opens_arrays;    /* or only through the user's arrays */
    struct SharedTable *shared;
    Arena *scratch; /* NULL where the pass has none of its own; see builder_scratch */
} Builder;

Builder builder_at(Module *module, Region *region, Inst *before);
/* At the start of a new body for `function`, which has one parameter for each input. An old one is not released. */
Builder builder_for(Module *module, Function *function);
/* What is built next comes from where `inst` does. Code that has no statement joins the one in hand. */
void builder_follow(Builder *builder, const Inst *inst);
/* For what is needed only while the builder is: the pass's own scratch memory, or else that of the body. */
Arena *builder_scratch(const Builder *builder);

/* Any operation whose shape is not SHAPE_OWN, and COPY, DETACH, SELECT and the matrix operations. Operands must agree
 * in their scalar. A lanewise operation spreads scalar operands, and takes matrices. */
Value *build_typed(Builder *builder, Op op, Values operands);
Value *build1(Builder *builder, Op op, Value *a);
/* GCC and Clang evaluate a call's arguments in opposite orders, but a list's in the same. So operands that build
 * something themselves give the same output on every system. In any other call, only one argument may build. */
#define build2(builder, op, a, b) build_typed(builder, op, (Values){(Value *[]){a, b}, 2, 0})
#define build3(builder, op, a, b, c) build_typed(builder, op, (Values){(Value *[]){a, b, c}, 3, 0})
/* Any operation with one result and nothing but operands and `lanes`. */
Value *build_op(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes);

/* Likewise, with no folding. */
Value *build_verbatim(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes);

Value *build_construct(Builder *builder, const Type *type, Values parts);
Value *build_splat(Builder *builder, const Type *type, Value *scalar);
Value *build_convert(Builder *builder, const Type *type, Value *value);
/* A float of 32 bits in place of one that may have only 16; any other value as it is. */
Value *build_widened(Builder *builder, Value *value);
Value *build_bitcast(Builder *builder, const Type *type, Value *value);
Value *build_extract(Builder *builder, Value *whole, Values path);
Value *build_insert(Builder *builder, Value *whole, Values path, Value *part);
/* Field, element, row or lane `index`; lane 0 of a scalar is that scalar. */
Value *build_part(Builder *builder, Value *whole, uint32_t index);
/* Of a vector or a scalar. */
Value *build_swizzle(Builder *builder, Value *value, Lanes lanes);
Value *build_set_lanes(Builder *builder, Value *whole, Lanes lanes, Value *part);
/* The outputs of the call. */
Values build_call(Builder *builder, Function *callee, Values inputs);

Value *build_variable(Builder *builder, const Type *type, Name name);
Value *build_global(Builder *builder, Global *global);
Value *build_element(Builder *builder, Value *place, Value *index);
Value *build_load(Builder *builder, Value *place);
void build_store(Builder *builder, Value *place, Value *value);
void build_store_lanes(Builder *builder, Value *place, Lanes lanes, Value *value);

/* An instruction as it is, with empty regions where it has any. */
Inst *build_inst(Builder *builder, Op op, Values operands);
Value *add_result(Module *module, Inst *inst, const Type *type);
Value *add_param(Module *module, Region *region, const Type *type);

/* Move the cursor to the end of one of an instruction's regions, and back to just after that instruction. */
void builder_enter(Builder *builder, Region *region);
void builder_leave(Builder *builder);

/* Gives the IF a result, which is `then` or `otherwise`. */
Value *add_if_result(Module *module, Inst *branch, Value *then, Value *otherwise);
/* A LOOP that carries nothing yet, and always goes on. */
Inst *build_loop(Builder *builder, Value *start, Counter counter, Value *end);
/* The parameter of a new carried value, which each trip passes on unchanged until set_next says otherwise. */
Value *add_carried(Module *module, Inst *loop, Value *first);
void set_next(Value *carried, Value *next);
Value *carried_first(const Value *carried);
Value *carried_next(const Value *carried);
Value *carried_result(const Value *carried);

/* Names `value`, unless it is a constant or has as good a name already. */
Value *name_value(Value *value, Name name, bool by_user);

/* `value` as the variable `name`: itself if it can take that name, and else a COPY. */
Value *name_or_copy(Builder *builder, Value *value, Name name);

/* A list that lives as long as the enclosing block: whoever keeps one copies it. */
#define VALUES(...) ((Values){(Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__})), 0})
#define NO_VALUES ((Values){0})
Values values_from(Values values, size_t first);
Values values_copy(Arena *arena, Values values);

/* A derivative's cost grows with its square. */
enum { MAX_BRANCH_NESTING = 500 };

/* Turns a body in source form into SSA. In source form:
 * - regions other than the body have no parameters and no yields, and a value is used only after it in its own region
 *   or in regions there: all else goes through VARIABLEs;
 * - parameters are stored to VARIABLEs first, and the yields are loaded from VARIABLEs last, with the statements in a
 *   BLOCK between them: `return` is a store and a BREAK from that block, and so follows each DISCARD;
 * - a loop is a REPEAT whose body starts with `if (!condition) break`, or whose step is that for `do`;
 * - a `switch` is a BLOCK of IFs.
 * Gives NULL, or else a statement that is nested past the limit; the body is then of no use. */
const Inst *finish_source_form(Module *module, Function *function);

#endif
