#include "analysis/uniformity.h"

#include "ir/build.h"

enum { DEEPEST_CAUSE = 12 };

static Variation wider(Variation a, Variation b)
{
    return a > b ? a : b;
}

Variation variation_of(const Uniformity *uniformity, const Value *value)
{
    if (!value_region(value))
        return SAME_IN_DISPATCH;
    size_t known = table_number(&uniformity->values, value->serial);
    return known ? (Variation)(known - 1) : VARIES;
}

static Variation variation_of_global(const Global *global)
{
    if (global->built_in)
        return built_in_info(global->built_in)->variation;
    if (global->constant)
        return SAME_IN_DISPATCH;
    if (global->memory)
        return global->memory->is_shared ? SAME_IN_GROUP : SAME_IN_DISPATCH;
    if (!global->reach || global->written || global->reach->uses_wave)
        return VARIES;
    /* Its reach holds all that the initializers of those globals name in turn. */
    Variation variation = SAME_IN_DISPATCH;
    FOR_EACH (i, global->reach->named) {
        const Global *named = global->reach->named.items[i];
        bool is_plain = named->storage == STORAGE_READ_ONLY && !named->type->writable;
        variation = wider(variation, !is_plain ? VARIES : named->reach ? SAME_IN_DISPATCH : variation_of_global(named));
    }
    return variation;
}

static bool loads_from_group(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->access.loads_from_group;
}

static Values deciding_operands(const Inst *inst)
{
    return values_from(inst->operands, loads_from_group(inst));
}

/* What an instruction with no regions adds to the variation of its operands, once its callee has been studied. */
static Variation known_variation(const Uniformity *uniformity, const Inst *inst)
{
    if (inst->op == OP_GLOBAL)
        return variation_of_global(inst->global);
    if (!is_pure(inst))
        return loads_from_group(inst) ? SAME_IN_GROUP : VARIES;
    if (inst->op != OP_CALL)
        return SAME_IN_DISPATCH;
    if (!inst->callee->body)
        return built_in_info(inst->callee->built_in)->variation;
    size_t known = map_number(&uniformity->callees, inst->callee);
    return known ? (Variation)(known - 1) : VARIES;
}

static void study_callee(Uniformity *uniformity, const Function *callee)
{
    Variation variation = SAME_IN_DISPATCH;
    FOR_NESTED (inst, callee->body)
        if (!inst->regions[0])
            variation = wider(variation, known_variation(uniformity, inst));
    map_put_number(&uniformity->callees, callee, variation + 1);
}

Variation own_variation(Uniformity *uniformity, const Inst *inst)
{
    if (inst->op == OP_CALL && is_pure(inst))
        FOR_STEPS (uniformity->walk, inst->callee)
            if (uniformity->walk.step == AT_END && uniformity->walk.function->body)
                study_callee(uniformity, uniformity->walk.function);
    return known_variation(uniformity, inst);
}

static Variation variation_of_all(const Uniformity *uniformity, Values values)
{
    Variation variation = SAME_IN_DISPATCH;
    FOR_EACH (i, values)
        variation = wider(variation, variation_of(uniformity, values.items[i]));
    return variation;
}

static void set_variation(Uniformity *uniformity, const Value *value, Variation variation)
{
    table_put_number(&uniformity->values, value->serial, variation + 1);
}

Variation variation_of_control(const Uniformity *uniformity, const Inst *construct)
{
    Value *const *x = construct->operands.items;
    if (construct->op == OP_IF)
        return variation_of(uniformity, x[0]);
    return wider(wider(variation_of(uniformity, x[LOOP_START]), variation_of(uniformity, x[LOOP_END])),
                 variation_of(uniformity, construct->regions[0]->yields.items[0]));
}

static void study_region(Uniformity *uniformity, const Region *region);

