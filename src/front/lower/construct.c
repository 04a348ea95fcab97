/* Constructors and initializer lists. */
#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/slang/slang.h"

enum { MOST_ASSEMBLED_SCALARS = 1 << 20 };

typedef struct Filling {
    Front *front;
    Operands pieces; /* the next is last */
    const Type *whole;
    uint32_t token;
} Filling;

static void require_fixed_length(Front *front, const Type *type, uint32_t token)
{
    if (type->length)
        unsupported(front, token, "a list of the elements of an array whose length the host sets",
                    "assign them in a loop");
}

static void split_next(Filling *assembly)
{
    Front *front = assembly->front;
    Operand piece = assembly->pieces.items[--assembly->pieces.count];
    require_fixed_length(front, piece.type, piece.token);
    if (piece.type->kind == TYPE_SCALAR || !piece.type->count)
        fail(front, piece.token, "'%s' cannot be part of '%s'", spell(front, piece.type),
             spell(front, assembly->whole));
    Value *value = load(front, piece);
    for (uint32_t i = piece.type->count; i--;)
        PUSH(front->arena, assembly->pieces, of_value(build_part(front->now.builder, value, i), piece.token));
}

static const Type *next_type(Filling *assembly)
{
    if (!assembly->pieces.count)
        fail(assembly->front, assembly->token, "too few values for '%s'", spell(assembly->front, assembly->whole));
    return LAST(assembly->pieces).type;
}

static Value *take_vector(Filling *assembly, const Type *type)
{
    Front *front = assembly->front;
    Value *parts[4] = {0};
    size_t count = 0;
    for (uint32_t lanes = type->count; lanes;) {
        const Type *next = next_type(assembly);
        if ((next->kind != TYPE_SCALAR && next->kind != TYPE_VECTOR) || next->count > lanes) {
            split_next(assembly);
            continue;
        }
        parts[count++] = convert_scalar(front, assembly->pieces.items[--assembly->pieces.count], type->scalar);
        lanes -= next->count;
    }
    return count == 1 ? build_convert(front->now.builder, type, parts[0])
                      : build_construct(front->now.builder, type, (Values){parts, count, 0});
}

static Value *take_value(Filling *assembly, const Type *type)
{
    Front *front = assembly->front;
    if (is_interface(front, type)) {
        next_type(assembly);
        return convert(front, assembly->pieces.items[--assembly->pieces.count], type);
    }
    if (type->kind == TYPE_STRUCT && !type->count &&
        (!assembly->pieces.count || !types_agree(next_type(assembly), type)))
        return zero(front->module, type);
    while (!types_agree(next_type(assembly), type) &&
           (type->kind == TYPE_RESOURCE || type_scalar_count(next_type(assembly)) > type_scalar_count(type)) &&
           next_type(assembly)->kind != TYPE_SCALAR)
        split_next(assembly);
    if (types_agree(next_type(assembly), type) || type->kind == TYPE_RESOURCE || type->kind == TYPE_VOID)
        return convert(front, assembly->pieces.items[--assembly->pieces.count], type);
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR)
        return take_vector(assembly, type);
    require_fixed_length(front, type, assembly->token);
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = take_value(assembly, type_part(type, i));
        PUSH(front->arena, parts, part);
    }
    return build_construct(front->now.builder, type, parts);
}

static void require_size(Front *front, const Type *type, size_t scalars, uint32_t token)
{
    if (type->kind == TYPE_ARRAY && (!type->count || (type->element->kind == TYPE_ARRAY && !type->element->count)))
        unsupported(front, token, "an array whose length does not follow from its values", "give the array a length");
    if (scalars > MOST_ASSEMBLED_SCALARS)
        unsupported(front, token, format_string(front->arena, "a list of more than %d numbers", MOST_ASSEMBLED_SCALARS),
                    "keep the data in a buffer");
}

Value *assemble(Front *front, const Type *type, Operands pieces, bool may_drop, uint32_t token)
{
    Filling assembly = {front, {0}, type, token};
    size_t scalars = 0;
    for (size_t i = pieces.count; i--;) {
        PUSH(front->arena, assembly.pieces, pieces.items[i]);
        scalars += type_scalar_count(pieces.items[i].type);
    }
    if (type->kind == TYPE_ARRAY && !type->count && type_scalar_count(type->element))
        type = type_array(front->types, type->element, (uint32_t)(scalars / type_scalar_count(type->element)));
    require_size(front, type, scalars, token);
    Value *value = take_value(&assembly, type);
    if (assembly.pieces.count && !may_drop)
        fail(front, LAST(assembly.pieces).token, "too many values for '%s'", spell(front, type));
    return value;
}

