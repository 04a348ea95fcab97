/* Copies instructions through a builder, which folds them on the way. Most passes are a clone with a `visit`. */
#ifndef DSHADE_IR_CLONE_H
#define DSHADE_IR_CLONE_H

#include "ir/build.h"

typedef struct Cloner Cloner;

/* A pass keeps its own state by making this the first field of a larger struct. */
struct Cloner {
    Builder *builder;
    Table copies;
    /* Called in place of clone_inst, at any depth; may be NULL. */
    void (*visit)(Cloner *cloner, Inst *inst);
};

Cloner cloner_for(Builder *builder);

/* What stands for `value` now: itself, unless it has been bound. */
Value *cloned(const Cloner *cloner, Value *value);
/* The list lasts as long as the body that is being built. */
Values cloned_all(const Cloner *cloner, Values values);
/* The copy takes the original's name. */
void bind_value(Cloner *cloner, const Value *original, Value *copy);
void bind_values(Cloner *cloner, Values originals, Values copies);
void bind_unnamed(Cloner *cloner, const Value *original, Value *copy);

void clone_inst(Cloner *cloner, Inst *inst);
/* Copies the region's instructions to the cursor, with `arguments` for its parameters, and gives its yields. */
Values clone_region(Cloner *cloner, const Region *region, Values arguments);
/* An empty IF on that condition, which reads as `branch` does. */
Inst *clone_if_head(Builder *builder, const Inst *branch, Value *condition);
/* An empty loop that counts as `loop` does. Its counter is bound. */
Inst *clone_loop_head(Cloner *cloner, const Inst *loop);

Values inline_region(Builder *builder, const Region *region, Values arguments);
/* The arguments do not take the parameters' names. */
Values inline_unnamed(Builder *builder, const Region *region, Values arguments);
/* Replaces the function's body by a copy of it, and releases the old one. `cloner` needs no builder yet, and is of no
 * use afterwards. */
void rewrite_body(Module *module, Function *function, Cloner *cloner);

#endif
