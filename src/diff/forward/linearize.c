/* Copies a prepared function, and gives each active value its tangent. */
#include <string.h>

#include "diff/forward/linear.h"
#include "diff/forward/sharing.h"
#include "ir/describe.h"
#include "ir/helper.h"

typedef struct Linearizer {
    Cloner cloner;
    Differ *differ;
    Activity *activity;
    Linear *linear;
    Table tangents;
    Map calls;        /* how many there are of each callee */
    Map inputs;       /* going backward: each `in` parameter that has a gradient, by its name */
    Marks used_calls; /* each call whose results are computed with */
} Linearizer;

static Dual dual_of(const Linearizer *linearizer, Value *value)
{
    Dual dual = {cloned(&linearizer->cloner, value), table_get(&linearizer->tangents, value->serial),
                 taint_of(linearizer->activity->flow, value)};
    dual.tangent = tangent_or_zero(linearizer->differ->module, dual);
    return dual;
}

static Duals duals_of(const Linearizer *linearizer, Values values)
{
    Duals duals = {NEW_ARRAY(builder_scratch(linearizer->cloner.builder), Dual, values.count), values.count,
                   values.count};
    FOR_EACH (i, values)
        duals.items[i] = dual_of(linearizer, values.items[i]);
    return duals;
}

/* Going backward, a parameter's own gradient is added to, so that of a later value of it needs another name. */
static Name tangent_name(const Linearizer *linearizer, const Value *value)
{
    Module *module = linearizer->differ->module;
    const Value *input = value->name ? map_get(&linearizer->inputs, value->name) : NULL;
    Name name = describe_value(module, value);
    return intern_format(module->context, input && input != value ? "d_new_%s" : "d_%s", name);
}

static void bind_tangent(Linearizer *linearizer, const Value *value, Value *tangent)
{
    Builder *builder = linearizer->cloner.builder;
    if (!tangent)
        return;
    Name name = tangent_name(linearizer, value);
    if (value->named_by_user && value->kind == VALUE_RESULT && builder->statement && value_region(tangent))
        tangent = name_or_copy(builder, tangent, name);
    /* Where a sum or a copy passes a tangent on, the outer value's role says more than the inner one's operation. */
    if (value->name && tangent->kind == VALUE_RESULT && !tangent->named_by_user &&
        tangent->inst->statement == builder->statement)
        tangent->name = NULL;
    table_put(&linearizer->tangents, value->serial, name_value(tangent, name, value->named_by_user));
}

static void bind_duals(Linearizer *linearizer, Values values, Duals duals)
{
    FOR_EACH (i, values) {
        bind_value(&linearizer->cloner, values.items[i], duals.items[i].value);
        bind_tangent(linearizer, values.items[i], duals.items[i].tangent);
    }
}

static void linearize_if(Linearizer *linearizer, const Inst *inst)
{
    Cloner *cloner = &linearizer->cloner;
    Module *module = cloner->builder->module;
    Inst *branch = clone_if_head(cloner->builder, inst, cloned(cloner, inst->operands.items[0]));
    for (int side = 0; side < 2; side++) {
        builder_enter(cloner->builder, branch->regions[side]);
        clone_region(cloner, inst->regions[side], NO_VALUES);
        builder_leave(cloner->builder);
    }
    builder_follow(cloner->builder, inst);
    FOR_EACH (i, inst->results) {
        Value *result = inst->results.items[i];
        Dual then = dual_of(linearizer, inst->regions[0]->yields.items[i]);
        Dual otherwise = dual_of(linearizer, inst->regions[1]->yields.items[i]);
        bind_value(cloner, result, add_if_result(module, branch, then.value, otherwise.value));
        if (is_active(linearizer->activity, result))
            bind_tangent(linearizer, result, add_if_result(module, branch, then.tangent, otherwise.tangent));
    }
}

/* What each trip adds to `carried`, where that is always the same; else NULL. The tangent of such a value is a
 * formula of the trip's number, so it does not feed back. */
