#include "diff/backward/transpose.h"

#include <string.h>

#include "ir/signature.h"

Builder *builder_of(const Transposer *transposer)
{
    return transposer->primal.cloner.builder;
}

Value *primal_of(const Transposer *transposer, Value *value)
{
    return cloned(&transposer->primal.cloner, value);
}

void contribute(Transposer *transposer, const Value *tangent, Term term)
{
    if (is_linear(transposer->linear, tangent))
        add_term(&transposer->adjoints, tangent, term);
}

static void copy_primal(Transposer *transposer, Inst *inst)
{
    transposer->primal.cloner.visit(&transposer->primal.cloner, inst);
}

static bool any_marked(const Marks *marks, Values values)
{
    FOR_EACH (i, values)
        if (is_marked(marks, values.items[i]->serial))
            return true;
    return false;
}

static void mark_all(Marks *marks, Values values)
{
    FOR_EACH (i, values)
        set_mark(marks, values.items[i]->serial);
}

static Values used_values(Arena *arena, const Inst *inst)
{
    return inst->regions[0] ? free_values(arena, inst) : inst->operands;
}

/* Whether its backward form gives all the values that it does. */
static bool gives_values_again(const Transposer *transposer, const Inst *inst)
{
    if (inst->op != OP_CALL)
        return inst->regions[0];
    return select_values(&transposer->primal, inst->results, false).count == function_returns(inst->callee);
}

/* An IF, LOOP or call whose values no factor needs is left out of the forward sweep, and so is what uses them. */
static void find_late(Transposer *transposer, const Region *region)
{
    Arena *arena = transposer->scratch;
    Marks early = marks_in(arena), delayed = marks_in(arena);
    FOR_INSTS_REVERSED (inst, region) {
        bool is_mixed = is_linear(transposer->linear, inst), is_early = any_marked(&early, inst->results);
        if (is_mixed || is_early)
            mark_all(&early, select_values(&transposer->primal, used_values(arena, inst), false));
        if (is_mixed && !is_early && gives_values_again(transposer, inst))
            set_mark(&transposer->late, inst->serial);
        for (int i = 0; i < 2 && is_mixed && inst->regions[i]; i++)
            find_late(transposer, inst->regions[i]);
    }
    FOR_INSTS (inst, region) {
        if (!is_linear(transposer->linear, inst) && delayed.count && any_marked(&delayed, used_values(arena, inst)))
            set_mark(&transposer->late, inst->serial);
        if (is_marked(&transposer->late, inst->serial))
            mark_all(&delayed, inst->results);
    }
}

static bool is_late(const Transposer *transposer, const Inst *inst)
{
    return is_marked(&transposer->late, inst->serial);
}

void sweep_forward(Transposer *transposer, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (!is_late(transposer, inst))
            copy_primal(transposer, inst);
        if (inst->op == OP_LOOP)
            table_put(&transposer->forward, inst->serial,
                      is_late(transposer, inst) ? NULL : builder_of(transposer)->region->last);
    }
}

/* What one side of an IF leaves in the gradients of `outer`, which start from `accumulators`. */
static Terms transpose_side(Transposer *transposer, const Region *side, Terms seeds, Values outer, Terms accumulators)
{
    Adjoints saved = transposer->adjoints;
    transposer->adjoints = adjoints_for(builder_of(transposer));
    sweep_forward(transposer, side);
    FOR_EACH (i, outer)
        contribute(transposer, outer.items[i], (Term){.value = accumulators.items[i].value, .mask = MASK_ABSENT});
    FOR_EACH (i, seeds)
        contribute(transposer, side->yields.items[i], seeds.items[i]);
    sweep_backward(transposer, side);
    Terms sums = {0};
    FOR_EACH (i, outer) {
        Term sum = take_whole(&transposer->adjoints, outer.items[i], MASK_BRANCH);
        PUSH(transposer->scratch, sums, sum);
    }
    transposer->adjoints = saved;
    return sums;
}

static void transpose_if(Transposer *transposer, const Inst *inst)
{
    Builder *builder = builder_of(transposer);
    Module *module = builder->module;
    Values outer = select_values(&transposer->primal, free_values(transposer->scratch, inst), true);
    Terms seeds = {0}, accumulators = {0}, sums[2];
    FOR_EACH (i, inst->results) {
        Term seed = without_gate(builder, take_sum(&transposer->adjoints, inst->results.items[i]));
        PUSH(transposer->scratch, seeds, seed);
    }
    FOR_EACH (i, outer)
        PUSH(transposer->scratch, accumulators, take_accumulator(&transposer->adjoints, outer.items[i]));
    Inst *branch = build_inst(builder, OP_IF, VALUES(primal_of(transposer, inst->operands.items[0])));
    Values yields[2];
    for (int side = 0; side < 2; side++) {
        builder_enter(builder, branch->regions[side]);
        sums[side] = transpose_side(transposer, inst->regions[side], seeds, outer, accumulators);
        yields[side] = cloned_all(&transposer->primal.cloner, inst->regions[side]->yields);
        builder_leave(builder);
    }
    for (size_t i = 0; i < inst->results.count && is_late(transposer, inst); i++)
        if (!is_linear(transposer->linear, inst->results.items[i]))
            bind_value(&transposer->primal.cloner, inst->results.items[i],
                       add_if_result(module, branch, yields[0].items[i], yields[1].items[i]));
    FOR_EACH (i, outer) {
        Term then = sums[0].items[i], otherwise = sums[1].items[i];
        Mask added = stronger_mask(then.mask, otherwise.mask);
        if (added == MASK_ABSENT && then.mask != otherwise.mask)
            added = MASK_BRANCH;
        Value *sum =
            then.value == otherwise.value ? then.value : add_if_result(module, branch, then.value, otherwise.value);
        name_value(sum, outer.items[i]->name, outer.items[i]->named_by_user);
        contribute(transposer, outer.items[i],
                   (Term){.value = sum, .mask = sum_mask(sum->type, accumulators.items[i].mask, added)});
    }
}

