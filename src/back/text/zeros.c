/* An array of zeros has no literal. Each use gets its own, since it is then changed in place. */
#include "back/text/emitter.h"
#include "ir/build.h"
#include "ir/formula.h"

enum { LONGEST_LISTED_ZEROS = 4 };

static Value *build_zeros(const Emitter *emitter, Builder *builder, const Type *type)
{
    Module *module = builder->module;
    /* A null reference needs an extension, so it is a variable that nothing writes. */
    if (type->is_reference)
        return add_if_result(module, build_inst(builder, OP_IF, VALUES(constant_bool(module, true))),
                             undefined(module, type), undefined(module, type));
    if (type->kind != TYPE_ARRAY && (emitter->is_hlsl || undefined(module, type)->kind != VALUE_UNDEFINED))
        return zero(module, type);
    if (type->kind == TYPE_STRUCT ||
        (type->count <= LONGEST_LISTED_ZEROS * (type->element->kind == TYPE_SCALAR ? 2 : 1) && !type->length)) {
        Values parts = {0};
        for (uint32_t i = 0; i < type->count; i++) {
            Value *part = build_zeros(emitter, builder, type_part(type, i));
            PUSH(module->arena, parts, part);
        }
        return add_result(module, build_inst(builder, OP_CONSTRUCT, parts), type);
    }
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, build_length(builder, type));
    Value *cells = add_carried(module, loop, undefined(module, type));
    builder_enter(builder, loop->regions[0]);
    Value *cell = build_zeros(emitter, builder, type->element);
    set_next(cells, build_insert(builder, cells, VALUES(loop->regions[0]->params.items[0]), cell));
    builder_leave(builder);
    return carried_result(cells);
}

/* Whether the operand is only copied into a variable, which can be left out where it is undefined. */
static bool is_copied(const Inst *inst, size_t operand)
{
    if (inst->op == OP_CALL)
        return function_input(inst->callee, operand)->direction == DIRECTION_INOUT;
    return inst->op == OP_LOOP || (inst->op == OP_INSERT && operand == 0);
}

static void fill(const Emitter *emitter, Region *region, Inst *before, Value **operand, bool may_be_undefined)
{
    Builder builder = builder_at(emitter->module, region, before);
    if (is_all_zeros(*operand) || ((*operand)->kind == VALUE_UNDEFINED && !may_be_undefined))
        *operand = build_zeros(emitter, &builder, (*operand)->type);
}

void fill_arrays(const Emitter *emitter, const Function *function, Region *region)
{
    FOR_INSTS (inst, region) {
        FOR_EACH (i, inst->operands)
            fill(emitter, region, inst, &inst->operands.items[i], is_copied(inst, i));
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            fill_arrays(emitter, function, inst->regions[i]);
    }
    FOR_EACH (i, region->yields)
        fill(emitter, region, NULL, &region->yields.items[i], region->owner || function_output(function, i));
}