static Value *constant_increment(const Linearizer *linearizer, const Value *carried)
{
    const Inst *sum = defined_by(carried_next(carried), OP_ADD);
    if (linearizer->activity->flow->mode == MODE_FORWARD || !sum || sum->operands.items[0] != carried ||
        carried->region->owner->counter.step != 1 || carried->type->kind == TYPE_MATRIX)
        return NULL;
    Value *increment = sum->operands.items[1];
    return is_defined_in(increment, carried->region) ? NULL : increment;
}

static Value *tangent_after(Linearizer *linearizer, const Value *carried, Value *trips)
{
    Builder *builder = linearizer->cloner.builder;
    Types *types = builder->module->types;
    const Type *type = carried->type;
    /* A half cannot count all trips. */
    Scalar scalar = scalar_is_narrow(type->scalar) ? SCALAR_FLOAT : type->scalar;
    Value *times = build_convert(builder, type_scalar(types, scalar), trips);
    Dual increment = dual_of(linearizer, constant_increment(linearizer, carried));
    Value *gained = build_convert(builder, type_with_scalar(types, type, scalar), increment.tangent);
    /* Before the first trip, the increment is not part of the value. */
    if (increment.taint & TAINT_NOT_FINITE)
        gained = build2(builder, OP_GUARD, times, gained);
    else if (increment.taint & TAINT_PRODUCT)
        gained = build1(builder, OP_CAP, gained);
    gained = build_convert(builder, type, build2(builder, OP_MUL, times, gained));
    return build2(builder, OP_ADD, dual_of(linearizer, carried_first(carried)).tangent, gained);
}

/* It stands under the statement that adds, and has a name that the first value's tangent does not. */
static Value *tangent_in_trip(Linearizer *linearizer, const Value *carried, Value *trip)
{
    Builder *builder = linearizer->cloner.builder;
    Statement *statement = builder->statement;
    builder_follow(builder, carried_next(carried)->inst);
    Value *tangent = tangent_after(linearizer, carried, trip);
    builder->statement = statement;
    return name_value(tangent,
                      intern_format(builder->module->context, "d_current_%s", describe_value(builder->module, carried)),
                      true);
}

static void linearize_loop(Linearizer *linearizer, const Inst *inst)
{
    Cloner *cloner = &linearizer->cloner;
    Builder *builder = cloner->builder;
    Module *module = builder->module;
    Values carried = values_from(inst->regions[0]->params, 1);
    Duals firsts = duals_of(linearizer, values_from(inst->operands, LOOP_CARRIED)),
          params = duals_of(linearizer, carried);
    Inst *loop = clone_loop_head(cloner, inst);
    Region *body = loop->regions[0];
    builder_enter(builder, body);
    Value *trips =
        name_value(add_carried(module, loop, constant_int(module, 0)), intern(module->context, "trips"), false);
    set_next(trips, build2(builder, OP_ADD, trips, constant_int(module, 1)));
    Value *trip = build2(builder, OP_SUB, body->params.items[0], loop->operands.items[LOOP_START]);
    FOR_EACH (i, carried) {
        Dual param = {add_carried(module, loop, firsts.items[i].value), NULL, 0};
        if (is_active(linearizer->activity, carried.items[i]))
            param.tangent = constant_increment(linearizer, carried.items[i])
                                ? tangent_in_trip(linearizer, carried.items[i], trip)
                                : add_carried(module, loop, firsts.items[i].tangent);
        params.items[i] = param;
    }
    bind_duals(linearizer, carried, params);
    body->yields.items[0] = clone_region(cloner, inst->regions[0], NO_VALUES).items[0];
    builder_leave(builder);
    builder_follow(builder, inst);
    FOR_EACH (i, carried) {
        Dual param = params.items[i], next = dual_of(linearizer, carried_next(carried.items[i]));
        set_next(param.value, next.value);
        params.items[i].value = carried_result(param.value);
        if (param.tangent && constant_increment(linearizer, carried.items[i])) {
            params.items[i].tangent = tangent_after(linearizer, carried.items[i], carried_result(trips));
        } else if (param.tangent) {
            set_next(param.tangent, next.tangent);
            params.items[i].tangent = carried_result(param.tangent);
        }
    }
    bind_duals(linearizer, inst->results, params);
}

