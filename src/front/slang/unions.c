/* An interface's value is a struct: the number of its implementation, then slots that the implementations share. Each
 * scalar, array or resource of an implementation lies in the first free slot of its type, so a float is never turned
 * into bits, and the struct's ordinary Differential is the union of the implementations'. */
#include "front/lower/operands.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

enum { MOST_IMPLEMENTATIONS = 500 };

bool is_interface(const Front *front, const Type *type)
{
    const Decl *decl = type->exact_name ? map_get(&front->decl_of, type) : NULL;
    return decl && decl->form == FORM_INTERFACE;
}

static void add_implementation(Front *front, Decl *interface, const Type *type)
{
    FOR_EACH (i, interface->slang.implementations)
        if (interface->slang.implementations.items[i] == type)
            return;
    if (!is_interface(front, type) && conforms(front, type, interface))
        PUSH(front->arena, interface->slang.implementations, type);
}

static void try_instance(Front *front, void *interface)
{
    add_implementation(front, interface, parse_type_name(front));
}

typedef struct Deduced {
    Decl *interface, *generic;
    uint32_t base_at;
} Deduced;

static void try_deduced(Front *front, void *data)
{
    const Deduced *deduced = data;
    TemplateArguments arguments = deduce_base(front, deduced->generic, deduced->base_at, deduced->interface->arguments);
    add_implementation(front, deduced->interface,
                       decl_type(front, instantiate(front, deduced->generic, arguments, deduced->base_at)));
}

/* The one that follows from the interface's arguments, and those that the file spells out, in that order. */
static void add_instances(Front *front, Decl *interface, Decl *generic)
{
    TokenList bases = bases_of(front, generic);
    FOR_EACH (i, bases)
        if (interface->pattern && head_decl(front, generic->scope, bases.items[i]) == interface->pattern)
            quietly(front, try_deduced, &(Deduced){interface, generic, bases.items[i]});
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        for (uint32_t at = passage->first; at < passage->end; at++) {
            if (text_at(front, at) != generic->name || at == generic->name_at || word_at(front, at + 1) != W_LESS)
                continue;
            State saved = visit(front, generic, at);
            quietly(front, try_instance, interface);
            front->now = saved;
        }
    }
}

static void find_implementations(Front *front, Decl *interface)
{
    interface->slang.implementations = (TypeList){0};
    FOR_EACH (i, front->structs) {
        Decl *decl = front->structs.items[i];
        if (decl->form == FORM_INTERFACE || (decl->form == FORM_EXTENSION && extended_struct(front, decl)) ||
            !may_conform(front, decl, interface))
            continue;
        if (!is_pattern(decl))
            add_implementation(front, interface, decl_type(front, decl));
        else if (decl->template_at && decl->form == FORM_PLAIN)
            add_instances(front, interface, decl);
    }
    if (!interface->slang.implementations.count) {
        report_error(front->context, span_at(front, interface->name_at),
                     "'%s' has no implementation, so it can have no value", qualified_name(front, interface));
        report_note(front->context, NULL, "declare a struct that implements it, as in 'struct S : %s'",
                    interface->name);
        give_up(front);
    }
    if (interface->slang.implementations.count > MOST_IMPLEMENTATIONS)
        unsupported(front, interface->name_at,
                    format_string(front->arena, "an interface of more than %d implementations", MOST_IMPLEMENTATIONS),
                    "split it");
}

/* One implementation's way through the slots. */
typedef struct Slots {
    Front *front;
    Fields fields;
    Map next; /* by type: where to look on */
    Map next_fixed;
    Value **values;
} Slots;

static Slots slots_in(Front *front, const Type *whole)
{
    Map empty = {.arena = front->arena};
    return (Slots){
        front, {whole->fields, whole->count, 0}, empty, empty, NEW_ARRAY(front->arena, Value *, whole->count)};
}

static bool is_one_slot(const Type *type)
{
    return type->kind == TYPE_SCALAR || type->kind == TYPE_ARRAY || type->kind == TYPE_RESOURCE;
}

static bool is_fixed(const Type *whole, uint32_t index, bool fixed)
{
    return fixed || (whole->kind == TYPE_STRUCT && whole->fields[index].no_diff);
}

