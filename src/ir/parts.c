#include "ir/parts.h"

#include <limits.h>

#include "ir/build.h"

enum { MOST_PARTS = sizeof(Parts) * CHAR_BIT, NOWHERE = -1 };

/* A resource takes a place too. The count stops a little past the most that matters. */
static size_t count_parts(const Type *type)
{
    if (type_is_numeric(type))
        return type_scalar_count(type);
    if (type->kind == TYPE_ARRAY)
        return type->count && type->count <= MOST_PARTS && !type->length ? type->count * count_parts(type->element)
                                                                         : MOST_PARTS + 1;
    size_t count = 0;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count && count <= MOST_PARTS; i++)
        count += count_parts(type->fields[i].type);
    return count > MOST_PARTS ? MOST_PARTS + 1 : count ? count : 1;
}

bool has_few_parts(const Type *type)
{
    return count_parts(type) <= MOST_PARTS;
}

Parts parts_of(const Type *type)
{
    size_t count = count_parts(type);
    return count < MOST_PARTS ? ((Parts)1 << count) - 1 : ALL_PARTS;
}

Parts whole_fields(const Type *type, Parts parts)
{
    if (type->kind != TYPE_STRUCT || !has_few_parts(type))
        return parts ? parts_of(type) : 0;
    Parts whole = 0;
    size_t offset = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const Type *field = type->fields[i].type;
        whole |= whole_fields(field, parts >> offset & parts_of(field)) << offset;
        offset += count_parts(field);
    }
    return whole;
}

bool moves_parts(const Inst *inst)
{
    return inst->op <= OP_SET_LANES || inst->op == OP_COPY;
}

/* Where the part at `path` starts; NOWHERE if that is not known. */
static int offset_of(const Type *type, Values path)
{
    size_t offset = 0;
    if (!has_few_parts(type))
        return NOWHERE;
    FOR_EACH (i, path) {
        const Value *step = path.items[i];
        if (step->kind != VALUE_CONSTANT || (uint64_t)step->number.integer >= type->count)
            return NOWHERE;
        for (uint32_t k = 0; k < step->number.integer; k++)
            offset += count_parts(type_part(type, k));
        type = type_part(type, (uint32_t)step->number.integer);
    }
    return (int)offset;
}

/* Where the operand of a CONSTRUCT, or the part that an EXTRACT or an INSERT is about, lies in the whole. */
static int offset_in_whole(const Inst *inst, size_t operand)
{
    if (inst->op != OP_CONSTRUCT)
        return offset_of(inst->operands.items[0]->type, values_from(inst->operands, inst->op == OP_INSERT ? 2 : 1));
    if (!has_few_parts(inst->results.items[0]->type))
        return NOWHERE;
    size_t offset = 0;
    for (size_t i = 0; i < operand; i++)
        offset += count_parts(inst->operands.items[i]->type);
    return (int)offset;
}

static Parts to_whole(const Inst *inst, size_t operand, Parts parts)
{
    if (!inst->lanes.count) {
        int offset = offset_in_whole(inst, operand);
        return offset == NOWHERE ? ALL_PARTS : parts << offset;
    }
    Parts whole = 0;
    for (int i = 0; i < inst->lanes.count; i++)
        whole |= (parts >> i & 1) << inst->lanes.at[i];
    return whole;
}

static Parts from_whole(const Inst *inst, size_t operand, Parts whole)
{
    if (!inst->lanes.count) {
        int offset = offset_in_whole(inst, operand);
        return offset == NOWHERE ? ALL_PARTS : whole >> offset;
    }
    Parts parts = 0;
    for (int i = 0; i < inst->lanes.count; i++)
        parts |= (whole >> inst->lanes.at[i] & 1) << i;
    return parts;
}

static Parts moved_parts(const Inst *inst, size_t operand, Parts parts, bool to_result)
{
    switch (inst->op) {
    case OP_COPY: return parts;
    case OP_CONSTRUCT: return (to_result ? to_whole : from_whole)(inst, operand, parts);
    case OP_SWIZZLE:
    case OP_EXTRACT: return operand ? ALL_PARTS : (to_result ? from_whole : to_whole)(inst, operand, parts);
    case OP_SET_LANES:
    case OP_INSERT:
        if (operand)
            return operand > 1 ? ALL_PARTS : (to_result ? to_whole : from_whole)(inst, operand, parts);
        if (inst->op == OP_INSERT && offset_in_whole(inst, 1) == NOWHERE)
            return parts;
        return parts & ~to_whole(inst, 1, parts_of(inst->operands.items[1]->type));
    default: return ALL_PARTS;
    }
}

Parts parts_given(const Inst *inst, size_t operand, Parts parts)
{
    return parts ? moved_parts(inst, operand, parts, true) & parts_of(inst->results.items[0]->type) : 0;
}

Parts parts_taken(const Inst *inst, size_t operand, Parts parts)
{
    return parts ? moved_parts(inst, operand, parts, false) & parts_of(inst->operands.items[operand]->type) : 0;
}