static void check_rule_takes(Linearizer *linearizer, const Inst *call, const Linear *rule)
{
    Differ *differ = linearizer->differ;
    FOR_EACH (i, call->operands) {
        const Param *param = function_input(call->callee, i);
        if (is_active(linearizer->activity, call->operands.items[i]) &&
            !rule->paired[param - call->callee->params.items])
            refuse(differ, call->span,
                   format_string(differ->scratch, "'%s' carries a gradient, but the rule for '%s' takes none for it",
                                 param->name, call->callee->stem),
                   param->global ? "pass the global as a parameter"
                                 : "mark its struct ': IDifferentiable', or the parameter 'no_diff'");
    }
}

static bool has_active_loop(const Linear *linear)
{
    FOR_INSTS (inst, linear->function->body)
        if (inst->op == OP_LOOP && is_linear(linear, inst))
            return true;
    return false;
}

static void count_calls(Linearizer *linearizer, const Region *body)
{
    FOR_NESTED (inst, body) {
        if (inst->op == OP_CALL)
            map_put_number(&linearizer->calls, inst->callee, map_number(&linearizer->calls, inst->callee) + 1);
        FOR_EACH (i, inst->operands)
            if (defined_by(inst->operands.items[i], OP_CALL) && inst->op != OP_CONSTRUCT)
                set_mark(&linearizer->used_calls, inst->operands.items[i]->inst->serial);
    }
}

/* A backward helper computes its values again. GPU compilers merge that with the forward sweep's call, except for a
 * loop. A callee that is called twice stays a function all the same, which keeps the output small. */
static bool would_rerun_a_loop(const Linearizer *linearizer, const Inst *call, const Linear *callee)
{
    return linearizer->activity->flow->mode == MODE_BACKWARD && callee->function->body &&
           !callee->source->rules.preference && map_number(&linearizer->calls, call->callee) == 1 &&
           is_marked(&linearizer->used_calls, call->serial) && has_active_loop(callee);
}

/* What an inlined callee returns takes the caller's name for it. Values after number `first` are the callee's. */
static void forget_result_name(Value *value, Serial first)
{
    if (value && value->serial > first && value->name &&
        (!strcmp(value->name, "result") || !strcmp(value->name, "d_result"))) {
        value->name = NULL;
        value->named_by_user = false;
    }
}

static void linearize_call(Linearizer *linearizer, Inst *call)
{
    Differ *differ = linearizer->differ;
    const Flow *flow = linearizer->activity->flow;
    check_stored_bits(differ, flow, call);
    call->callee->access.has_active_call |= has_active_result(linearizer->activity, call);
    if (!needs_derivative(differ, linearizer->activity, call)) {
        clone_inst(&linearizer->cloner, call);
        return;
    }
    Activity *inner = callee_activity(differ, linearizer->activity, call);
    if (!inner && !rule_for(call->callee, flow->mode)) {
        refuse_lost_gradient(differ, flow, call);
        clone_inst(&linearizer->cloner, call);
        return;
    }
    if (inner && !helper_of(call))
        inner = shared_activity(differ, inner);
    PUSH(differ->scratch, differ->calls, call);
    const Linear *callee = inner ? linearize(differ, inner) : linear_from_rule(differ, call->callee, flow->mode);
    differ->calls.count--;
    if (!inner)
        check_rule_takes(linearizer, call, callee);
    linearizer->linear->has_rule_values |= callee->has_rule_values;
    Duals inputs = duals_of(linearizer, call->operands);
    bool inlined = callee->is_adapter || helper_of(call) || would_rerun_a_loop(linearizer, call, callee);
    Serial first = differ->module->last_serial;
    Duals outputs = call_linear(linearizer->cloner.builder, callee, inputs, inlined);
    if (inlined && function_returns(call->callee)) {
        forget_result_name(outputs.items[0].value, first);
        forget_result_name(outputs.items[0].tangent, first);
    }
    bind_duals(linearizer, call->results, outputs);
    FOR_EACH (i, call->results)
        name_value(cloned(&linearizer->cloner, call->results.items[i]),
                   describe_value(differ->module, call->results.items[i]), false);
}

