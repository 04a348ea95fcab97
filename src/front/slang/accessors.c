/* Properties and subscripts, and stored objects, which act like them. Reading one calls its getter, and writing it its
 * setter. Writing a part of one does both. */
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"

typedef enum AccessKind {
    ACCESS_MEMBER,
    ACCESS_PART,   /* the object is itself a property */
    ACCESS_STORED, /* the object is an element of a buffer */
} AccessKind;

struct Property {
    AccessKind kind;
    Operand object;
    Name name;        /* of the property; of a part, its member or NULL */
    Operands indices; /* of a subscript */
    Operand index;    /* of a part that is an element */
};

static Name accessor_name(Front *front, const char *verb, const char *name)
{
    return intern_format(front->context, "%s %s", verb, name);
}

Name accessor_at(Front *front, uint32_t at)
{
    if (word_at(front, at + 1) != W_SCOPE || !is_listed(text_at(front, at + 2), "get set"))
        return NULL;
    Name name =
        accessor_name(front, text_at(front, at + 2), word_at(front, at) == W_SUBSCRIPT ? "[]" : text_at(front, at));
    return map_get(&front->namesakes, name) ? name : NULL;
}

bool has_accessor(Front *front, const Type *type, const char *name)
{
    return file_uses_slang(front) && (find_member(front, type, accessor_name(front, "get", name)) ||
                                      find_member(front, type, accessor_name(front, "set", name)));
}

static Operand of_accessor(Front *front, Property accessor, const Type *type, bool read_only, uint32_t token)
{
    Property *kept = NEW(front->arena, Property);
    *kept = accessor;
    return (Operand){.type = type, .accessor = kept, .read_only = read_only, .token = token};
}

static Operand access(Front *front, Operand object, Name name, Operands indices, uint32_t token)
{
    Name getter = accessor_name(front, "get", name), setter = accessor_name(front, "set", name);
    bool has_getter = find_member(front, object.type, getter);
    Name chosen = has_getter ? getter : setter;
    Call call = {.path = {find_member(front, object.type, chosen), chosen, .token = token}};
    FOR_EACH (i, indices)
        PUSH(front->arena, call.arguments, indices.items[i]);
    if (!has_getter)
        PUSH(front->arena, call.arguments, (Operand){.token = token}); /* the new value, of any type */
    Candidate best = choose_overload(front, &call);
    if (best.cost == NO_CONVERSION || best.ambiguous)
        fail_overload(front, &call, best);
    const Function *function = chosen_function(front, best);
    return of_accessor(front, (Property){ACCESS_MEMBER, object, name, .indices = indices},
                       has_getter ? function->result : LAST(function->params).type,
                       !find_member(front, object.type, setter), token);
}

Operand property_of(Front *front, Operand object, Name name, uint32_t token)
{
    return access(front, object, name, (Operands){0}, token);
}

static void add_indices(Front *front, const Expr *expr, Operands *indices)
{
    if (expr->kind == EXPR_BINARY && expr->word == W_COMMA) {
        descend(front);
        add_indices(front, expr->left, indices);
        ascend(front);
        expr = expr->right;
    }
    Operand index = loaded(front, lower(front, expr));
    PUSH(front->arena, *indices, index);
}

Operand subscript_of(Front *front, Operand object, const Expr *indices)
{
    Operands operands = {0};
    add_indices(front, indices, &operands);
    return access(front, object, "[]", operands, object.token);
}

Operand stored_object(Front *front, Operand element, const Type *interface)
{
    return of_accessor(front, (Property){ACCESS_STORED, .object = element}, interface, !is_assignable(element),
                       element.token);
}

static Operand part_in(Front *front, const Property *part, Operand whole)
{
    return part->name ? member_of(front, whole, part->name, whole.token) : element_of(front, whole, part->index);
}

static Operand temporary(Front *front, Operand like)
{
    return of_place(build_variable(front->now.builder, like.type, NULL), like.type, like.token);
}

Operand part_of_property(Front *front, Operand property, Name name, const Operand *index, uint32_t token)
{
    Property part = {ACCESS_PART, property, .name = name};
    if (index)
        part.index = loaded(front, *index);
    Operand trial = part_in(front, &part, temporary(front, property));
    /* What a resource holds is not part of the value that names it. */
    if (property.type->kind == TYPE_RESOURCE)
        return part_in(front, &part, of_value(load(front, property), token));
    return of_accessor(front, part, trial.type, property.read_only || trial.read_only, token);
}

Value *call_getter(Front *front, Operand property)
{
    const Property *accessor = property.accessor;
    if (accessor->kind == ACCESS_STORED)
        return read_stored(front, accessor->object);
    if (accessor->kind == ACCESS_PART)
        return load(front, part_in(front, accessor, of_value(load(front, accessor->object), property.token)));
    Path path = {.name = accessor_name(front, "get", accessor->name), .token = property.token};
    return load(front, call_member(front, accessor->object, path, accessor->indices, false));
}

void call_setter(Front *front, Operand property, Value *value)
{
    const Property *accessor = property.accessor;
    if (property.read_only)
        fail(front, property.token, "this cannot be assigned to%s",
             accessor->kind == ACCESS_MEMBER ? ", because it has no 'set'" : "");
    if (accessor->kind == ACCESS_STORED) {
        write_stored(front, accessor->object, value);
        return;
    }
    if (accessor->kind == ACCESS_PART) {
        Operand whole = temporary(front, accessor->object);
        store(front, whole, load(front, accessor->object));
        store(front, part_in(front, accessor, whole), value);
        store(front, accessor->object, load(front, whole));
        return;
    }
    Operands arguments = {0};
    FOR_EACH (i, accessor->indices)
        PUSH(front->arena, arguments, accessor->indices.items[i]);
    PUSH(front->arena, arguments, of_value(value, property.token));
    Path path = {.name = accessor_name(front, "set", accessor->name), .token = property.token};
    call_member(front, accessor->object, path, arguments, false);
}
