/* The signatures that users see derivatives with. */
#include "ir/signature.h"

#include "base/key.h"

const Type *param_differential(Module *module, const Function *primal, size_t index, DerivativeKind kind)
{
    const Param *param = &primal->params.items[index];
    if (param->no_diff || (param->unpaired && kind_is_paired(kind)))
        return NULL;
    if (kind_is_paired(kind))
        return type_is_paired(module->types, param->type) ? type_differential(module->types, param->type) : NULL;
    bool left_out = param->not_wrt && param->direction == DIRECTION_IN;
    return left_out ? NULL : type_differential(module->types, param->type);
}

const Type *result_differential(Module *module, const Function *primal, DerivativeKind kind)
{
    if (primal->no_diff_result || (kind_is_paired(kind) && !type_is_paired(module->types, primal->result)))
        return NULL;
    return type_differential(module->types, primal->result);
}

bool kind_is_paired(DerivativeKind kind)
{
    return kind == FORWARD_PAIRS || kind == BACKWARD_PAIRS;
}

bool kind_is_backward(DerivativeKind kind)
{
    return kind == BACKWARD_PLAIN || kind == BACKWARD_PAIRS;
}

Param tangent_param(Module *module, Name primal, const Type *differential, Direction direction)
{
    Name name = intern_format(module->context, "d_%s", primal);
    return (Param){.name = name, .type = differential, .direction = direction, .is_tangent = true};
}

Direction transposed_direction(Direction direction)
{
    return direction == DIRECTION_OUT ? DIRECTION_IN : DIRECTION_INOUT;
}

static void add_params(Module *module, Function *derivative, Param param, const Type *differential)
{
    bool backward = kind_is_backward(derivative->kind), is_output = param.direction == DIRECTION_OUT;
    param.not_wrt = false;
    Direction tangent_direction = backward ? transposed_direction(param.direction) : param.direction;
    if (differential && kind_is_paired(derivative->kind) && !(backward && is_output)) {
        param.type = type_pair(module->types, param.type);
        param.direction = tangent_direction;
        PUSH(module->arena, derivative->params, param);
        return;
    }
    if (backward)
        param.direction = DIRECTION_IN;
    if (!(backward && is_output))
        PUSH(module->arena, derivative->params, param);
    if (differential)
        PUSH(module->arena, derivative->params, tangent_param(module, param.name, differential, tangent_direction));
}

Function *declare_derivative(Module *module, Function *primal, DerivativeKind kind)
{
    bool backward = kind_is_backward(kind);
    Name name = intern_format(module->context, "%s_%s", primal->stem, backward ? "bwd" : "fwd");
    Function *derivative = function_create(module, name, primal->result);
    derivative->primal = primal;
    derivative->kind = kind;
    derivative->generated = derivative->is_derived = true;
    derivative->output.has_exact_name = !kind_is_paired(kind);
    derivative->span = primal->span;
    derivative->output.site = primal->output.site;

    FOR_EACH (i, primal->params)
        add_params(module, derivative, primal->params.items[i], param_differential(module, primal, i, kind));
    for (size_t i = 0; i < primal->wrt.count && !kind_is_paired(kind); i++) {
        const Global *global = primal->wrt.items[i];
        PUSH(module->arena, derivative->params,
             tangent_param(module, global->stem, type_differential(module->types, global->type),
                           backward ? DIRECTION_INOUT : DIRECTION_IN));
    }
    const Type *differential = result_differential(module, primal, kind);
    if (differential && kind == FORWARD_PAIRS)
        derivative->result = type_pair(module->types, primal->result);
    else if (differential)
        PUSH(module->arena, derivative->params,
             tangent_param(module, "result", differential, backward ? DIRECTION_IN : DIRECTION_OUT));
    return derivative;
}

Function *module_derivative(Module *module, Function *primal, DerivativeKind kind)
{
    Key key = key_with_number(module->context, primal, kind);
    if (!map_get(&module->derivatives, key))
        map_put(&module->derivatives, key, declare_derivative(module, primal, kind));
    return map_get(&module->derivatives, key);
}
