/* `__func_extension __apply(f)`: it gives a Tuple of f's value and a context, whose operator() gives the gradients.
 * A backward rule that makes the two calls stands for it. */
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/slang/slang.h"
#include "ir/signature.h"

void give_object(Front *front, Decl *apply, const Decl *method)
{
    if (apply->function || apply->pattern || !method || method->kind != DECL_FUNCTION || !takes_object(method))
        return;
    Scope *members = scope_create(front, SCOPE_MEMBERS, apply->scope);
    members->owner = enclosing_struct(home_of(method));
    PUSH(front->arena, members->imports, members->owner->members);
    map_put(&members->by_name, apply->name, apply);
    apply->scope = members;
}

/* Leaves the rule's pairs in its body's yields. */
static void lower_rule(Front *front, Function *rule, Function *apply, Function *primal, uint32_t token)
{
    Builder *builder = builder_on(front, token);
    Operands values = {0}, gradients = {0};
    Values inputs = rule->body->params;
    FOR_EACH (i, primal->params) {
        const Type *differential = param_differential(front->module, primal, i, BACKWARD_PAIRS);
        Value *value = differential ? build_part(builder, inputs.items[i], 0) : inputs.items[i];
        PUSH(front->arena, values, of_value(value, token));
        if (differential)
            PUSH(front->arena, gradients, of_place(build_variable(builder, differential, NULL), differential, token));
    }
    Value *context = build_part(builder, call_function(front, apply, values, token, false).value, 1);
    Operands arguments = {0};
    PUSH(front->arena, arguments, of_value(context, token));
    FOR_EACH (i, gradients)
        PUSH(front->arena, arguments, gradients.items[i]);
    if (inputs.count > values.count)
        PUSH(front->arena, arguments, of_value(LAST(inputs), token));
    call_operator(front, "()", arguments, token);
    for (size_t i = 0, next = 0; i < values.count; i++) {
        if (rule->params.items[i].direction != DIRECTION_INOUT)
            continue;
        Value *gradient = load(front, gradients.items[next++]);
        Value *pair = build_construct(builder, inputs.items[i]->type, VALUES(values.items[i].value, gradient));
        PUSH(front->arena, rule->body->yields, pair);
    }
}

Function *rule_for_apply(Front *front, Function *apply, Function *primal, uint32_t token)
{
    if (!is_tuple(front, apply->result) || apply->result->count != 2 || apply->result->fields[0].type != primal->result)
        fail(front, token, "expected '__apply' to give 'Tuple<%s, Context>'", spell(front, primal->result));
    FOR_EACH (i, primal->params)
        if (primal->params.items[i].direction != DIRECTION_IN)
            unsupported(front, token, "'__apply' of a function that writes to a parameter", "write a backward rule");
    Function *rule = function_create(front->module, intern_format(front->context, "%s_bwd_rule", primal->stem),
                                     type_void(front->types));
    rule->generated = true;
    rule->span = apply->span;
    rule->effects = apply->effects;
    rule->output = apply->output;
    const Function *derivative = module_derivative(front->module, primal, BACKWARD_PAIRS);
    FOR_EACH (i, derivative->params) {
        const Param *param = &derivative->params.items[i];
        PUSH(front->arena, rule->params, (Param){param->name, param->type, .direction = param->direction});
    }
    State saved = front->now;
    Builder builder = builder_for(front->module, rule);
    front->now.builder = &builder;
    front->now.body = &(Body){.function = rule};
    front->now.typing_only = false;
    lower_rule(front, rule, apply, primal, token);
    finish_source_form(front->module, rule);
    front->now = saved;
    return rule;
}
