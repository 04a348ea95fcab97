/* Fits the user's rules, which take DifferentialPairs, to the plain signature. */
#include "diff/backward/transpose.h"
#include "diff/prepare/prepare.h"
#include "ir/fold.h"
#include "ir/signature.h"

enum { MOST_INLINING_ROUNDS = 64 };

static Dual unpack(Builder *builder, Value *value, bool paired)
{
    if (!paired)
        return (Dual){value, NULL, 0};
    Value *primal = build_part(builder, value, 0);
    return (Dual){primal, build_part(builder, value, 1), 0};
}

static Duals call_forward_rule(Builder *builder, const Linear *linear, Function *rule, Duals inputs)
{
    const Function *source = linear->source;
    Arena *arena = builder_scratch(builder);
    Values arguments = {0};
    FOR_EACH (i, inputs) {
        Dual input = inputs.items[i];
        Value *argument =
            input.tangent ? build_construct(builder, function_input(rule, i)->type, VALUES(input.value, input.tangent))
                          : input.value;
        PUSH(arena, arguments, argument);
    }
    Values results = build_call(builder, rule, arguments);
    Duals outputs = {0};
    FOR_EACH (i, results) {
        const Param *param = function_output(source, i);
        size_t index = param ? (size_t)(param - source->params.items) : source->params.count;
        Dual output = unpack(builder, results.items[i], linear->paired[index]);
        PUSH(arena, outputs, output);
    }
    return outputs;
}

typedef struct Inliner {
    Cloner cloner;
    Differ *differ;
    const Linear *linear;
    bool takes_all, inlined;
} Inliner;

static bool has_only_its_body(const Function *function)
{
    return !function->no_diff && !function->rules.forward && !function->rules.backward && !function->rules.substitute;
}

static void inline_linear_call(Cloner *cloner, Inst *inst)
{
    Inliner *inliner = (Inliner *)cloner;
    if (inst->op == OP_CALL && inst->callee->primal)
        derive(inliner->differ, inst->callee);
    if (inst->op != OP_CALL || !inst->callee->body ||
        !(is_linear(inliner->linear, inst) || (inliner->takes_all && has_only_its_body(inst->callee)))) {
        clone_inst(cloner, inst);
        return;
    }
    inliner->inlined = true;
    bind_values(cloner, inst->results,
                inline_region(cloner->builder, inst->callee->body, cloned_all(cloner, inst->operands)));
}

/* A tangent that passes through a pair or a call looks as if it reached all of the outputs, until that is inlined.
 * False if calls are left. */
static bool expose_tangents(Differ *differ, Linear *linear, bool takes_all)
{
    for (int round = 0; round < MOST_INLINING_ROUNDS; round++) {
        Inliner inliner = {{.visit = inline_linear_call}, differ, linear, takes_all, false};
        rewrite_body(differ->module, linear->function, &inliner.cloner);
        finish_function(differ, linear->function, "inlining a rule");
        mark_linear(differ, linear);
        if (!inliner.inlined)
            return true;
    }
    return false;
}

static bool writes_by_itself(const Inst *inst)
{
    const Reach *reach = inst->op == OP_CALL && !inst->callee->body ? inst->callee->unread.reach : NULL;
    if (!reach)
        return (inst->op != OP_CALL || is_external(inst)) && (inst_effects(inst) & EFFECT_WRITES);
    bool writes = reach->written.count || reach->has_other_effects;
    FOR_EACH (i, inst->operands)
        writes |= inst->operands.items[i]->type->writable;
    return writes;
}

/* The first write that a call of `function` may make. Where there is none, its effects are now summed up. */
static const Inst *find_write(Arena *arena, const Function *function)
{
    CallWalk walk = call_walk(arena, (Route){0});
    FOR_STEPS (walk, function) {
        if (walk.inst && writes_by_itself(walk.inst))
            return walk.inst;
        if (walk.step == AT_END && walk.function->body)
            summarize_effects(walk.function);
    }
    return NULL;
}

static void make_transposable(Differ *differ, Linear *linear, const Function *rule)
{
    const char *way_out =
        format_string(differ->scratch, "give '%s' a [BackwardDerivative] rule too", linear->source->stem);
    if (!expose_tangents(differ, linear, false)) {
        refuse(differ, rule->span,
               format_string(differ->scratch,
                             "the forward rule '%s' passes '.d' through calls nested past the limit of %d", rule->name,
                             MOST_INLINING_ROUNDS),
               way_out);
        return;
    }
    const Span *span = find_nonlinearity(differ->scratch, linear, rule);
    /* What looks like an offset may be the tangent of a call whose arguments have none, and so be 0. */
    if (span && expose_tangents(differ, linear, true))
        span = find_nonlinearity(differ->scratch, linear, rule);
    const Inst *write = find_write(differ->scratch, linear->function);
    linear->function->effects &= ~(unsigned)EFFECT_RULES;
    if (span || write)
        refuse(differ, write ? write->span : span,
               format_string(differ->scratch, "the forward rule '%s' %s, so it cannot serve a backward derivative",
                             rule->name, write ? "has a side effect" : "is not linear in '.d'"),
               way_out);
}

