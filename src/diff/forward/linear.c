#include "diff/forward/linear.h"

#include "ir/signature.h"
#include "opt/exits.h"

bool *paired_by(Differ *differ, const Function *source, DerivativeKind kind)
{
    bool *paired = NEW_ARRAY(differ->scratch, bool, source->params.count + 1);
    FOR_EACH (i, source->params)
        paired[i] = !source->params.items[i].global && param_differential(differ->module, source, i, kind);
    paired[source->params.count] = result_differential(differ->module, source, kind);
    return paired;
}

static void describe(Differ *differ, Linear *linear)
{
    const Function *source = linear->source;
    Text detail = {.arena = differ->scratch}, list = {.arena = differ->scratch};
    bool is_partial = false;
    FOR_EACH (i, source->params) {
        const Param *param = &source->params.items[i];
        if (linear->paired[i]) {
            text_format(&detail, "%s_%s", detail.length ? "" : "by", param->name);
            text_format(&list, "%s%s", list.length ? ", " : "", param->name);
        } else {
            is_partial |= !param->no_diff && type_differential(differ->module->types, param->type);
        }
    }
    is_partial = is_partial && list.length;
    linear->function->output.detail = is_partial ? intern(differ->module->context, text_string(&detail)) : NULL;
    linear->function->output.comment =
        format_string(differ->module->arena, "Forward derivative of %s (%s)%s%s.", source->stem,
                      source->span ? span_label(differ->scratch, source->span) : "a helper", is_partial ? ", by " : "",
                      is_partial ? list.bytes : "");
}

Linear *declare_linear(Differ *differ, Function *source, const bool *paired)
{
    Module *module = differ->module;
    Linear *linear = NEW(differ->scratch, Linear);
    Function *function = generate_function(differ, source, "_fwd");
    *linear = (Linear){function, source, paired, .linear = marks_in(differ->scratch)};
    FOR_EACH (i, source->params) {
        const Param *param = &source->params.items[i];
        PUSH(differ->module->arena, function->params,
             (Param){.name = param->name, .type = param->type, .direction = param->direction});
        if (paired[i])
            PUSH(differ->module->arena, function->params,
                 tangent_param(module, param->name, type_differential(module->types, param->type), param->direction));
    }
    if (paired[source->params.count])
        PUSH(differ->module->arena, function->params,
             tangent_param(module, "result", type_differential(module->types, source->result), DIRECTION_OUT));
    describe(differ, linear);
    return linear;
}

Value *tangent_or_zero(Module *module, Dual dual)
{
    const Type *differential = dual.tangent ? NULL : type_differential(module->types, dual.value->type);
    if (!differential)
        return dual.tangent;
    return dual.value->kind == VALUE_UNDEFINED ? undefined(module, differential) : zero(module, differential);
}

/* The inputs or the outputs of the linear function, from those of its source. */
static Values flatten(Module *module, Arena *arena, const Linear *linear, Direction direction, Duals duals)
{
    const Function *source = linear->source;
    bool has_result = direction == DIRECTION_OUT && function_returns(source);
    Values values = {0};
    size_t at = has_result;
    if (has_result)
        PUSH(arena, values, duals.items[0].value);
    FOR_EACH (i, source->params) {
        if (!(source->params.items[i].direction & direction))
            continue;
        PUSH(arena, values, duals.items[at].value);
        if (linear->paired[i])
            PUSH(arena, values, tangent_or_zero(module, duals.items[at]));
        at++;
    }
    if (has_result && linear->paired[source->params.count])
        PUSH(arena, values, tangent_or_zero(module, duals.items[0]));
    return values;
}

static Duals pair_up(Arena *arena, const Linear *linear, Direction direction, Values values)
{
    const Function *source = linear->source;
    Duals duals = {0};
    size_t at = direction == DIRECTION_OUT && function_returns(source);
    if (at)
        PUSH(arena, duals, (Dual){values.items[0], linear->paired[source->params.count] ? LAST(values) : NULL, 0});
    FOR_EACH (i, source->params) {
        if (!(source->params.items[i].direction & direction))
            continue;
        PUSH(arena, duals, (Dual){values.items[at], linear->paired[i] ? values.items[at + 1] : NULL, 0});
        at += 1 + linear->paired[i];
    }
    return duals;
}