static void study_loop(Uniformity *uniformity, const Inst *loop)
{
    const Region *body = loop->regions[0];
    FOR_EACH (i, body->params) {
        const Value *param = body->params.items[i];
        const Value *first = i ? loop->operands.items[LOOP_CARRIED + i - 1] : loop->operands.items[LOOP_START];
        bool varied_before = table_number(&uniformity->values, param->serial) == VARIES + 1;
        set_variation(uniformity, param,
                      varied_before ? VARIES : wider(SAME_IN_GROUP, variation_of(uniformity, first)));
    }
    for (bool has_grown = true; has_grown;) {
        study_region(uniformity, body);
        has_grown = false;
        for (size_t i = 1; i < body->params.count; i++)
            if (variation_of(uniformity, body->yields.items[i]) > variation_of(uniformity, body->params.items[i])) {
                set_variation(uniformity, body->params.items[i], VARIES);
                has_grown = true;
            }
    }
    FOR_EACH (i, loop->results)
        set_variation(
            uniformity, loop->results.items[i],
            wider(variation_of_control(uniformity, loop), variation_of(uniformity, body->params.items[i + 1])));
}

static void study_if(Uniformity *uniformity, const Inst *branch)
{
    study_region(uniformity, branch->regions[0]);
    study_region(uniformity, branch->regions[1]);
    FOR_EACH (i, branch->results) {
        Variation yielded = wider(variation_of(uniformity, branch->regions[0]->yields.items[i]),
                                  variation_of(uniformity, branch->regions[1]->yields.items[i]));
        set_variation(uniformity, branch->results.items[i], wider(yielded, variation_of_control(uniformity, branch)));
    }
}

static void study_region(Uniformity *uniformity, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (inst->regions[0]) {
            (inst->op == OP_LOOP ? study_loop : study_if)(uniformity, inst);
            continue;
        }
        Variation variation =
            wider(own_variation(uniformity, inst), variation_of_all(uniformity, deciding_operands(inst)));
        FOR_EACH (i, inst->results)
            set_variation(uniformity, inst->results.items[i], variation);
    }
}

Uniformity study_uniformity(Arena *arena, const Kernel *kernel, const Function *function)
{
    Uniformity uniformity = {kernel, table_in(arena), {.arena = arena}, call_walk(arena, (Route){0})};
    FOR_EACH (i, function->body->params)
        if (role_of(kernel, function->body->params.items[i]) == ROLE_GROUP)
            set_variation(&uniformity, function->body->params.items[i], SAME_IN_GROUP);
    study_region(&uniformity, function->body);
    return uniformity;
}

bool is_reached_together(const Uniformity *uniformity, const Inst *inst)
{
    for (const Inst *construct = inst->parent->owner; construct; construct = construct->parent->owner)
        if (variation_of_control(uniformity, construct) == VARIES)
            return false;
    return uniformity->kernel != NULL;
}

static bool find_causes(Uniformity *uniformity, Value *value, const Region *region, Values *causes, int depth)
{
    if (variation_of(uniformity, value) != VARIES)
        return true;
    if (!is_defined_in(value, region)) {
        PUSH(table_arena(&uniformity->values), *causes, value);
        return true;
    }
    if (!depth)
        return false;
    /* A loop's counter is seen only inside its loop, where the threads that are together are on the same trip. */
    if (value->kind == VALUE_PARAM)
        return value->region->owner && !value->index &&
               find_causes(uniformity, value->region->owner->operands.items[LOOP_START], region, causes, depth - 1);
    if (value->inst->regions[0] || own_variation(uniformity, value->inst) == VARIES)
        return false;
    Values operands = deciding_operands(value->inst);
    FOR_EACH (i, operands)
        if (!find_causes(uniformity, operands.items[i], region, causes, depth - 1))
            return false;
    return true;
}

bool varies_only_with(Uniformity *uniformity, Value *value, const Region *region, Values *causes)
{
    return find_causes(uniformity, value, region, causes, DEEPEST_CAUSE);
}
