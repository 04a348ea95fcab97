/* A load that a loop repeats at one address moves before it, so that its gradient is summed in the thread and added
 * once. It stays behind the loop's first test, which may be all that keeps its index in range. */
#include "kernel/state.h"

enum { DEEPEST_ADDRESS = 10 };

static bool is_inside(const Value *value, const Inst *loop)
{
    return value_region(value) && region_within(value_region(value), loop->regions[0]);
}

static bool is_invariant(const Value *value, const Inst *loop, int depth)
{
    if (!is_inside(value, loop))
        return true;
    if (!depth || value->kind != VALUE_RESULT || !is_pure(value->inst))
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!is_invariant(value->inst->operands.items[i], loop, depth - 1))
            return false;
    return true;
}

static Value *copy_invariant(Cloner *copier, Value *value, const Inst *loop)
{
    if (is_inside(value, loop) && cloned(copier, value) == value) {
        FOR_EACH (i, value->inst->operands)
            copy_invariant(copier, value->inst->operands.items[i], loop);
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
    Value *value = copy_invariant(&copier, load->results.items[0], loop);
    return add_if_result(module, branch, value, zero(module, value->type));
}

static bool is_twinned_load(Arena *arena, const Inst *inst)
{
    return inst->op == OP_LOAD && twin_of(read_global(arena, inst));
}

typedef struct Hoister {
    Cloner cloner;
    Map hoisted; /* load → what stands for it */
} Hoister;

static void use_hoisted(Cloner *cloner, Inst *inst)
{
    Value *hoisted = map_get(&((Hoister *)cloner)->hoisted, inst);
    if (hoisted)
        bind_value(cloner, inst->results.items[0], cloned(cloner, hoisted));
    else
        clone_inst(cloner, inst);
}

void hoist_invariant_loads(Kernels *kernels, Function *function)
{
    Hoister hoister = {{.visit = use_hoisted}, {.arena = kernels->arena}};
    FOR_NESTED (inst, function->body) {
        Inst *loop = inst->parent->owner;
        if (loop && loop->op == OP_LOOP && is_twinned_load(kernels->arena, inst) &&
            is_invariant(inst->results.items[0], loop, DEEPEST_ADDRESS))
            map_put(&hoister.hoisted, inst, load_before(kernels->module, inst, loop));
    }
    if (hoister.hoisted.count)
        rewrite_body(kernels->module, function, &hoister.cloner);
}
