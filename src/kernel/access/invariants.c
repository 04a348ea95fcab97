/* A load that a loop repeats at one address moves before it, so that its gradient is summed in the thread and added
 * once. It stays behind the loop's first test, which may be all that keeps its index in range. */
#include "kernel/access/access.h"

Value *copy_out(Cloner *copier, const Cloner *outside, Value *value, const Region *region)
{
    if (!is_defined_in(value, region)) {
        bind_unnamed(copier, value, cloned(outside, value));
    } else if (cloned(copier, value) == value) {
        FOR_EACH (i, value->inst->operands)
            copy_out(copier, outside, value->inst->operands.items[i], region);
        clone_inst(copier, value->inst);
    }
    return cloned(copier, value);
}

/* What the load gives if the loop has a first trip, and else 0. */
static Value *load_before(Module *module, const Inst *load, Inst *loop)
{
    Builder builder = builder_at(module, loop->parent, loop);
    Cloner copier = cloner_for(&builder);
    Value *const *x = loop->operands.items;
    Value *runs = loop->counter.test == OP_LOOP ? constant_bool(module, true)
                                                : build2(&builder, loop->counter.test, x[LOOP_START], x[LOOP_END]);
    Inst *branch = build_inst(&builder, OP_IF, VALUES(runs));
    builder_enter(&builder, branch->regions[0]);
    Value *value = copy_out(&copier, &copier, load->results.items[0], loop->regions[0]);
    return add_if_result(module, branch, value, zero(module, value->type));
}

/* A word stays where it is, since it carries a gradient only if it goes straight from its load to a float. */
static bool is_twinned_load(Kernels *kernels, const Inst *inst)
{
    return inst->op == OP_LOAD && twin_of(read_global(kernels->arena, inst)) &&
           type_differential(kernels->module->types, inst->results.items[0]->type);
}

typedef struct Hoister {
    Cloner cloner;
    Table hoisted; /* load → what stands for it */
} Hoister;

static void use_hoisted(Cloner *cloner, Inst *inst)
{
    Value *hoisted = table_get(&((Hoister *)cloner)->hoisted, inst->serial);
    if (hoisted)
        bind_value(cloner, inst->results.items[0], cloned(cloner, hoisted));
    else
        clone_inst(cloner, inst);
}

void hoist_invariant_loads(Kernels *kernels, Function *function)
{
    Hoister hoister = {{.visit = use_hoisted}, table_in(kernels->arena)};
    FOR_NESTED (inst, function->body) {
        Inst *loop = inst->parent->owner;
        if (loop && loop->op == OP_LOOP && is_twinned_load(kernels, inst) &&
            can_copy_out(inst->results.items[0], inst->parent, NULL))
            table_put(&hoister.hoisted, inst->serial, load_before(kernels->module, inst, loop));
    }
    if (!table_is_empty(&hoister.hoisted))
        rewrite_body(kernels->module, function, &hoister.cloner);
}