/* The next slot of that type, or the end. The number of the implementation is the one no_diff integer. */
static size_t claim(Slots *slots, const Type *type, bool *fixed)
{
    *fixed = *fixed && type_differential(slots->front->types, type);
    Map *next = *fixed ? &slots->next_fixed : &slots->next;
    size_t at = map_number(next, type);
    while (at < slots->fields.count &&
           (slots->fields.items[at].type != type || slots->fields.items[at].no_diff != *fixed))
        at++;
    map_put_number(next, type, at + 1);
    return at;
}

static void add_slots(Slots *slots, const Type *type, bool fixed)
{
    Front *front = slots->front;
    for (uint32_t i = 0; !is_one_slot(type) && i < type->count; i++)
        add_slots(slots, type_part(type, i), is_fixed(type, i, fixed));
    if (!is_one_slot(type) || claim(slots, type, &fixed) < slots->fields.count)
        return;
    Name name =
        intern_format(front->context, "%s_%zu", type->kind == TYPE_ARRAY ? "array" : "slot", slots->fields.count - 1);
    PUSH(front->arena, slots->fields, (Field){name, type, fixed});
}

Type *make_union(Front *front, Decl *interface)
{
    find_implementations(front, interface);
    Fields fields = {0};
    PUSH(front->arena, fields, (Field){intern(front->context, "kind"), type_scalar(front->types, SCALAR_UINT), true});
    FOR_EACH (i, interface->slang.implementations) {
        Slots slots = {front, fields, {.arena = front->arena}, {.arena = front->arena}, NULL};
        add_slots(&slots, interface->slang.implementations.items[i], false);
        fields = slots.fields;
    }
    return type_struct(front->types, qualified_name(front, interface), fields.items, (uint32_t)fields.count);
}

static TypeList implementations_of(Front *front, const Type *interface)
{
    return holder_of(front, interface)->slang.implementations;
}

const Type *associated_type(Front *front, const Decl *decl)
{
    Decl *owner = decl->scope->owner;
    if (owner->form != FORM_INTERFACE)
        fail(front, decl->name_at, "'%s' lacks '%s'", spell(front, owner->type), decl->name);
    TypeList implementations = implementations_of(front, decl_type(front, owner));
    const Type *common = NULL;
    bool agree = true;
    FOR_EACH (i, implementations) {
        Decl *member = find_member(front, implementations.items[i], decl->name);
        if (!member || !names_type(member))
            fail(front, decl->name_at, "'%s' lacks the type '%s'", spell(front, implementations.items[i]), decl->name);
        agree = agree && (!common || common == decl_type(front, member));
        common = decl_type(front, member);
    }
    if (agree)
        return common;
    for (uint32_t at = decl->name_at + 1;
         word_at(front, at) == W_COLON || word_at(front, at) == W_COMMA || word_at(front, at) == W_AMPERSAND;
         at = skip_type_name(front, at + 1)) {
        front->now.at = at + 1;
        if (head_decl(front, decl->scope, at + 1))
            return parse_type_name(front);
    }
    unsupported(front, decl->name_at,
                format_string(front->arena, "a value of '%s', whose type only the running shader knows,", decl->name),
                "give the associated type an interface of the file's as its constraint");
}

static void scatter(Slots *slots, Value *value, bool fixed)
{
    const Type *type = value->type;
    if (is_one_slot(type))
        slots->values[claim(slots, type, &fixed)] = value;
    for (uint32_t i = 0; !is_one_slot(type) && i < type->count; i++)
        scatter(slots, build_part(slots->front->now.builder, value, i), is_fixed(type, i, fixed));
}

static Value *gather(Slots *slots, Value *whole, const Type *type, bool fixed)
{
    Front *front = slots->front;
    if (is_one_slot(type))
        return build_part(front->now.builder, whole, (uint32_t)claim(slots, type, &fixed));
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = gather(slots, whole, type_part(type, i), is_fixed(type, i, fixed));
        PUSH(front->arena, parts, part);
    }
    return parts.count ? build_construct(front->now.builder, type, parts) : zero(front->module, type);
}

Value *unpack(Front *front, Value *whole, const Type *implementation)
{
    Slots slots = slots_in(front, whole->type);
    return gather(&slots, whole, implementation, false);
}

