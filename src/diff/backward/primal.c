/* The part of a Linear that depends on no tangent. */
#include "diff/backward/transpose.h"

Values select_values(const PrimalCloner *primal, Values values, bool tangents)
{
    Values selected = {0};
    FOR_EACH (i, values)
        if (is_linear(primal->linear, values.items[i]) == tangents)
            PUSH(builder_scratch(primal->cloner.builder), selected, values.items[i]);
    return selected;
}

static Values without_tangents(Arena *arena, const Function *function, Direction direction, Values values)
{
    Values kept = {0};
    FOR_EACH (i, values) {
        const Param *param = direction == DIRECTION_IN ? function_input(function, i) : function_output(function, i);
        if (!param || !param->is_tangent)
            PUSH(arena, kept, values.items[i]);
    }
    return kept;
}

/* What gives the Linear's values alone: its source, unless a forward rule decides some of them. */
static Function *value_function(Differ *differ, Linear *linear)
{
    if (!linear->has_rule_values)
        return linear->source;
    if (linear->values)
        return linear->values;
    const Function *source = linear->source, *dual = linear->function;
    Function *function = generate_function(differ, source, "_value");
    function->is_derived = true;
    function->output.comment = format_string(differ->module->arena, "%s (%s), with the values that forward rules give.",
                                             source->stem, span_label(differ->scratch, source->span));
    FOR_EACH (i, dual->params)
        if (!dual->params.items[i].is_tangent)
            PUSH(differ->module->arena, function->params, dual->params.items[i]);
    Builder builder = builder_for(differ->module, function);
    PrimalCloner primal = primal_cloner(differ, linear, &builder);
    bind_values(&primal.cloner, without_tangents(differ->scratch, dual, DIRECTION_IN, dual->body->params),
                function->body->params);
    Values yields = clone_region(&primal.cloner, dual->body, NO_VALUES);
    function->body->yields = without_tangents(function->body->arena, dual, DIRECTION_OUT, yields);
    finish_function(differ, function, "dropping tangents");
    linear->values = unique_function(differ, function);
    return linear->values;
}

static void clone_primal_if(PrimalCloner *primal, const Inst *inst)
{
    Cloner *cloner = &primal->cloner;
    Inst *branch = clone_if_head(cloner->builder, inst, cloned(cloner, inst->operands.items[0]));
    Values yields[2];
    table_put(&primal->branches, inst->serial, branch);
    for (int side = 0; side < 2; side++) {
        builder_enter(cloner->builder, branch->regions[side]);
        yields[side] = clone_region(cloner, inst->regions[side], NO_VALUES);
        builder_leave(cloner->builder);
    }
    FOR_EACH (i, inst->results)
        if (!is_linear(primal->linear, inst->results.items[i]))
            bind_value(cloner, inst->results.items[i],
                       add_if_result(cloner->builder->module, branch, yields[0].items[i], yields[1].items[i]));
}

/* It carries each value that is no tangent, in order. */
static void clone_primal_loop(PrimalCloner *primal, const Inst *inst)
{
    Cloner *cloner = &primal->cloner;
    Values state = select_values(primal, values_from(inst->regions[0]->params, 1), false);
    Inst *loop = clone_loop_head(cloner, inst);
    Region *body = loop->regions[0];
    FOR_EACH (i, state)
        bind_value(cloner, state.items[i],
                   add_carried(cloner->builder->module, loop, cloned(cloner, carried_first(state.items[i]))));
    builder_enter(cloner->builder, body);
    body->yields.items[0] = clone_region(cloner, inst->regions[0], NO_VALUES).items[0];
    builder_leave(cloner->builder);
    FOR_EACH (i, state) {
        set_next(body->params.items[i + 1], cloned(cloner, carried_next(state.items[i])));
        bind_value(cloner, carried_result(state.items[i]), loop->results.items[i]);
    }
}

static void clone_primal(Cloner *cloner, Inst *inst)
{
    PrimalCloner *primal = (PrimalCloner *)cloner;
    Arena *arena = builder_scratch(cloner->builder);
    builder_follow(cloner->builder, inst);
    if (!is_linear(primal->linear, inst)) {
        clone_inst(cloner, inst);
    } else if (inst->op == OP_IF) {
        clone_primal_if(primal, inst);
    } else if (inst->op == OP_LOOP) {
        clone_primal_loop(primal, inst);
    } else if (inst->op == OP_CALL && !helper_of(inst)) {
        Function *callee = value_function(primal->differ, map_get(&primal->differ->linears, inst->callee));
        Values inputs = cloned_all(cloner, without_tangents(arena, inst->callee, DIRECTION_IN, inst->operands));
        bind_values(cloner, without_tangents(arena, inst->callee, DIRECTION_OUT, inst->results),
                    build_call(cloner->builder, callee, inputs));
    }
    FOR_EACH (i, inst->results) {
        Value *assumed = table_get(&primal->assumed, inst->results.items[i]->serial);
        if (assumed)
            bind_value(cloner, inst->results.items[i], assumed);
    }
}

PrimalCloner primal_cloner(Differ *differ, const Linear *linear, Builder *builder)
{
    PrimalCloner primal = {cloner_for(builder), differ, linear, table_in(builder_scratch(builder)),
                           table_in(builder_scratch(builder))};
    primal.cloner.visit = clone_primal;
    return primal;
}
