#include "ir/validate.h"

#include <stdio.h>
#include <stdlib.h>

#include "ir/build.h"
#include "ir/dump.h"

static bool same_types(Values a, Values b)
{
    FOR_EACH (i, a)
        if (i >= b.count || !types_agree(a.items[i]->type, b.items[i]->type))
            return false;
    return a.count == b.count;
}

static bool fits_signature(const Function *function, Values inputs, Values outputs)
{
    size_t input = 0, output = function_returns(function);
    if (output && (!outputs.count || !types_agree(outputs.items[0]->type, function->result)))
        return false;
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        if ((param->direction & DIRECTION_IN) &&
            (input == inputs.count || !types_agree(inputs.items[input++]->type, param->type)))
            return false;
        if ((param->direction & DIRECTION_OUT) &&
            (output == outputs.count || !types_agree(outputs.items[output++]->type, param->type)))
            return false;
    }
    return input == inputs.count && output == outputs.count;
}

static const Type *type_at(const Type *type, Values path)
{
    for (size_t i = 0; i < path.count && type; i++)
        type = type_part(type, type->kind == TYPE_STRUCT ? (uint32_t)path.items[i]->number.integer : 0);
    return type;
}

static bool fits_parts(const Type *type, Values parts)
{
    uint32_t count = 0;
    FOR_EACH (i, parts) {
        const Type *part = parts.items[i]->type;
        if (type->kind == TYPE_VECTOR ? part->scalar != type->scalar
                                      : i >= type->count || !types_agree(part, type_part(type, count)))
            return false;
        count += type->kind == TYPE_VECTOR ? part->count : 1;
    }
    return count == type->count;
}

static bool is_well_typed(const Inst *inst)
{
    Values x = inst->operands, results = inst->results;
    const Region *first = inst->regions[0];
    const OpInfo *info = op_info(inst->op);
    if (info->arity >= 0 && x.count != (size_t)info->arity)
        return false;
    switch (inst->op) {
    case OP_IF:
        return type_is_bool(x.items[0]->type) && same_types(results, first->yields) &&
               same_types(results, inst->regions[1]->yields);
    case OP_LOOP:
        return x.items[LOOP_START]->type == x.items[LOOP_END]->type && type_is_bool(first->yields.items[0]->type) &&
               same_types(results, values_from(x, LOOP_CARRIED)) &&
               same_types(results, values_from(first->params, 1)) && same_types(results, values_from(first->yields, 1));
    case OP_CALL: return fits_signature(inst->callee, x, results);
    case OP_CONSTRUCT: return fits_parts(results.items[0]->type, x);
    case OP_EXTRACT: return type_at(x.items[0]->type, values_from(x, 1)) == results.items[0]->type;
    case OP_INSERT: return types_agree(type_at(x.items[0]->type, values_from(x, 2)), x.items[1]->type);
    case OP_SELECT: return type_is_bool(x.items[0]->type) && types_agree(x.items[1]->type, x.items[2]->type);
    case OP_REFRACT: return x.items[0]->type == x.items[1]->type;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return x.items[0]->type->count == x.items[1]->type->count;
    default:
        for (size_t i = 1; i < x.count && info->shape != SHAPE_OWN; i++)
            if (x.items[i]->type != x.items[0]->type)
                return false;
        return inst->op < OP_VARIABLE || inst->op > OP_CONTINUE;
    }
}

static bool all_visible(const Table *visible, Values values)
{
    FOR_EACH (i, values)
        if (!values.items[i] || (value_region(values.items[i]) && !table_number(visible, values.items[i]->serial)))
            return false;
    return true;
}

static void set_visible(Table *visible, Values values, bool is_visible)
{
    FOR_EACH (i, values)
        table_put_number(visible, values.items[i]->serial, is_visible);
}

static const char *region_fault(Arena *arena, Table *visible, const Region *region)
{
    set_visible(visible, region->params, true);
    FOR_INSTS (inst, region) {
        if (!all_visible(visible, inst->operands))
            return format_string(arena, "an operand of %s is not in scope", op_info(inst->op)->name);
        for (int i = 0; i < 2 && inst->regions[i]; i++) {
            const char *fault = region_fault(arena, visible, inst->regions[i]);
            if (fault)
                return fault;
        }
        if (inst->parent != region || !is_well_typed(inst))
            return format_string(arena, "%s is ill formed", op_info(inst->op)->name);
        set_visible(visible, inst->results, true);
    }
    if (!all_visible(visible, region->yields))
        return "a yield is not in scope";
    set_visible(visible, region->params, false);
    FOR_INSTS (inst, region)
        set_visible(visible, inst->results, false);
    return NULL;
}

const char *find_fault(Module *module, const Function *function)
{
    Arena *scratch = arena_create_under(module->arena);
    Table visible = table_in(scratch);
    const char *fault = region_fault(module->arena, &visible, function->body);
    arena_destroy(scratch);
    if (!fault && !fits_signature(function, function->body->params, function->body->yields))
        return "the body does not fit the signature";
    return fault;
}

void validate(Module *module, const Function *function, const char *pass)
{
#ifdef DSHADE_DEBUG
    const bool enabled = true;
#else
    const bool enabled = false;
#endif
    const char *fault = enabled ? find_fault(module, function) : NULL;
    if (fault) {
        fprintf(stderr, "dshade: internal error after %s: %s\n%s", pass, fault, dump_function(module->arena, function));
        abort();
    }
}
