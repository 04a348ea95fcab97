/* Copies a prepared function, and gives each active value its tangent. */
#include "diff/forward/linear.h"
#include "ir/describe.h"

typedef struct Linearizer {
    Cloner cloner;
    Differ *differ;
    Activity *activity;
    Linear *linear;
    Table tangents;
    Map calls;        /* how many there are of each callee */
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

static void bind_tangent(Linearizer *linearizer, const Value *value, Value *tangent)
{
    Module *module = linearizer->differ->module;
    if (!tangent)
        return;
    name_value(tangent, intern_format(module->context, "d_%s", describe_value(module, value)), value->named_by_user);
    table_put(&linearizer->tangents, value->serial, tangent);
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
    Inst *branch = build_inst(cloner->builder, OP_IF, cloned_all(cloner, inst->operands));
    for (int side = 0; side < 2; side++) {
        builder_enter(cloner->builder, branch->regions[side]);
        clone_region(cloner, inst->regions[side], NO_VALUES);
        builder_leave(cloner->builder);
    }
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
                                ? tangent_after(linearizer, carried.items[i], trip)
                                : add_carried(module, loop, firsts.items[i].tangent);
        params.items[i] = param;
    }
    bind_duals(linearizer, carried, params);
    body->yields.items[0] = clone_region(cloner, inst->regions[0], NO_VALUES).items[0];
    builder_leave(builder);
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

static bool has_active_result(const Activity *activity, const Inst *inst)
{
    FOR_EACH (i, inst->results)
        if (is_active(activity, inst->results.items[i]))
            return true;
    return false;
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

static void linearize_call(Linearizer *linearizer, Inst *call)
{
    Differ *differ = linearizer->differ;
    const Flow *flow = linearizer->activity->flow;
    check_stored_bits(differ, flow, call);
    call->callee->access.has_active_call |= has_active_result(linearizer->activity, call);
    if (!has_active_result(linearizer->activity, call) && !calls_rules(differ, flow, call)) {
        clone_inst(&linearizer->cloner, call);
        return;
    }
    Activity *inner = callee_activity(differ, linearizer->activity, call);
    if (!inner && !rule_for(call->callee, flow->mode)) {
        refuse_lost_gradient(differ, flow, call);
        clone_inst(&linearizer->cloner, call);
        return;
    }
    PUSH(differ->scratch, differ->calls, call);
    const Linear *callee = inner ? linearize(differ, inner) : linear_from_rule(differ, call->callee, flow->mode);
    differ->calls.count--;
    if (!inner)
        check_rule_takes(linearizer, call, callee);
    linearizer->linear->has_rule_values |= callee->has_rule_values;
    Duals inputs = duals_of(linearizer, call->operands);
    bool inlined = callee->is_adapter || would_rerun_a_loop(linearizer, call, callee);
    bind_duals(linearizer, call->results, call_linear(linearizer->cloner.builder, callee, inputs, inlined));
    FOR_EACH (i, call->results)
        name_value(cloned(&linearizer->cloner, call->results.items[i]),
                   describe_value(differ->module, call->results.items[i]), false);
}

/* The tangent of `(k * x) * x` as that of `k * (x * x)`, which has one term for `x` and not two. */
static Value *scaled_square_tangent(Linearizer *linearizer, const Inst *inst)
{
    Builder *builder = linearizer->cloner.builder;
    Value *left = inst->operands.items[0];
    const Inst *inner = inst->op == OP_MUL && !left->named_by_user ? defined_by(left, OP_MUL) : NULL;
    if (!inner || inner->operands.items[1] != inst->operands.items[1] || !is_active(linearizer->activity, left))
        return NULL;
    Dual k = dual_of(linearizer, inner->operands.items[0]), x = dual_of(linearizer, inner->operands.items[1]);
    Value *by_k = build2(builder, OP_MUL, build2(builder, OP_MUL, k.tangent, x.value), x.value);
    return build2(builder, OP_ADD, by_k, twice_product(builder, OP_MUL, x.tangent, cloned(&linearizer->cloner, left)));
}

static void linearize_operation(Linearizer *linearizer, Inst *inst)
{
    const Flow *flow = linearizer->activity->flow;
    clone_inst(&linearizer->cloner, inst);
    if (!has_active_result(linearizer->activity, inst))
        return;
    Value *result = inst->results.items[0], *tangent = scaled_square_tangent(linearizer, inst);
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
    Linearizer linearizer = {cloner_for(&builder), differ,           activity, linear, table_in(scratch),
                             {.arena = scratch},   marks_in(scratch)};
    count_calls(&linearizer, body);
    linearizer.cloner.visit = linearize_inst;
    linear->taints = NEW_ARRAY(differ->scratch, uint8_t, linear->function->body->params.count);
    FOR_EACH (i, inputs)
        linear->taints[inputs.items[i].value->index] = taint_of(flow, body->params.items[i]) & TAINT_OF_VALUE;
    bind_duals(&linearizer, body->params, inputs);
    clone_region(&linearizer.cloner, body, NO_VALUES);
    close_linear(differ, linear, flow->mode, duals_of(&linearizer, body->yields));
    if (flow->mode == MODE_FORWARD)
        linear->function = unique_function(differ, linear->function);
    return linear;
}