/* What is made from a user's rule serves all calls, so it does not know whether its inputs are finite. */
static Mask mask_for_callee(const Transposer *transposer, const Inst *call, Mask mask)
{
    const Linear *callee = map_get(&transposer->differ->linears, call->callee);
    if (callee->taints || mask == MASK_NONE || mask == MASK_BRANCH)
        return mask == MASK_ABSENT ? MASK_UNUSED : mask;
    unsigned taint = 0;
    FOR_EACH (i, call->operands)
        taint |= taint_of(transposer->flow, call->operands.items[i]);
    FOR_EACH (i, call->results)
        taint |= taint_of(transposer->flow, call->results.items[i]);
    bool is_exposed = (taint & TAINT_NOT_FINITE) || ((taint & TAINT_PRODUCT) && (mask & MASK_ABSORBED));
    return is_exposed ? MASK_BRANCH : mask == MASK_ABSENT ? MASK_UNUSED : stronger_mask(mask, MASK_UNUSED);
}

/* The arguments of the transposed callee. Each gradient that it gives back goes with one entry of `held`. */
static Values backward_arguments(Transposer *transposer, const Inst *call, uint8_t *masks, Terms *held)
{
    Arena *arena = transposer->scratch;
    const Function *callee = call->callee;
    Values arguments = {0};
    size_t input = 0, output = function_returns(callee);
    FOR_EACH (i, callee->params) {
        const Param *param = &callee->params.items[i];
        Value *operand = param->direction & DIRECTION_IN ? call->operands.items[input++] : NULL;
        Term term = {.value = operand ? primal_of(transposer, operand) : NULL};
        if (param->is_tangent && (param->direction & DIRECTION_OUT)) {
            term = take_whole(&transposer->adjoints, call->results.items[output], MASK_LANES);
            masks[output] = (uint8_t)mask_for_callee(transposer, call, term.mask);
            term.mask = MASK_ABSENT;
        } else if (param->is_tangent) {
            term = take_accumulator(&transposer->adjoints, operand);
        }
        output += (param->direction & DIRECTION_OUT) != 0;
        if (term.value)
            PUSH(arena, arguments, term.value);
        if (param->is_tangent && operand)
            PUSH(arena, *held, term);
    }
    return arguments;
}

static void transpose_call(Transposer *transposer, const Inst *call)
{
    Differ *differ = transposer->differ;
    Builder *builder = builder_of(transposer);
    Linear *callee = map_get(&differ->linears, call->callee);
    uint8_t *masks = NEW_ARRAY(transposer->scratch, uint8_t, call->results.count);
    Terms held = {NEW_ARRAY(transposer->scratch, Term, call->operands.count), 0, call->operands.count};
    Values arguments = backward_arguments(transposer, call, masks, &held);
    const Transposed *transposed = transpose(differ, callee, masks, transposer->loop_depth);
    transposer->stored_bytes += transposed->stored_bytes;
    Values outputs = callee->backward_rule ? inline_unnamed(builder, transposed->function->body, arguments)
                                           : build_call(builder, transposed->function, arguments);
    size_t returns = function_returns(call->callee), taken = 0;
    if (returns && is_late(transposer, call))
        bind_value(&transposer->primal.cloner, call->results.items[0], outputs.items[0]);
    FOR_EACH (i, call->operands) {
        const Value *operand = call->operands.items[i];
        if (!function_input(call->callee, i)->is_tangent)
            continue;
        Value *sum = name_value(outputs.items[returns + taken], operand->name, operand->named_by_user);
        Mask mask = sum_mask(sum->type, held.items[taken++].mask, transposed->masks[i]);
        contribute(transposer, operand, (Term){.value = sum, .mask = mask});
    }
}

void sweep_backward(Transposer *transposer, const Region *region)
{
    FOR_INSTS_REVERSED (inst, region) {
        if (!is_linear(transposer->linear, inst))
            continue;
        builder_of(transposer)->span = inst->span;
        if (inst->op == OP_IF)
            transpose_if(transposer, inst);
        else if (inst->op == OP_LOOP)
            transpose_loop(transposer, inst);
        else if (inst->op == OP_CALL)
            transpose_call(transposer, inst);
        else
            transpose_operation(transposer, inst);
    }
    FOR_INSTS (inst, region)
        if (is_late(transposer, inst) && !is_linear(transposer->linear, inst))
            copy_primal(transposer, inst);
}

