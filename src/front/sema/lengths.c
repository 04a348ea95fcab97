/* The lengths of arrays, which may follow from specialization constants. */
#include "front/interface/kernels.h"
#include "front/lower/lower.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"
#include "ir/formula.h"

const Type *array_of(Front *front, const Type *element, Length length, uint32_t token)
{
    enum { MOST_DIMENSIONS = 32 };
    int dimensions = 1;
    for (const Type *inner = element; inner->kind == TYPE_ARRAY; inner = inner->element)
        dimensions++;
    if (element->kind == TYPE_VOID)
        fail(front, token, "an array cannot hold 'void'");
    if (dimensions > MOST_DIMENSIONS)
        unsupported(front, token, format_string(front->arena, "an array of more than %d dimensions", MOST_DIMENSIONS),
                    NULL);
    if (length.count > MAX_ARRAY_SCALARS || (size_t)length.count * type_scalar_count(element) > MAX_ARRAY_SCALARS)
        unsupported(front, token, format_string(front->arena, "an array of more than %d numbers", MAX_ARRAY_SCALARS),
                    "keep the data in a buffer");
    return length.global ? type_specialized_array(front->types, element, length.global)
                         : type_array(front->types, element, (uint32_t)length.count);
}

const Formula *formula_in_file(Front *front, const Value *value)
{
    return formula_of(front->module, value, front->host.group_sides);
}

/* After the array whose brackets open at `token`. */
static const char *length_stem(Front *front, uint32_t token)
{
    while (word_at(front, token - 1) == W_CLOSE_BRACKET)
        token = front->partner[token - 1];
    return format_string(front->arena, "%s_length", is_name(front, token - 1) ? text_at(front, token - 1) : "array");
}

static void read_length(Front *front, void *data)
{
    Length *length = data;
    uint32_t token = front->now.at;
    front->now.in_angles = false;
    const Value *value = parse_fixed_value(front);
    const Formula *formula = formula_in_file(front, value);
    if (formula && formula->kind != FORMULA_NUMBER && !type_is_bool(formula->type))
        *length = (Length){formula->usual > 1 ? formula->usual : 1,
                           constant_for(front->module, formula, length_stem(front, token - 1))};
    else if (value->kind == VALUE_CONSTANT && value->type->kind == TYPE_SCALAR)
        length->count = value->number.integer;
    else
        unsupported(front, token, "an array's length that dshade cannot work out",
                    "make it of integer literals, macros, constants and operators");
    expect(front, W_CLOSE_BRACKET, "']' after the array's length");
}

Length parse_length(Front *front)
{
    uint32_t token = front->now.at++;
    Length length = {0};
    bool given = peek(front) != W_CLOSE_BRACKET;
    if (given && front->now.may_skip_lengths)
        given = quietly(front, read_length, &length);
    else if (given && !attempt(front, read_length, &length))
        give_up(front);
    if (given && length.count < 1)
        fail(front, token + 1, "an array's length must be at least 1, not %lld", (long long)length.count);
    front->now.at = skip_token(front, token);
    return length;
}

const Type *parse_lengths(Front *front, const Type *element)
{
    uint32_t token = front->now.at;
    if (peek(front) != W_BRACKET)
        return element;
    descend(front);
    Length length = parse_length(front);
    const Type *type = array_of(front, parse_lengths(front, element), length, token);
    ascend(front);
    return type;
}