/* The tangent of `(k * x) * x` as that of `k * (x * x)`, which has one term for `x` and not two. A cube has one in all.
 */
static Value *scaled_square_tangent(Linearizer *linearizer, const Inst *inst)
{
    Builder *builder = linearizer->cloner.builder;
    Value *left = inst->operands.items[0];
    const Inst *inner = inst->op == OP_MUL && !left->named_by_user ? defined_by(left, OP_MUL) : NULL;
    if (!inner || inner->operands.items[1] != inst->operands.items[1] || !is_active(linearizer->activity, left))
        return NULL;
    Dual k = dual_of(linearizer, inner->operands.items[0]), x = dual_of(linearizer, inner->operands.items[1]);
    if (inner->operands.items[0] == inner->operands.items[1])
        return build2(builder, OP_MUL, constant(builder->module, left->type, 3),
                      build2(builder, OP_MUL, x.tangent, cloned(&linearizer->cloner, left)));
    Value *by_k = build2(builder, OP_MUL, build2(builder, OP_MUL, k.tangent, x.value), x.value);
    return build2(builder, OP_ADD, by_k, twice_product(builder, OP_MUL, x.tangent, cloned(&linearizer->cloner, left)));
}

enum { MOST_FACTORS = 4 };

/* The sum of the tangents of the factors of `product`, each over its factor; NULL if there are too many. */
static Value *relative_to_factors(Linearizer *linearizer, Value *product, int *count)
{
    Builder *builder = linearizer->cloner.builder;
    const Inst *inst = product->named_by_user || product->kind != VALUE_RESULT ? NULL : product->inst;
    if (!is_active(linearizer->activity, product))
        return zero(builder->module, type_scalar(builder->module->types, product->type->scalar));
    if (inst && inst->op == OP_SPLAT)
        return relative_to_factors(linearizer, inst->operands.items[0], count);
    if (!inst || inst->op != OP_MUL) {
        Dual factor = dual_of(linearizer, product);
        return ++*count > MOST_FACTORS ? NULL : build2(builder, OP_DIV, factor.tangent, factor.value);
    }
    Value *left = relative_to_factors(linearizer, inst->operands.items[0], count);
    Value *right = left ? relative_to_factors(linearizer, inst->operands.items[1], count) : NULL;
    return right ? build2(builder, OP_ADD, left, right) : NULL;
}

/* Going backward through `n / (a * b)`, `a` gets the result over `a`. That is shorter than by way of the product, and
 * is 0 as it is where `a` has overflowed. */
static Value *quotient_by_product_tangent(Linearizer *linearizer, const Inst *inst)
{
    Builder *builder = linearizer->cloner.builder;
    Value *result = inst->results.items[0], *divisor = LAST(inst->operands);
    if (inst->op != OP_DIV || linearizer->activity->flow->mode != MODE_BACKWARD || result->type->kind == TYPE_MATRIX ||
        (taint_of(linearizer->activity->flow, divisor) & (TAINT_OVERFLOW | TAINT_POLE)) ||
        scalar_is_narrow(result->type->scalar))
        return NULL;
    Value *product = defined_by(divisor, OP_SPLAT) ? divisor->inst->operands.items[0] : divisor;
    int count = 0;
    Value *relative = defined_by(product, OP_MUL) && !product->named_by_user
                          ? relative_to_factors(linearizer, product, &count)
                          : NULL;
    if (!relative || !count)
        return NULL;
    Value *direct = build2(builder, OP_DIV, dual_of(linearizer, inst->operands.items[0]).tangent,
                           cloned(&linearizer->cloner, divisor));
    return build2(builder, OP_SUB, direct,
                  build2(builder, OP_MUL, build1(builder, OP_CAP, relative), cloned(&linearizer->cloner, result)));
}