Linear *linear_from_rule(Differ *differ, Function *function, Mode mode)
{
    Key key = key_with_number(differ->module->context, function, mode);
    Linear *linear = map_get(&differ->rule_linears, key);
    if (linear)
        return linear;
    Function *rule = rule_for(function, mode);
    linear = declare_linear(differ, function, paired_by(differ, function, FORWARD_PAIRS));
    map_put(&differ->rule_linears, key, linear);
    if (rule != function->rules.forward) {
        linear->backward_rule = rule;
        linear->function->effects = EFFECT_RULES;
        linear->function->summarized = true;
        linear->function->access.is_accessor = function->access.is_accessor;
        linear->function->access.has_passive_rules = function->access.has_passive_rules;
        linear->function->access.stores_output = function->access.stores_output;
        map_put(&differ->linears, linear->function, linear);
        return linear;
    }
    Builder builder;
    Duals inputs = open_linear(&builder, differ->module, linear);
    close_linear(differ, linear, mode, call_forward_rule(&builder, linear, rule, inputs));
    linear->has_rule_values = true;
    linear->is_adapter = mode == MODE_FORWARD;
    if (mode == MODE_BACKWARD)
        make_transposable(differ, linear, rule);
    return linear;
}

/* Whether a rule's gradients are all 0; NULL where no branch can have made them so. */
static Value *gets_nothing(Builder *builder, const Linear *linear, const Function *adapter, const uint8_t *masks)
{
    if (linear->source->access.is_accessor)
        return NULL;
    const Function *dual = linear->function;
    Value *sum = zero(builder->module, type_scalar(builder->module->types, SCALAR_FLOAT)), *nothing = sum;
    size_t at = 0, output = function_returns(dual);
    FOR_EACH (i, dual->params) {
        const Param *param = &dual->params.items[i];
        if (param->is_tangent && (param->direction & DIRECTION_OUT)) {
            if (masks[output] == MASK_NONE)
                return NULL;
            sum = add_magnitude(builder, sum, adapter->body->params.items[at]);
        }
        output += (param->direction & DIRECTION_OUT) != 0;
        at += param->is_tangent || (param->direction & DIRECTION_IN);
    }
    return build2(builder, OP_EQUAL, sum, nothing);
}

/* A rule that multiplies a masked gradient by a NaN gives a NaN. Any other number that it gives, it means. */
static Value *without_masked_nan(Builder *builder, Value *is_masked, Value *gradient)
{
    if (!is_masked)
        return gradient;
    Value *is_void = build2(builder, OP_AND, is_masked, build1(builder, OP_IS_NAN, build_magnitude(builder, gradient)));
    return build3(builder, OP_SELECT, is_void, zero(builder->module, gradient->type), gradient);
}

Function *adapt_backward_rule(Differ *differ, const Linear *linear, const uint8_t *masks)
{
    Module *module = differ->module;
    Function *adapter = declare_transposed(differ, linear), *rule = linear->backward_rule;
    const Function *source = linear->source;
    Builder builder = builder_for(module, adapter);
    Arena *scratch = builder.scratch = arena_create_under(differ->scratch);
    Value **given = adapter->body->params.items;
    Values arguments = {0}, accumulators = {0}, inputs = {0};
    FOR_EACH (i, source->params) {
        const Param *param = &source->params.items[i];
        Value *value = param->direction & DIRECTION_IN ? *given++ : NULL,
              *adjoint = linear->paired[i] ? *given++ : NULL;
        Value *argument = value ? value : adjoint;
        if (value)
            PUSH(scratch, inputs, value);
        if (value && adjoint) {
            Value *none = zero(module, adjoint->type);
            bool accumulates = param->direction == DIRECTION_IN;
            argument = build_construct(&builder, type_pair(module->types, param->type),
                                       VALUES(value, accumulates ? none : adjoint));
            PUSH(scratch, accumulators, accumulates ? adjoint : none);
        }
        if (argument && !param->global)
            PUSH(scratch, arguments, argument);
    }
    if (linear->paired[source->params.count])
        PUSH(scratch, arguments, *given);
    if (function_returns(source))
        PUSH(adapter->body->arena, adapter->body->yields, build_call(&builder, linear->source, inputs).items[0]);
    Value *is_masked = gets_nothing(&builder, linear, adapter, masks);
    Values pairs = values_from(build_call(&builder, rule, arguments), function_returns(rule));
    for (size_t i = 0, taken = 0; taken < accumulators.count; i++)
        if (pairs.items[i]->type->pair_of) {
            Value *gradient = without_masked_nan(&builder, is_masked, build_part(&builder, pairs.items[i], 1));
            Value *sum = build_whole_sum(&builder, accumulators.items[taken++], gradient);
            PUSH(adapter->body->arena, adapter->body->yields, sum);
        }
    arena_destroy(scratch);
    return adapter;
}
