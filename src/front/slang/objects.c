/* How Slang makes a value: by `__init`, from its fields in order, or from their own initializers. */
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static Decl *constructor_of(Front *front, const Type *type)
{
    return type->exact_name && !is_interface(front, type) ? find_member(front, type, intern(front->context, "__init"))
                                                          : NULL;
}

static Call constructor_call(Decl *constructor, Operands arguments, uint32_t token)
{
    return (Call){.path = {constructor, constructor->name, token, .within = constructor->scope},
                  .arguments = arguments};
}

/* NULL where no constructor takes the arguments. */
static Value *call_constructor(Front *front, const Type *type, Operands arguments, uint32_t token)
{
    Decl *constructor = constructor_of(front, type);
    if (!constructor)
        return NULL;
    Call call = constructor_call(constructor, arguments, token);
    Candidate best = choose_overload(front, &call);
    /* In a constructor, the same call means the fields. */
    if (best.cost == NO_CONVERSION || chosen_function(front, best)->result != type ||
        (front->now.body->function && chosen_function(front, best) == front->now.body->function))
        return NULL;
    return call_chosen(front, &call, best, NULL, false).value;
}

static Value *field_default(Front *front, const Type *type, uint32_t index, uint32_t token)
{
    Decl *field = type->kind == TYPE_STRUCT ? find_member(front, type, type->fields[index].name) : NULL;
    if (field && field->kind == DECL_FIELD && find_initializer(front, field->name_at))
        return first_value(front, field, false);
    return implicit_value(front, type_part(type, index), token);
}

/* The first parts are given. NULL where none is, and none has a default. */
static Value *with_defaults(Front *front, const Type *type, Operands given, uint32_t token)
{
    Builder *builder = front->now.builder;
    Values parts = {NEW_ARRAY(front->arena, Value *, type->count), type->count, 0};
    bool has_any = false;
    for (uint32_t i = 0; i < type->count; i++) {
        parts.items[i] =
            i < given.count ? convert(front, given.items[i], type_part(type, i)) : field_default(front, type, i, token);
        has_any = has_any || parts.items[i];
    }
    for (uint32_t i = 0; i < type->count && has_any; i++)
        if (!parts.items[i])
            parts.items[i] = field_defaults(front, type_part(type, i), token);
    return has_any ? build_construct(builder, type, parts) : NULL;
}

Value *field_defaults(Front *front, const Type *type, uint32_t token)
{
    Value *value = type->exact_name ? with_defaults(front, type, (Operands){0}, token) : NULL;
    if (value)
        return value;
    return type_contains(type, TYPE_RESOURCE)
               ? build_load(front->now.builder, build_variable(front->now.builder, type, NULL))
               : zero(front->module, type);
}

Value *implicit_value(Front *front, const Type *type, uint32_t token)
{
    if (!type->exact_name || is_interface(front, type))
        return NULL;
    Value *value = call_constructor(front, type, (Operands){0}, token);
    return value ? value : with_defaults(front, type, (Operands){0}, token);
}

/* Whether each is one field or element, with nothing cut off. */
static bool are_parts(Front *front, const Type *type, Operands arguments)
{
    if (arguments.count > type->count ||
        (type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY && type->kind != TYPE_MATRIX))
        return false;
    FOR_EACH (i, arguments) {
        const Type *part = type_part(type, (uint32_t)i), *given = arguments.items[i].type;
        bool fits = conversion_cost(front, arguments.items[i], part) != NO_CONVERSION;
        if (!is_interface(front, part) && (!fits || type_scalar_count(given) > type_scalar_count(part)))
            return false;
    }
    return true;
}

static Value *from_parts(Front *front, const Type *type, Operands parts, uint32_t token)
{
    return parts.count ? with_defaults(front, type, parts, token) : field_defaults(front, type, token);
}

Value *construct_object(Front *front, const Type *type, Operands arguments, uint32_t token)
{
    if (!file_uses_slang(front) || type->kind != TYPE_STRUCT || type->pair_of)
        return NULL;
    if (arguments.count == 1 &&
        (is_interface(front, type) || converts_by_interface(front, arguments.items[0].type, type, true)))
        return cast(front, arguments.items[0], type);
    Value *value = call_constructor(front, type, arguments, token);
    if (value || (arguments.count == 1 && arguments.items[0].type == type))
        return value;
    Decl *constructor = constructor_of(front, type);
    if (constructor && arguments.count && constructor->scope->owner->form == FORM_PLAIN) {
        Call call = constructor_call(constructor, arguments, token);
        fail_overload(front, &call, (Candidate){.cost = NO_CONVERSION});
    }
    return are_parts(front, type, arguments) ? from_parts(front, type, arguments, token) : NULL;
}

static bool has_inner_list(const Expr *list)
{
    FOR_EACH (i, list->items)
        if (list->items.items[i]->kind == EXPR_LIST)
            return true;
    return false;
}

/* A list that HLSL takes means what it does there. Slang also takes a short one, and pads it with zeros. */
Value *lower_slang_list(Front *front, const Type *type, const Expr *list)
{
    bool is_nested = has_inner_list(list);
    if (!file_uses_slang(front))
        return NULL;
    if (type->kind == TYPE_ARRAY && !type->count && is_interface(front, type->element) && list->items.count)
        type = type_array(front->types, type->element, (uint32_t)list->items.count);
    if ((type->kind == TYPE_ARRAY && !type->count) || type->kind == TYPE_VOID ||
        (is_nested && !constructor_of(front, type) &&
         (list->items.count > type->count || type->kind == TYPE_VECTOR || type->kind == TYPE_SCALAR)))
        return NULL;
    Operands pieces = lower_all(front, list->items);
    Value *value = call_constructor(front, type, pieces, list->token);
    if (value)
        return value;
    if (is_interface(front, type) && pieces.count == 1)
        return convert(front, pieces.items[0], type);
    size_t scalars = 0;
    FOR_EACH (i, pieces)
        scalars += type_scalar_count(pieces.items[i].list && i < type->count ? type_part(type, (uint32_t)i)
                                                                             : pieces.items[i].type);
    if (scalars != type_scalar_count(type))
        note_habit(front, list->token);
    if (!pieces.count ||
        (type->kind == TYPE_MATRIX ? is_nested && are_parts(front, type, pieces)
                                   : (is_nested || scalars != type_scalar_count(type) || pieces.count == type->count) &&
                                         are_parts(front, type, pieces)))
        return from_parts(front, type, pieces, list->token);
    Operand nought = of_value(constant_int(front->module, 0), list->token);
    for (; scalars < type_scalar_count(type) && !is_nested; scalars++)
        PUSH(front->arena, pieces, nought);
    return assemble(front, type, pieces, false, list->token);
}

Operand static_member(Front *front, Decl *decl, uint32_t token)
{
    decl_type(front, decl);
    if (!is_qualified(decl, W_CONST) || !find_initializer(front, decl->name_at))
        unsupported(front, token, "a static member that is no constant, in a struct that uses Slang's features,",
                    "declare it outside the struct");
    return of_value(first_value(front, decl, front->now.wants_constant), token);
}