static size_t number_of(Front *front, const Type *interface, const Type *implementation, uint32_t token)
{
    TypeList all = implementations_of(front, interface);
    FOR_EACH (i, all)
        if (all.items[i] == implementation)
            return i;
    unsupported(front, token,
                format_string(front->arena, "a value of '%s' that holds '%s', which the top of the file never names,",
                              spell(front, interface), spell(front, implementation)),
                "name that type in a typealias, outside any function");
}

/* The slots that `part` does not use come from `rest`, or else are zero. */
static Value *pack(Front *front, const Type *type, Value *part, Value *rest, uint32_t token)
{
    Slots slots = slots_in(front, type);
    if (is_interface(front, type))
        slots.values[0] =
            constant(front->module, type->fields[0].type, (double)number_of(front, type, part->type, token));
    scatter(&slots, part, false);
    for (uint32_t i = 0; i < type->count; i++) {
        if (slots.values[i])
            continue;
        if (type_contains(type->fields[i].type, TYPE_RESOURCE))
            unsupported(front, token,
                        format_string(front->arena, "a value of '%s', whose implementations hold different resources,",
                                      spell(front, type)),
                        "keep an index in the struct, and the resource outside it");
        slots.values[i] = rest ? build_part(front->now.builder, rest, i) : zero(front->module, type->fields[i].type);
    }
    return build_construct(front->now.builder, type, (Values){slots.values, type->count, 0});
}

Value *repack(Front *front, Value *whole, Value *part, uint32_t token)
{
    return pack(front, whole->type, part, whole, token);
}

Value *is_case(Front *front, Value *number, size_t index)
{
    return build2(front->now.builder, OP_EQUAL, number, constant(front->module, number->type, (double)index));
}

Value *choose_case(Front *front, const Type *type, Value *number, Values cases, Value *first)
{
    Builder *builder = front->now.builder;
    Values slots = {0};
    if (first)
        PUSH(front->arena, slots, first);
    for (uint32_t slot = (uint32_t)slots.count; slot < type->count; slot++) {
        Value *chosen = NULL;
        for (size_t i = cases.count; i--;) {
            Value *value = build_part(builder, cases.items[i], slot);
            if (value != chosen)
                chosen = chosen ? build3(builder, OP_SELECT, is_case(front, number, i), value, chosen) : value;
        }
        PUSH(front->arena, slots, chosen);
    }
    return build_construct(builder, type, slots);
}

static bool upcasts(Front *front, const Type *from, const Type *to)
{
    if (is_interface(front, to))
        return conforms(front, from, holder_of(front, to));
    TypeList all = to->differential_of && is_interface(front, to->differential_of)
                       ? implementations_of(front, to->differential_of)
                       : (TypeList){0};
    FOR_EACH (i, all)
        if (type_differential(front->types, all.items[i]) == from)
            return true;
    return false;
}

bool converts_by_interface(Front *front, const Type *from, const Type *to, bool may_downcast)
{
    return upcasts(front, from, to) || (may_downcast && upcasts(front, to, from));
}

Value *convert_by_interface(Front *front, Operand from, const Type *to)
{
    if (!converts_by_interface(front, from.type, to, from.may_downcast))
        fail(front, from.token, "'%s' does not implement '%s'", spell(front, from.type), spell(front, to));
    Value *value = load(front, from);
    if (!is_interface(front, from.type) || !is_interface(front, to))
        return upcasts(front, from.type, to) ? pack(front, to, value, NULL, from.token) : unpack(front, value, to);
    TypeList all = implementations_of(front, from.type);
    Values cases = {0};
    FOR_EACH (i, all) {
        Value *one = upcasts(front, all.items[i], to)
                         ? pack(front, to, unpack(front, value, all.items[i]), NULL, from.token)
                         : zero(front->module, to);
        PUSH(front->arena, cases, one);
    }
    return choose_case(front, to, build_part(front->now.builder, value, 0), cases, NULL);
}

const Type *shared_interface(Front *front, const Type *a, const Type *b)
{
    const Decl *holder = a->exact_name ? holder_of(front, a) : NULL;
    for (size_t i = 0; holder && i < holder->slang.interfaces.count; i++)
        if (conforms(front, b, holder->slang.interfaces.items[i]))
            return decl_type(front, holder->slang.interfaces.items[i]);
    return NULL;
}
