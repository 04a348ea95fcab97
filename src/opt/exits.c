#include "opt/exits.h"

#include "ir/build.h"

enum { DEEPEST_CHAIN = 8 };

/* The side of the region's last instruction that goes on, if that is an early exit; else NULL. */
static Region *rest_of(const Region *region)
{
    const Inst *last = region->last;
    if (!last || last->op != OP_IF || last->branching < BRANCH_THEN_LEAVES)
        return NULL;
    return last->regions[last->branching == BRANCH_THEN_LEAVES];
}

/* Exits with no assignment between them leave a backward sweep nothing to come back to. */
static bool assigns_before_exit(const Region *region)
{
    for (const Inst *inst = region->first; inst != region->last; inst = inst->next)
        FOR_EACH (i, inst->results)
            if (inst->results.items[i]->named_by_user && !type_is_bool(inst->results.items[i]->type))
                return true;
    return false;
}

/* `value`, which can be read in `inner`, as it comes out of the IFs between that and `top`. */
static Value *bring_out(Module *module, const Region *top, const Region *inner, Value *value)
{
    for (; inner != top; inner = inner->owner->parent) {
        Value *sides[2] = {undefined(module, value->type), undefined(module, value->type)};
        sides[inner == inner->owner->regions[1]] = value;
        value = name_value(add_if_result(module, inner->owner, sides[0], sides[1]), value->name, value->named_by_user);
    }
    return value;
}

/* What `value` is on the path that comes to `tail`. */
static Value *on_reaching(const Region *tail, Value *value)
{
    while (defined_by(value, OP_IF) && value->inst->parent->last == value->inst && value->inst->parent != tail &&
           region_within(tail, value->inst->parent))
        value = rest_of(value->inst->parent)->yields.items[value->index];
    return value;
}

static void replace_values(const Table *replacements, Values values)
{
    FOR_EACH (i, values)
        if (table_get(replacements, values.items[i]->serial))
            values.items[i] = table_get(replacements, values.items[i]->serial);
}

static bool is_between(const Region *top, const Value *value)
{
    return value_region(value) && value_region(value) != top && region_within(value_region(value), top);
}

/* Moves all of `tail` into a new IF at the end of `top`. False where it needs a place, which no IF can give. */
static bool cut(Module *module, Arena *scratch, Region *top, Region *tail)
{
    Values yields = values_copy(top->arena, top->yields), old_yields = tail->yields;
    FOR_EACH (i, yields)
        yields.items[i] = on_reaching(tail, yields.items[i]);
    tail->yields = yields;
    Values needed = free_values(scratch, &(Inst){.regions = {tail}});
    tail->yields = old_yields;
    FOR_EACH (i, needed) {
        Value *value = needed.items[i];
        if (is_between(top, value) && defined_by(value, OP_GLOBAL)) {
            inst_unlink(value->inst);
            inst_link(value->inst, top, top->first);
        }
        if (is_between(top, value) && (defined_by(value, OP_ELEMENT) || type_contains(value->type, TYPE_RESOURCE)))
            return false;
    }
    FOR_EACH (i, tail->yields)
        tail->yields.items[i] = undefined(module, tail->yields.items[i]->type);
    Table exported = table_in(scratch);
    FOR_EACH (i, needed)
        if (is_between(top, needed.items[i]))
            table_put(&exported, needed.items[i]->serial,
                      bring_out(module, top, value_region(needed.items[i]), needed.items[i]));
    Value *running = name_value(bring_out(module, top, tail, constant_bool(module, true)),
                                intern(module->context, "running"), false);

    Builder builder = builder_at(module, top, NULL);
    builder_follow(&builder, top->last);
    Inst *branch = build_inst(&builder, OP_IF, VALUES(running));
    branch->branching = BRANCH_ELSE_LEAVES;
    while (tail->first) {
        Inst *inst = tail->first;
        inst_unlink(inst);
        inst_link(inst, branch->regions[0], NULL);
    }
    FOR_NESTED (inst, branch->regions[0]) {
        replace_values(&exported, inst->operands);
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            replace_values(&exported, inst->regions[side]->yields);
    }
    replace_values(&exported, yields);
    FOR_EACH (i, yields) {
        Value *old = top->yields.items[i];
        if (yields.items[i] != old)
            top->yields.items[i] =
                name_value(add_if_result(module, branch, yields.items[i], old), old->name, old->named_by_user);
    }
    return true;
}

static void cut_chain(Module *module, Region *top)
{
    size_t depth = 0;
    for (Region *region = top; rest_of(region);) {
        depth += assigns_before_exit(region);
        region = rest_of(region);
        if (depth < DEEPEST_CHAIN || !rest_of(region))
            continue;
        Arena *scratch = arena_create_under(module->arena);
        if (cut(module, scratch, top, region))
            region = rest_of(top);
        arena_destroy(scratch);
        depth = 0;
    }
}

void cut_chains_of_exits(Module *module, Function *function)
{
    cut_chain(module, function->body);
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_LOOP)
            cut_chain(module, inst->regions[0]);
}