Value *fill(Front *front, const Type *type, Operand scalar)
{
    if (type_is_numeric(type))
        return convert(front, scalar, type);
    if (type->kind == TYPE_VOID || type_contains(type, TYPE_RESOURCE))
        unsupported(front, scalar.token,
                    format_string(front->arena, "a cast from a number to '%s'", spell(front, type)),
                    "set the fields one by one");
    scalar = loaded(front, scalar);
    bool is_zero = is_all_zeros(load(front, scalar));
    require_size(front, type, is_zero ? 0 : type_scalar_count(type), scalar.token);
    if (is_zero)
        return zero(front->module, type);
    require_fixed_length(front, type, scalar.token);
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = i && type->kind == TYPE_ARRAY ? parts.items[0] : fill(front, type_part(type, i), scalar);
        PUSH(front->arena, parts, part);
    }
    return build_construct(front->now.builder, type, parts);
}

/* GLSL's matrix of one scalar or of another matrix: what those do not give comes from the diagonal. */
static Value *diagonal_matrix(Front *front, const Type *type, Operand from)
{
    Builder *builder = front->now.builder;
    const Type *scalar = type_scalar(front->types, type->scalar);
    Value *given = convert_scalar(front, from, type->scalar), *rows[4] = {0}, *cells[4] = {0};
    bool is_matrix = from.type->kind == TYPE_MATRIX;
    for (uint32_t i = 0; i < type->count; i++) {
        for (uint32_t j = 0; j < type->element->count; j++)
            if (is_matrix && i < from.type->count && j < from.type->element->count)
                cells[j] = build_part(builder, build_part(builder, given, i), j);
            else
                cells[j] = i == j && !is_matrix ? given : constant(front->module, scalar, i == j);
        rows[i] = build_construct(builder, type->element, (Values){cells, type->element->count, 0});
    }
    return build_construct(builder, type, (Values){rows, type->count, 0});
}

Operand construct(Front *front, const Type *type, Operands arguments, uint32_t token)
{
    Builder *builder = builder_on(front, token);
    const Type *only = arguments.count == 1 ? arguments.items[0].type : NULL;
    Value *value = construct_object(front, type, arguments, token);
    if (only && type_scalar_count(only) != type_scalar_count(type))
        note_habit(front, token);
    if (value)
        return of_value(value, token);
    if (only && only != type && (type->is_reference || (only->is_reference && type_is_numeric(type))))
        value = convert_address(front, arguments.items[0], type, token);
    else if (type->pair_of && only != type && arguments.count)
        value = make_pair(front, type, arguments, token);
    else if (!arguments.count && front->hlsl && type->kind != TYPE_VOID)
        value = zero(front->module, type);
    else if (only && front->hlsl && type_is_numeric(type))
        value = cast(front, arguments.items[0], type);
    else if (only && type->kind == TYPE_MATRIX && (only->kind == TYPE_SCALAR || only->kind == TYPE_MATRIX))
        value = diagonal_matrix(front, type, arguments.items[0]);
    else if (only && type->kind == TYPE_VECTOR && only->kind == TYPE_SCALAR)
        value = build_splat(builder, type, convert_scalar(front, arguments.items[0], type->scalar));
    else
        value = assemble(front, type, arguments, !front->hlsl && type_is_numeric(type), token);
    return of_value(value, token);
}

static void flatten_list(Front *front, const Expr *list, Exprs *items)
{
    FOR_EACH (i, list->items)
        if (list->items.items[i]->kind == EXPR_LIST)
            flatten_list(front, list->items.items[i], items);
        else
            PUSH(front->arena, *items, list->items.items[i]);
}

Value *lower_initializer(Front *front, const Type *type, const Expr *initializer)
{
    if (!type || initializer->kind != EXPR_LIST) {
        Operand operand = lower(front, initializer);
        bool is_open = !type || (type->kind == TYPE_ARRAY && !type->count && operand.type->kind == TYPE_ARRAY);
        return convert(front, operand, is_open ? operand.type : type);
    }
    Value *value = lower_slang_list(front, type, initializer);
    if (value)
        return value;
    Exprs items = {0};
    flatten_list(front, initializer, &items);
    if (!items.count && type->count)
        return zero(front->module, type);
    Operands pieces = lower_all(front, items);
    builder_on(front, initializer->token);
    return assemble(front, type, pieces, false, initializer->token);
}
