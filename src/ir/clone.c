#include "ir/clone.h"

Cloner cloner_for(Builder *builder)
{
    return (Cloner){.builder = builder, .copies = table_in(builder_scratch(builder))};
}

Value *cloned(const Cloner *cloner, Value *value)
{
    Value *copy = table_get(&cloner->copies, value->serial);
    return copy ? copy : value;
}

Values cloned_all(const Cloner *cloner, Values values)
{
    Values copies = values_copy(cloner->builder->region->arena, values);
    FOR_EACH (i, copies)
        copies.items[i] = cloned(cloner, copies.items[i]);
    return copies;
}

void bind_unnamed(Cloner *cloner, const Value *original, Value *copy)
{
    table_put(&cloner->copies, original->serial, copy);
}

void bind_value(Cloner *cloner, const Value *original, Value *copy)
{
    /* A struct that has been split into its fields is no longer a variable. */
    bool is_split =
        copy->type->kind == TYPE_STRUCT && defined_by(copy, OP_CONSTRUCT) && !defined_by(original, OP_CONSTRUCT);
    bind_unnamed(cloner, original, name_value(copy, original->name, original->named_by_user && !is_split));
}

void bind_values(Cloner *cloner, Values originals, Values copies)
{
    FOR_EACH (i, originals)
        bind_value(cloner, originals.items[i], copies.items[i]);
}

Values clone_region(Cloner *cloner, const Region *region, Values arguments)
{
    FOR_EACH (i, arguments)
        bind_value(cloner, region->params.items[i], arguments.items[i]);
    FOR_INSTS (inst, region) {
        builder_follow(cloner->builder, inst);
        if (cloner->visit)
            cloner->visit(cloner, inst);
        else
            clone_inst(cloner, inst);
    }
    return cloned_all(cloner, region->yields);
}

Inst *clone_if_head(Builder *builder, const Inst *branch, Value *condition)
{
    Inst *copy = build_inst(builder, OP_IF, VALUES(condition));
    copy->branching = branch->branching;
    return copy;
}

static void clone_if(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    Value *condition = cloned(cloner, inst->operands.items[0]);
    if (condition->kind == VALUE_CONSTANT) {
        bind_values(cloner, inst->results, clone_region(cloner, inst->regions[!condition->number.integer], NO_VALUES));
        return;
    }
    Inst *branch = clone_if_head(builder, inst, condition);
    Values yields[2];
    for (int side = 0; side < 2; side++) {
        builder_enter(builder, branch->regions[side]);
        yields[side] = clone_region(cloner, inst->regions[side], NO_VALUES);
        builder_leave(builder);
    }
    FOR_EACH (i, inst->results) {
        Value *then = yields[0].items[i], *otherwise = yields[1].items[i];
        bind_value(cloner, inst->results.items[i],
                   then == otherwise ? then : add_if_result(builder->module, branch, then, otherwise));
    }
}

Inst *clone_loop_head(Cloner *cloner, const Inst *loop)
{
    Inst *copy = build_loop(cloner->builder, cloned(cloner, loop->operands.items[LOOP_START]), loop->counter,
                            cloned(cloner, loop->operands.items[LOOP_END]));
    copy->hints = loop->hints;
    copy->span = loop->span;
    copy->statement = loop->statement;
    bind_value(cloner, loop->regions[0]->params.items[0], copy->regions[0]->params.items[0]);
    return copy;
}

static void clone_loop(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    const Region *body = inst->regions[0];
    Inst *loop = clone_loop_head(cloner, inst);
    Values carried = values_from(body->params, 1);
    FOR_EACH (i, carried) {
        Value *first = cloned(cloner, carried_first(carried.items[i]));
        bool changes = carried_next(carried.items[i]) != carried.items[i];
        bind_value(cloner, carried.items[i], changes ? add_carried(builder->module, loop, first) : first);
    }
    builder_enter(builder, loop->regions[0]);
    Values yields = clone_region(cloner, body, NO_VALUES);
    builder_leave(builder);
    loop->regions[0]->yields.items[0] = yields.items[0];
    FOR_EACH (i, carried) {
        Value *copy = cloned(cloner, carried.items[i]);
        bool changes = value_region(copy) == loop->regions[0];
        if (changes)
            set_next(copy, yields.items[i + 1]);
        bind_value(cloner, inst->results.items[i], changes ? carried_result(copy) : copy);
    }
}

void clone_inst(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    const Value *result = inst->results.count ? inst->results.items[0] : NULL;
    builder_follow(builder, inst);
    if (inst->regions[0]) {
        (inst->op == OP_IF ? clone_if : clone_loop)(cloner, inst);
        return;
    }
    bool was_precise = builder->is_precise;
    builder->is_precise = inst->is_precise;
    Value *few[4] = {0};
    Values x = inst->operands.count <= COUNT_OF(few) ? (Values){few, inst->operands.count, 0}
                                                     : values_copy(builder_scratch(builder), inst->operands);
    FOR_EACH (i, x)
        x.items[i] = cloned(cloner, inst->operands.items[i]);
    if (inst->op == OP_CALL) {
        bind_values(cloner, inst->results, build_call(builder, inst->callee, x));
    } else if (!result) {
        Inst *copy = build_inst(builder, inst->op, x);
        copy->lanes = inst->lanes;
        copy->note = inst->note;
    } else if (inst->op == OP_GLOBAL) {
        bind_value(cloner, result, build_global(builder, inst->global));
    } else if (inst->op == OP_EXTRACT && !builder->verbatim) {
        bind_value(cloner, result, build_extract(builder, x.items[0], values_from(x, 1)));
    } else if (inst->op == OP_INSERT) {
        bind_value(cloner, result, build_insert(builder, x.items[0], values_from(x, 2), x.items[1]));
    } else {
        bind_value(cloner, result, build_op(builder, inst->op, result->type, x, inst->lanes));
    }
    builder->is_precise = was_precise;
}

static Values inline_with(Builder *builder, const Region *region, Values arguments,
                          void (*bind)(Cloner *, const Value *, Value *))
{
    Arena *scratch = arena_create_under(builder->module->arena);
    Cloner cloner = {.builder = builder, .copies = table_in(scratch)};
    const Inst place = {.span = builder->span, .statement = builder->statement};
    FOR_EACH (i, arguments)
        bind(&cloner, region->params.items[i], arguments.items[i]);
    Values yields = clone_region(&cloner, region, NO_VALUES);
    builder_follow(builder, &place);
    arena_destroy(scratch);
    return yields;
}

Values inline_region(Builder *builder, const Region *region, Values arguments)
{
    return inline_with(builder, region, arguments, bind_value);
}

Values inline_unnamed(Builder *builder, const Region *region, Values arguments)
{
    return inline_with(builder, region, arguments, bind_unnamed);
}

void rewrite_body(Module *module, Function *function, Cloner *cloner)
{
    Region *old = function->body;
    module->context->in_hand = function->span;
    Arena *scratch = arena_create_under(module->arena);
    Builder *builder = cloner->builder = NEW(scratch, Builder);
    *builder = builder_for(module, function);
    builder->scratch = scratch;
    cloner->copies = table_in(scratch);
    function->body->yields = clone_region(cloner, old, function->body->params);
    arena_destroy(scratch);
    release_body(old);
}
