/* Whether the lanes of a wave agree on a value. What cannot be proved is put to a vote. */
#include "kernel/reduce/sums.h"

static bool is_uniform(const Summer *summer, const Value *value)
{
    return variation_of(&summer->uniformity, value) != VARIES;
}

bool seems_shared(const Summer *summer, const Value *value)
{
    return is_uniform(summer, value) ||
           (value->kind == VALUE_PARAM ? !value->region->owner : built_in_of(value->inst) == BUILT_IN_WAVE_MAX);
}

static bool can_be_voted_on(const Value *value)
{
    return value->type->kind == TYPE_SCALAR && !type_is_float(value->type);
}

bool agrees_in_loop(Summer *summer, Value *value, const Inst *loop, Values *conditions)
{
    size_t first = conditions->count;
    bool agrees = varies_only_with(&summer->uniformity, value, loop->regions[0], conditions);
    for (size_t i = first; i < conditions->count; i++)
        agrees = agrees && can_be_voted_on(conditions->items[i]);
    return agrees;
}

bool runs_in_step(Summer *summer, const Inst *loop, Values *conditions)
{
    if (!is_number(loop->regions[0]->yields.items[0], 1))
        return false;
    for (int i = LOOP_START; i <= LOOP_END; i++) {
        Value *bound = loop->operands.items[i];
        if (!seems_shared(summer, bound))
            return false;
        if (!is_uniform(summer, bound))
            PUSH(summer->kernels->arena, *conditions, bound);
    }
    return true;
}

Value *build_agreement(Summer *summer, Values values)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *agree = constant_bool(kernels->module, true);
    Marks counted = marks_in(kernels->arena);
    FOR_EACH (i, values) {
        Value *value = values.items[i], *vote = table_get(&summer->votes, value->serial);
        if (is_uniform(summer, value) || !set_mark(&counted, value->serial))
            continue;
        if (!vote || value_region(vote) != builder->region) {
            vote = build_built_in(builder, BUILT_IN_WAVE_ALL_EQUAL, scalar_type(kernels, SCALAR_BOOL),
                                  VALUES(cloned(&summer->cloner, value)));
            table_put(&summer->votes, value->serial, vote);
        }
        agree = build2(builder, OP_AND, agree, vote);
    }
    return name_value(agree, intern(kernels->module->context, "lanes_agree"), false);
}
