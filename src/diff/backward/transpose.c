/* Whole functions, and calls of them. */
#include "diff/backward/transpose.h"

#include <string.h>

#include "ir/signature.h"

/* What is made from a user's rule serves all calls, so it does not know whether its inputs are finite. */
static Mask mask_for_callee(const Transposer *transposer, const Inst *call, Mask mask)
{
    const Linear *callee = map_get(&transposer->differ->linears, call->callee);
    if (callee->taints || mask == MASK_NONE || (mask >= MASK_BRANCH && mask != MASK_ABSENT))
        return mask == MASK_ABSENT ? MASK_UNUSED : mask;
    unsigned taint = 0;
    FOR_EACH (i, call->operands)
        taint |= taint_of(transposer->flow, call->operands.items[i]);
    FOR_EACH (i, call->results)
        taint |= taint_of(transposer->flow, call->results.items[i]);
    bool is_exposed = (taint & TAINT_NOT_FINITE) || ((taint & TAINT_PRODUCT) && (mask & MASK_ABSORBED));
    return is_exposed            ? MASK_BRANCH | (mask & MASK_UNEVEN)
           : mask == MASK_ABSENT ? MASK_UNUSED
                                 : stronger_mask(mask, MASK_UNUSED);
}

/* The SWIZZLE or EXTRACT behind operand `index`, if the callee can add to that part of a variable's gradient where it
 * is; else NULL. */
static const Inst *part_passed(const Transposer *transposer, const Inst *call, size_t index)
{
    const Value *operand = call->operands.items[index];
    const Inst *read = defined_by(operand, OP_SWIZZLE) ? operand->inst : defined_by(operand, OP_EXTRACT);
    const Value *whole = read ? read->operands.items[0] : NULL;
    if (!read || !call->statement || !call->callee->body || operand->named_by_user || !whole->named_by_user ||
        !is_linear(transposer->linear, operand) || function_input(call->callee, index)->direction != DIRECTION_IN ||
        lanes_in(lane_set(read->lanes)).count != read->lanes.count ||
        (read->op == OP_EXTRACT && whole->type->kind == TYPE_VECTOR) || !is_swept_with(read, call))
        return NULL;
    FOR_EACH (i, call->operands) {
        const Value *other = call->operands.items[i];
        const Inst *rival = i < index ? defined_by(other, read->op) : NULL;
        bool is_apart = rival && read->op == OP_EXTRACT && rival->operands.items[1] != read->operands.items[1] &&
                        !value_region(rival->operands.items[1]) && !value_region(read->operands.items[1]);
        if (other == whole || (rival && rival->operands.items[0] == whole && !is_apart))
            return NULL;
    }
    return read;
}

/* What the callee adds the gradient of operand `index` to. */
static Term lend_accumulator(Transposer *transposer, const Inst *call, size_t index)
{
    Adjoints *adjoints = &transposer->adjoints;
    const Value *operand = call->operands.items[index];
    const Inst *read = part_passed(transposer, call, index);
    Value *unused =
        is_linear(transposer->linear, operand) ? NULL : map_get(&adjoints->unused, function_input(call->callee, index));
    if (!read)
        return unused ? (Term){.value = unused} : take_accumulator(adjoints, operand);
    const Value *whole = read->operands.items[0];
    Term sum = take_accumulator(adjoints, whole);
    sum.value = name_or_copy(adjoints->builder, sum.value, whole->name);
    put_accumulator(adjoints, whole, sum);
    return (Term){.value = part_of_gradient(transposer, read, sum.value)};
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
            term = take_filled(&transposer->adjoints, call->results.items[output]);
            masks[output] = (uint8_t)mask_for_callee(transposer, call, term.mask);
            term.mask = MASK_ABSENT;
        } else if (param->is_tangent) {
            term = lend_accumulator(transposer, call, input - 1);
        }
        output += (param->direction & DIRECTION_OUT) != 0;
        if (term.value)
            PUSH(arena, arguments, term.value);
        if (param->is_tangent && operand)
            PUSH(arena, *held, term);
    }
    return arguments;
}

/* The variable that the callee adds the gradient of operand `index` to. */
static void name_accumulator(Transposer *transposer, const Inst *call, size_t index, Value *sum)
{
    const Value *operand = call->operands.items[index];
    bool is_repeated = false;
    for (size_t i = 0; i < index; i++)
        is_repeated |= call->operands.items[i] == operand;
    if (is_linear(transposer->linear, operand) && !is_repeated) {
        name_value(sum, operand->name, true);
        return;
    }
    const Linear *callee = map_get(&transposer->differ->linears, call->callee);
    Name param = function_input(call->callee, index - 1)->name;
    Context *context = transposer->differ->module->context;
    name_value(sum,
               is_repeated ? intern_format(context, "d_%s_%s", callee->source->stem, param)
                           : intern_format(context, "unused_d_%s", param),
               true);
}