static void linearize_operation(Linearizer *linearizer, Inst *inst)
{
    const Flow *flow = linearizer->activity->flow;
    clone_inst(&linearizer->cloner, inst);
    if (!has_active_result(linearizer->activity, inst))
        return;
    Value *result = inst->results.items[0], *tangent = scaled_square_tangent(linearizer, inst);
    tangent = tangent ? tangent : quotient_by_product_tangent(linearizer, inst);
    Duals x = duals_of(linearizer, inst->operands);
    bool from_bits = inst->op == OP_CONVERT && !x.items[0].tangent;
    if (!tangent && !from_bits)
        tangent =
            tangent_of(linearizer->cloner.builder, flow->mode, inst, x.items, cloned(&linearizer->cloner, result));
    if (!tangent)
        refuse_lost_gradient(linearizer->differ, flow, inst);
    bind_tangent(linearizer, result, tangent);
}

static void linearize_inst(Cloner *cloner, Inst *inst)
{
    Linearizer *linearizer = (Linearizer *)cloner;
    if (inst->op == OP_IF)
        linearize_if(linearizer, inst);
    else if (inst->op == OP_LOOP)
        linearize_loop(linearizer, inst);
    else if (inst->op == OP_CALL)
        linearize_call(linearizer, inst);
    else if (inst->op != OP_NOTE)
        linearize_operation(linearizer, inst);
}

static bool *paired_by_activity(Differ *differ, const Activity *activity)
{
    const Function *source = activity->flow->function;
    bool *paired = NEW_ARRAY(differ->scratch, bool, source->params.count + 1);
    size_t input = 0, output = function_returns(source);
    paired[source->params.count] = output && activity->outputs[0];
    FOR_EACH (i, source->params) {
        if (source->params.items[i].direction & DIRECTION_IN)
            paired[i] |= is_active(activity, source->body->params.items[input++]);
        if (source->params.items[i].direction & DIRECTION_OUT)
            paired[i] |= activity->outputs[output++];
    }
    return paired;
}

Linear *linearize(Differ *differ, Activity *activity)
{
    if (activity->linear)
        return activity->linear;
    const Flow *flow = activity->flow;
    const Region *body = flow->function->body;
    Linear *linear = activity->linear = declare_linear(differ, flow->function, paired_by_activity(differ, activity));
    Builder builder;
    Duals inputs = open_linear(&builder, differ->module, linear);
    Arena *scratch = builder_scratch(&builder);
    Linearizer linearizer = {
        cloner_for(&builder), differ,           activity, linear, table_in(scratch), {.arena = scratch},
        {.arena = scratch},   marks_in(scratch)};
    count_calls(&linearizer, body);
    linearizer.cloner.visit = linearize_inst;
    linear->taints = NEW_ARRAY(differ->scratch, uint8_t, linear->function->body->params.count);
    FOR_EACH (i, inputs)
        linear->taints[inputs.items[i].value->index] = taint_of(flow, body->params.items[i]) & TAINT_OF_VALUE;
    FOR_EACH (i, inputs)
        if (flow->mode == MODE_BACKWARD && inputs.items[i].tangent &&
            function_input(flow->function, i)->direction == DIRECTION_IN)
            map_put(&linearizer.inputs, body->params.items[i]->name, body->params.items[i]);
    bind_duals(&linearizer, body->params, inputs);
    clone_region(&linearizer.cloner, body, NO_VALUES);
    close_linear(differ, linear, flow->mode, duals_of(&linearizer, body->yields));
    if (flow->mode == MODE_FORWARD)
        linear->function = unique_function(differ, linear->function);
    return linear;
}