Duals open_linear(Builder *builder, Module *module, const Linear *linear)
{
    *builder = builder_for(module, linear->function);
    return pair_up(builder_scratch(builder), linear, DIRECTION_IN, linear->function->body->params);
}

Duals call_linear(Builder *builder, const Linear *linear, Duals inputs, bool inlined)
{
    Values arguments = flatten(builder->module, builder_scratch(builder), linear, DIRECTION_IN, inputs);
    Values outputs = inlined ? inline_unnamed(builder, linear->function->body, arguments)
                             : build_call(builder, linear->function, arguments);
    return pair_up(builder_scratch(builder), linear, DIRECTION_OUT, outputs);
}

static void pass_on(Linear *linear, Values to, Values from)
{
    FOR_EACH (i, to)
        if (is_linear(linear, from.items[i]))
            set_mark(&linear->linear, to.items[i]->serial);
}

static bool mark_region(const Differ *differ, Linear *linear, const Region *region);

static bool mark_loop(const Differ *differ, Linear *linear, const Inst *loop)
{
    const Region *body = loop->regions[0];
    Values carried = values_from(body->params, 1);
    pass_on(linear, carried, values_from(loop->operands, LOOP_CARRIED));
    bool found = false;
    size_t before = 0;
    do {
        found = mark_region(differ, linear, body);
        before = linear->linear.count;
        pass_on(linear, carried, values_from(body->yields, 1));
    } while (linear->linear.count != before);
    pass_on(linear, loop->results, carried);
    return found;
}

static bool mark_inst(const Differ *differ, Linear *linear, const Inst *inst)
{
    bool found = false;
    if (inst->op == OP_LOOP) {
        found = mark_loop(differ, linear, inst);
        linear->has_loops |= found;
    } else if (inst->op == OP_IF) {
        for (int side = 0; side < 2; side++) {
            found |= mark_region(differ, linear, inst->regions[side]);
            pass_on(linear, inst->results, inst->regions[side]->yields);
        }
    } else {
        const Linear *callee = inst->op == OP_CALL ? map_get(&differ->linears, inst->callee) : NULL;
        found = callee;
        linear->has_loops |= callee && callee->has_loops;
        FOR_EACH (i, inst->operands)
            found |= is_linear(linear, inst->operands.items[i]);
        for (size_t i = 0; i < inst->results.count && found; i++) {
            const Param *param = callee ? function_output(inst->callee, i) : NULL;
            if (!callee || (param && param->is_tangent))
                set_mark(&linear->linear, inst->results.items[i]->serial);
        }
    }
    FOR_EACH (i, inst->results)
        found |= is_linear(linear, inst->results.items[i]);
    return found;
}

static bool mark_region(const Differ *differ, Linear *linear, const Region *region)
{
    bool found = false;
    FOR_INSTS (inst, region)
        if (mark_inst(differ, linear, inst)) {
            set_mark(&linear->linear, inst->serial);
            found = true;
        }
    return found;
}

void mark_linear(const Differ *differ, Linear *linear)
{
    const Region *body = linear->function->body;
    linear->linear = marks_in(differ->scratch);
    FOR_EACH (i, body->params)
        if (function_input(linear->function, i)->is_tangent)
            set_mark(&linear->linear, body->params.items[i]->serial);
    mark_region(differ, linear, body);
}

void close_linear(Differ *differ, Linear *linear, Mode mode, Duals outputs)
{
    Function *function = linear->function;
    function->body->yields = flatten(differ->module, function->body->arena, linear, DIRECTION_OUT, outputs);
    function->is_derived = mode == MODE_FORWARD;
    if (mode == MODE_BACKWARD)
        cut_chains_of_exits(differ->module, function);
    finish_function(differ, function, "linearizing");
    if (mode == MODE_FORWARD)
        return;
    map_put(&differ->linears, function, linear);
    PUSH(differ->scratch, differ->transposable, linear);
    mark_linear(differ, linear);
}