void transpose_call(Transposer *transposer, const Inst *call)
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
        Value *sum = outputs.items[returns + taken];
        Term held_term = held.items[taken++];
        Term added = {sum, .mask = sum->type->kind == TYPE_SCALAR ? lanewise_mask(sum->type, transposed->masks[i])
                                                                  : transposed->masks[i]};
        const Inst *read = part_passed(transposer, call, i);
        if (read) {
            put_part_of_gradient(transposer, read, take_accumulator(&transposer->adjoints, read->operands.items[0]),
                                 added);
            continue;
        }
        if (!callee->backward_rule)
            name_accumulator(transposer, call, i, sum);
        if (is_linear(transposer->linear, operand))
            put_accumulator(&transposer->adjoints, operand, summed_term(sum, held_term, added));
        else if (!callee->backward_rule && call->statement)
            map_put(&transposer->adjoints.unused, function_input(call->callee, i), sum);
    }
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
            put_accumulator(&transposer->adjoints, inside, (Term){.value = argument, .mask = MASK_ABSENT});
        else if (param->is_tangent && param->direction != DIRECTION_IN && seeding)
            seed_gradient(transposer, dual->body->yields.items[output],
                          (Term){.value = argument, .mask = masks[output]});
        output += (param->direction & DIRECTION_OUT) != 0;
    }
}

/* The values that go with the gradients that nothing masks. */
static Values unmasked_outputs(Arena *arena, const Linear *linear, const uint8_t *masks)
{
    Values yields = linear->function->body->yields, outputs = {0};
    FOR_EACH (i, yields) {
        const Param *param = function_output(linear->function, i);
        bool is_of_result = i + 1 == yields.count && linear->paired[linear->source->params.count];
        if (param && param->is_tangent && masks[i] == MASK_NONE)
            PUSH(arena, outputs, yields.items[is_of_result ? 0 : i - 1]);
    }
    return outputs;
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
                             .late = marks_in(scratch),
                             .forward = table_in(scratch),
                             .masks = table_in(scratch),
                             .scattered = marks_in(scratch),
                             .tapes = {.arena = scratch},
                             .shown = find_shown(scratch, dual->body, unmasked_outputs(scratch, linear, masks), false),
                             .stored = find_shown(scratch, dual->body, NO_VALUES, true),
                             .loop_depth = in_loop};
    transposer.adjoints = adjoints_for(&builder, &transposer.scattered);
    survey_body(&transposer);
    take_parameters(&transposer, function->body->params, masks, false);
    sweep_forward(&transposer, dual->body);
    take_parameters(&transposer, function->body->params, masks, true);
    sweep_backward(&transposer, dual->body, (Steps){0});
    if (function_returns(function))
        PUSH(function->body->arena, function->body->yields, primal_of(&transposer, dual->body->yields.items[0]));
    FOR_EACH (i, dual->body->params) {
        if (!function_input(dual, i)->is_tangent)
            continue;
        Term sum = take_filled(&transposer.adjoints, dual->body->params.items[i]);
        transposed->masks[i] = (uint8_t)sum.mask;
        PUSH(function->body->arena, function->body->yields, sum.value);
    }
    check_nothing_is_left(&transposer);
    transposed->stored_bytes = transposer.stored_bytes;
    arena_destroy(scratch);
    finish_function(differ, function, "transposing");
    transposed->function = unique_function(differ, function);
    map_put_number(&differ->transposed, transposed->function, 1);
}

const Transposed *transpose(Differ *differ, Linear *linear, const uint8_t *masks, bool in_loop)
{
    const Function *dual = linear->function;
    size_t count = function_returns(dual);
    while (function_output(dual, count))
        count++;
    in_loop = in_loop && linear->has_loops;
    for (const Transposed *form = linear->forms; form; form = form->next)
        if (form->in_loop == in_loop && !memcmp(form->given_masks, masks, count))
            return form;
    Transposed *transposed = NEW(differ->scratch, Transposed);
    *transposed = (Transposed){.masks = NEW_ARRAY(differ->scratch, uint8_t, dual->params.count),
                               .given_masks = memcpy(NEW_ARRAY(differ->scratch, uint8_t, count), masks, count),
                               .in_loop = in_loop,
                               .next = linear->forms};
    linear->forms = transposed;
    if (linear->backward_rule) {
        transposed->function = adapt_backward_rule(differ, linear, masks);
        bool is_from_memory = linear->source->access.is_accessor && !linear->source->access.has_passive_rules;
        memset(transposed->masks, (is_from_memory ? MASK_UNUSED : MASK_BRANCH) | MASK_UNEVEN, dual->params.count);
    } else {
        transpose_body(differ, with_chain_inlined(differ, linear), masks, in_loop, transposed);
    }
    return transposed;
}