Function *declare_transposed(Differ *differ, const Linear *linear)
{
    Function *function = generate_function(differ, linear->source, "_bwd");
    function->is_derived = true;
    function->output.detail = linear->function->output.detail;
    function->output.comment =
        format_string(differ->module->arena, "Backward%s", strchr(linear->function->output.comment, ' '));
    FOR_EACH (i, linear->function->params) {
        Param param = linear->function->params.items[i];
        if (!param.is_tangent && param.direction == DIRECTION_OUT)
            continue;
        param.direction = param.is_tangent ? transposed_direction(param.direction) : DIRECTION_IN;
        PUSH(differ->module->arena, function->params, param);
    }
    return function;
}

/* Binds the inputs, and seeds the outputs' gradients. */
static void take_parameters(Transposer *transposer, Values given, const uint8_t *masks, bool seeding)
{
    const Function *dual = transposer->linear->function;
    size_t input = 0, output = function_returns(dual), at = 0;
    FOR_EACH (i, dual->params) {
        const Param *param = &dual->params.items[i];
        Value *inside = param->direction & DIRECTION_IN ? dual->body->params.items[input++] : NULL;
        Value *argument = inside || param->is_tangent ? given.items[at++] : NULL;
        if (!param->is_tangent && inside && !seeding)
            bind_value(&transposer->primal.cloner, inside, argument);
        else if (param->is_tangent && param->direction == DIRECTION_IN && !seeding)
            contribute(transposer, inside, (Term){.value = argument, .mask = MASK_ABSENT});
        else if (param->is_tangent && param->direction != DIRECTION_IN && seeding)
            contribute(transposer, dual->body->yields.items[output], (Term){.value = argument, .mask = masks[output]});
        output += (param->direction & DIRECTION_OUT) != 0;
    }
}

static void transpose_body(Differ *differ, const Linear *linear, const uint8_t *masks, bool in_loop,
                           Transposed *transposed)
{
    Arena *scratch = arena_create_under(differ->scratch);
    Function *function = transposed->function = declare_transposed(differ, linear), *dual = linear->function;
    Builder builder = builder_for(differ->module, function);
    builder.scratch = scratch;
    const uint8_t *taints = linear->taints ? linear->taints : NEW_ARRAY(scratch, uint8_t, dual->body->params.count);
    Transposer transposer = {primal_cloner(differ, linear, &builder),
                             differ,
                             linear,
                             flow_of(differ, dual, MODE_BACKWARD, taints),
                             scratch,
                             adjoints_for(&builder),
                             marks_in(scratch),
                             table_in(scratch),
                             table_in(scratch),
                             0,
                             in_loop};
    find_late(&transposer, dual->body);
    take_parameters(&transposer, function->body->params, masks, false);
    sweep_forward(&transposer, dual->body);
    build_inst(&builder, OP_NOTE, NO_VALUES)->note = "Backward sweep.";
    take_parameters(&transposer, function->body->params, masks, true);
    sweep_backward(&transposer, dual->body);
    if (function_returns(function))
        PUSH(function->body->arena, function->body->yields, primal_of(&transposer, dual->body->yields.items[0]));
    FOR_EACH (i, dual->body->params) {
        if (!function_input(dual, i)->is_tangent)
            continue;
        Term sum = take_whole(&transposer.adjoints, dual->body->params.items[i], MASK_LANES);
        transposed->masks[i] = (uint8_t)sum.mask;
        PUSH(function->body->arena, function->body->yields, sum.value);
    }
    transposed->stored_bytes = transposer.stored_bytes;
    arena_destroy(scratch);
    finish_function(differ, function, "transposing");
    transposed->function = unique_function(differ, function);
}

const Transposed *transpose(Differ *differ, Linear *linear, const uint8_t *masks, bool in_loop)
{
    const Function *dual = linear->function;
    Context *context = differ->module->context;
    Key key = key_with_number(context, linear, in_loop);
    for (size_t i = function_returns(dual); function_output(dual, i); i++)
        key = key_with_number(context, key, masks[i]);
    Transposed *transposed = map_get(&differ->transposes, key);
    if (transposed)
        return transposed;
    transposed = NEW(differ->scratch, Transposed);
    transposed->masks = NEW_ARRAY(differ->scratch, uint8_t, dual->params.count);
    map_put(&differ->transposes, key, transposed);
    if (linear->backward_rule) {
        transposed->function = adapt_backward_rule(differ, linear, masks);
        bool is_from_memory = linear->source->access.is_accessor && !linear->source->access.has_passive_rules;
        memset(transposed->masks, is_from_memory ? MASK_UNUSED : MASK_BRANCH, dual->params.count);
    } else {
        transpose_body(differ, linear, masks, in_loop, transposed);
    }
    return transposed;
}
