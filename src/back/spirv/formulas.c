/* Specialization constants, and what is made of them. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "ir/formula.h"

Id specialized(SpirvWriter *writer, const Type *type, Number number, int64_t id)
{
    bool is_bool = type_is_bool(type);
    SpvOp op = !is_bool ? SpvOpSpecConstant : number.integer ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    Id constant = define(&writer->out, SECTION_GLOBALS, op, type_id(writer, type),
                         is_bool ? NO_WORDS : literal_words(writer, type->scalar, number));
    decorate(&writer->out, constant, WORDS(SpvDecorationSpecId, (uint32_t)id));
    return constant;
}

TypedId group_size(SpirvWriter *writer)
{
    const Shader *shader = writer->shader;
    const Type *type = vector_of(writer, SCALAR_UINT, 3);
    if (writer->group_size)
        return (TypedId){writer->group_size, type};
    Words sides = {writer->group_sides, COUNT_OF(writer->group_sides), 0};
    bool is_specialized = false;
    FOR_EACH (axis, sides) {
        Number size = {.integer = shader->group.size[axis]};
        int64_t id = shader->group.size_ids[axis];
        sides.items[axis] =
            id == UNSAID ? uint_id(writer, (uint32_t)size.integer) : specialized(writer, type->element, size, id);
        is_specialized |= id != UNSAID;
    }
    if (!is_specialized)
        return compose(writer, type, sides);
    writer->group_size =
        define(&writer->out, SECTION_GLOBALS, SpvOpSpecConstantComposite, type_id(writer, type), sides);
    decorate(&writer->out, writer->group_size, WORDS(SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
    return (TypedId){writer->group_size, type};
}

static Id formula_id(SpirvWriter *writer, const Formula *formula);

/* Such constants have no conversions between integers of one width, so a sum with 0 changes the sign. */
static Words conversion(SpirvWriter *writer, const Type *from, const Type *to, Id operand)
{
    Id nothing = number_term(writer, type_is_bool(to) ? from : to, 0).id;
    return joined(writer->arena,
                  type_is_bool(from) ? WORDS(SpvOpSelect, operand, number_term(writer, to, 1).id)
                                     : WORDS(type_is_bool(to) ? SpvOpINotEqual : SpvOpIAdd, operand),
                  WORDS(nothing));
}

static Id operation_id(SpirvWriter *writer, const Formula *formula)
{
    const Formula *const *x = formula->operands;
    Words words = {0};
    PUSH(writer->arena, words,
         formula->op == OP_SELECT ? SpvOpSelect : opcode_for(writer, formula->op, x[0]->type->scalar));
    for (size_t i = 0; i < COUNT_OF(formula->operands) && x[i]; i++)
        PUSH(writer->arena, words, formula_id(writer, x[i]));
    if (formula->op == OP_CONVERT)
        words = conversion(writer, x[0]->type, formula->type, LAST(words));
    return define_once(&writer->out, SECTION_GLOBALS, SpvOpSpecConstantOp, type_id(writer, formula->type), words);
}

static Id formula_id(SpirvWriter *writer, const Formula *formula)
{
    Number usual = {.integer = formula->usual};
    switch (formula->kind) {
    case FORMULA_NUMBER: return constant_term(writer, formula->type, usual).id;
    case FORMULA_GIVEN: return specialized(writer, formula->type, usual, formula->id);
    case FORMULA_NAME: return place_of_global(writer, formula->global).value;
    case FORMULA_GROUP: group_size(writer); return writer->group_sides[formula->id];
    default: return operation_id(writer, formula);
    }
}

Place formula_place(SpirvWriter *writer, const Global *global)
{
    Place place = {global->type, .value = formula_id(writer, global->formula)};
    if (global->formula->kind == FORMULA_GIVEN)
        give_name(&writer->out, place.value, global->name);
    return place;
}

Id length_id(SpirvWriter *writer, const Type *array)
{
    return array->length ? place_of_global(writer, array->length).value : uint_id(writer, array->count);
}
