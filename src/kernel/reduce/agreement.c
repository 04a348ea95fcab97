/* Whether the lanes of a wave agree on a value. What cannot be proved is put to a vote. */
#include "kernel/reduce/sums.h"

enum { DEEPEST_INDEX = 12 };

static bool is_uniform(Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth);

/* A loop's counter is seen only inside its loop, where the lanes that are together are on the same trip. */
static bool follows_from_operands(Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth)
{
    if (value->kind == VALUE_PARAM) {
        const Inst *owner = value->region->owner;
        return owner && !value->index && is_uniform(summer, owner->operands.items[LOOP_START], loop, conditions, depth);
    }
    const Inst *inst = value->inst;
    const Marker *marker = inst->op == OP_CALL ? map_get(&summer->kernels->markers, inst->callee) : NULL;
    bool loads_from_group = marker && marker->kind == MARKER_LOAD;
    if (!loads_from_group && (inst->regions[0] || own_variation(&summer->uniformity, inst) == VARIES))
        return false;
    for (size_t i = loads_from_group; i < inst->operands.count; i++)
        if (!is_uniform(summer, inst->operands.items[i], loop, conditions, depth))
            return false;
    return true;
}

static bool is_uniform(Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth)
{
    if (variation_of(&summer->uniformity, value) != VARIES)
        return true;
    if (!loop || is_defined_in(value, loop->regions[0]))
        return depth && follows_from_operands(summer, value, loop, conditions, depth - 1);
    if (is_uniform(summer, value, NULL, NULL, depth))
        return true;
    PUSH(summer->kernels->arena, *conditions, value);
    return value->type->kind == TYPE_SCALAR && !type_is_float(value->type);
}

bool is_wave_uniform(Summer *summer, Value *value, const Inst *loop, Values *conditions)
{
    return is_uniform(summer, value, loop, conditions, DEEPEST_INDEX);
}

bool runs_in_step(Summer *summer, const Inst *loop, Values *conditions)
{
    if (!is_number(loop->regions[0]->yields.items[0], 1))
        return false;
    for (int i = LOOP_START; i <= LOOP_END; i++) {
        Value *bound = loop->operands.items[i];
        if (is_wave_uniform(summer, bound, NULL, NULL))
            continue;
        if (bound->kind != VALUE_PARAM || bound->region->owner)
            return false;
        PUSH(summer->kernels->arena, *conditions, bound);
    }
    return true;
}

Value *build_agreement(Summer *summer, Values values)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *agree = constant_bool(kernels->module, true);
    Map counted = {.arena = kernels->arena};
    FOR_EACH (i, values) {
        Value *value = values.items[i], *vote = map_get(&summer->votes, value);
        if (map_number(&counted, value) || is_wave_uniform(summer, value, NULL, NULL))
            continue;
        map_put_number(&counted, value, 1);
        if (!vote || value_region(vote) != builder->region) {
            vote = build_built_in(builder, BUILT_IN_WAVE_ALL_EQUAL, scalar_type(kernels, SCALAR_BOOL),
                                  VALUES(cloned(&summer->cloner, value)));
            map_put(&summer->votes, value, vote);
        }
        agree = build2(builder, OP_AND, agree, vote);
    }
    return name_value(agree, intern(kernels->module->context, "lanes_agree"), false);
}
