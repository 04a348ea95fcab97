/* Questions about places and the instructions that use them. */
#include "kernel/state.h"

Value *build_handle(Builder *builder, Global *global)
{
    Value *root = build_global(builder, global);
    return global->type->kind == TYPE_RESOURCE ? build_load(builder, root) : root;
}

Value *build_place(Builder *builder, Access access)
{
    Value *place = build_handle(builder, access.global);
    FOR_EACH (i, access.path) {
        place = build_element(builder, place, access.path.items[i]);
        if (place->type->kind == TYPE_RESOURCE)
            place = build_load(builder, place);
    }
    return place;
}

void rebuild_place(Cloner *cloner, const Value *value)
{
    if (!is_place(value))
        return;
    FOR_EACH (i, value->inst->operands)
        rebuild_place(cloner, value->inst->operands.items[i]);
    clone_inst(cloner, value->inst);
}

Value *build_descriptor(Builder *builder, Access access)
{
    access.path.count = access.global->memory->rank;
    return build_place(builder, access);
}

Twin *twin_of(const Global *global)
{
    return global && global->memory ? global->memory->twin : NULL;
}

bool is_shared(const Global *global)
{
    return global && global->memory && global->memory->is_shared;
}

const Value *without_offset(const Value *index, int64_t *offset)
{
    const Inst *sum = defined_by(index, OP_ADD);
    const Value *last = index->kind == VALUE_CONSTANT ? index : sum ? sum->operands.items[1] : NULL;
    *offset = last && last->kind == VALUE_CONSTANT ? last->number.integer : 0;
    if (!last || last->kind != VALUE_CONSTANT)
        return index;
    return sum ? sum->operands.items[0] : NULL;
}

bool may_overlap(Values a, Values b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        int64_t left = 0, right = 0;
        if (without_offset(a.items[i], &left) == without_offset(b.items[i], &right) && left != right)
            return false;
    }
    return true;
}

bool is_barrier(const Inst *inst)
{
    return built_in_rule(inst) == RULE_BARRIER;
}

bool is_wave_barrier(const Inst *inst)
{
    return built_in_rule(inst) == RULE_WAVE_BARRIER;
}

bool has_inside(const Inst *inst, bool (*test)(const Inst *))
{
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        FOR_NESTED (inner, inst->regions[i])
            if (test(inner))
                return true;
    return test(inst);
}

bool is_harmless(const Inst *inst)
{
    return inst->op == OP_CONVERT ||
           (op_info(inst->op)->shape != SHAPE_OWN && inst->op != OP_DIV && inst->op != OP_REM);
}
