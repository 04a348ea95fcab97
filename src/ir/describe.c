#include "ir/describe.h"

#include <string.h>

#include "ir/build.h"

enum { LONGEST_DESCRIPTION = 24, SHORT_NAME = 8 };

static const char *noun(const Inst *inst)
{
    switch (inst->op) {
    case OP_ADD:
    case OP_SUM: return "sum";
    case OP_SUB: return "difference";
    case OP_MUL:
    case OP_DOT:
    case OP_MATMUL:
    case OP_OUTER: return "product";
    case OP_DIV: return "ratio";
    case OP_NEG: return "negated";
    case OP_SQRT: return "root";
    case OP_POW: return "power";
    case OP_MIN: return "smaller";
    case OP_MAX: return "larger";
    case OP_LERP: return "blend";
    case OP_NORMALIZE: return "unit";
    case OP_LENGTH:
    case OP_DISTANCE: return "norm";
    case OP_EXP:
    case OP_EXP2: return "exponential";
    case OP_SIN: return "sine";
    case OP_COS: return "cosine";
    case OP_RSQRT: return "inverse_root";
    case OP_TRANSPOSE: return "transposed";
    case OP_CONVERT: return "converted";
    case OP_CLAMP:
    case OP_SATURATE: return "clamped";
    case OP_IF:
    case OP_SELECT: return "chosen";
    case OP_EXTRACT:
    case OP_SWIZZLE: return "part";
    case OP_CONSTRUCT: return "joined";
    default: return "value";
    }
}

static Name describe_part(Module *module, const Inst *inst)
{
    const Value *whole = inst->operands.items[0], *step = LAST(inst->operands);
    if (inst->op == OP_SWIZZLE) {
        char letters[5] = {0};
        for (int i = 0; i < inst->lanes.count; i++)
            letters[i] = "xyzw"[inst->lanes.at[i]];
        return intern_format(module->context, "%s_%s", describe_value(module, whole), letters);
    }
    if (whole->type->kind == TYPE_STRUCT)
        return whole->type->fields[inst->operands.items[1]->number.integer].name;
    return intern_format(module->context, "%s_%s", describe_value(module, whole), step->name ? step->name : "cell");
}

/* The name that the user gave it, or the value that it is a part of; else NULL. */
static Name users_name(Module *module, const Value *value)
{
    if (defined_by(value, OP_SPLAT))
        return users_name(module, value->inst->operands.items[0]);
    bool is_part = defined_by(value, OP_SWIZZLE) || defined_by(value, OP_EXTRACT);
    return value->named_by_user || (is_part && value->inst->operands.items[0]->named_by_user)
               ? describe_value(module, value)
               : NULL;
}

static Name describe_result(Module *module, const Value *value)
{
    Context *context = module->context;
    const Inst *inst = value->inst;
    const Value *first = inst->operands.count ? inst->operands.items[0] : NULL;
    switch (inst->op) {
    case OP_GLOBAL: return inst->global->stem;
    case OP_CALL: {
        const Param *param = function_output(inst->callee, value->index);
        if (param)
            return param->name;
        return intern_format(context, "%s_%s", inst->callee->stem,
                             first && first->named_by_user && strlen(first->name) <= SHORT_NAME ? first->name
                                                                                                : "value");
    }
    case OP_LOAD:
    case OP_SPLAT:
    case OP_DETACH: return describe_value(module, first);
    case OP_INSERT:
    case OP_SET_LANES: return first->name;
    case OP_SWIZZLE:
    case OP_EXTRACT:
    case OP_ELEMENT: return describe_part(module, inst);
    default: break;
    }
    if (!first || inst->regions[0])
        return NULL;
    Name left = users_name(module, first), right = users_name(module, LAST(inst->operands));
    const char *function = op_info(inst->op)->function[LANGUAGE_HLSL];
    if (inst->op == OP_SUB && is_number(first, 1) && right)
        return intern_format(context, "one_minus_%s", right);
    if (!left)
        return NULL;
    if ((inst->op == OP_MUL || inst->op == OP_DOT) && first == inst->operands.items[1])
        return intern_format(context, "%s_squared", left);
    if (inst->op == OP_MUL && right)
        return intern_format(context, "%s_%s", left, right);
    return function ? intern_format(context, "%s_%s", function, left) : NULL;
}

Name describe_value(Module *module, const Value *value)
{
    if (value->name)
        return value->name;
    if (value->kind != VALUE_RESULT)
        return intern(module->context, "value");
    Name name = describe_result(module, value);
    if (name && strlen(name) <= LONGEST_DESCRIPTION)
        return name;
    return intern(module->context, type_is_bool(value->type) ? "holds" : noun(value->inst));
}

static const char *role(const Inst *inst, size_t operand)
{
    switch (inst->op) {
    case OP_SQRT:
    case OP_RSQRT: return "radicand";
    case OP_DIV: return operand ? "denominator" : "numerator";
    case OP_POW: return operand ? "exponent" : "base";
    case OP_EXP:
    case OP_EXP2: return "exponent";
    case OP_SIN:
    case OP_COS:
    case OP_TAN: return "angle";
    case OP_CLAMP:
    case OP_SATURATE: return operand ? NULL : "unclamped";
    case OP_NORMALIZE: return "unnormalized";
    case OP_LENGTH: return "offset";
    case OP_MIN:
    case OP_MAX: return "candidate";
    case OP_EXTRACT:
    case OP_ELEMENT: return operand ? "index" : NULL;
    case OP_CALL: return function_input(inst->callee, operand)->name;
    default: return NULL;
    }
}

static void offer_name(Module *module, Value *value, const char *name)
{
    bool names_itself = defined_by(value, OP_LOAD) || defined_by(value, OP_SWIZZLE) || defined_by(value, OP_EXTRACT);
    if (name && !names_itself)
        name_value(value, intern(module->context, name), false);
}

void name_by_role(Module *module, const Function *function)
{
    if (function_returns(function))
        offer_name(module, function->body->yields.items[0], "result");
    FOR_NESTED (inst, function->body)
        FOR_EACH (i, inst->operands)
            offer_name(module, inst->operands.items[i], role(inst, i));
}
