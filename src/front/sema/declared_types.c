/* The type that a declaration has or defines: of a struct, an enum, a typedef or a variable. */
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

/* Those that are structs. Gives whether one is marked IDifferentiable. */
static bool parse_bases(Front *front, Decl *decl, Fields *fields)
{
    bool marked = false;
    TokenList bases = bases_of(front, decl);
    FOR_EACH (i, bases) {
        uint32_t token = front->now.at = bases.items[i];
        if (names_interface(front, decl->scope, token))
            continue;
        const Type *type = parse_type_name(front);
        Decl *base = map_get(&front->decl_of, type);
        if (!base || base->kind != DECL_STRUCT)
            fail(front, token, "expected a struct to derive from, found '%s'", spell(front, type));
        decl->base = decl->base ? decl->base : base;
        PUSH(front->arena, decl->members->imports, base->members);
        for (uint32_t j = 0; j < type->count; j++)
            PUSH(front->arena, *fields, type->fields[j]);
        marked = marked || type->marked;
    }
    return marked;
}

static Field read_field(Front *front, Decl *member, Fields before)
{
    uint32_t after = skip_attributes(front, member->name_at + 1);
    if (word_at(front, after) == W_COLON && !is_name(front, after + 1))
        unsupported(front, member->name_at, "a bit field", "use a whole integer, with shifts and masks");
    FOR_EACH (i, before)
        if (before.items[i].name == member->name)
            unsupported(front, member->name_at, "a second field of the same name", "rename one of them");
    return (Field){member->name, decl_type(front, member), is_qualified(member, W_NO_DIFF)};
}

enum { MAX_FIELDS = 4096 };

/* With those of the structs in it. */
static size_t count_fields(const Type *type)
{
    size_t count = 0;
    type = innermost(type);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count && count <= MAX_FIELDS; i++)
        count += 1 + count_fields(type->fields[i].type);
    return count;
}

void check_struct_size(Front *front, const Type *type, uint32_t token)
{
    if (count_fields(type) > MAX_FIELDS)
        unsupported(front, token,
                    format_string(front->arena, "a struct of more than %d fields, with those inside them,", MAX_FIELDS),
                    "use arrays");
    if (type_scalar_count(type) > MAX_ARRAY_SCALARS)
        unsupported(front, token, format_string(front->arena, "a struct of more than %d numbers", MAX_ARRAY_SCALARS),
                    NULL);
}

static Type *resolve_struct(Front *front, Decl *decl)
{
    Fields fields = {0};
    bool marked = parse_bases(front, decl, &fields);
    Fields inherited = fields;
    FOR_EACH (i, decl->members->decls) {
        Decl *member = decl->members->decls.items[i];
        if (member->kind != DECL_FIELD)
            continue;
        Field field = read_field(front, member, inherited);
        PUSH(front->arena, fields, field);
    }
    Type *type = type_struct(front->types, qualified_name(front, decl), fields.items, (uint32_t)fields.count);
    check_struct_size(front, type, decl->name_at);
    type->stem = *decl->name ? decl->name : intern(front->context, "Record");
    type->site = decl->site;
    type->is_block = decl->is_block;
    type->marked = marked;
    type->inherits = inherited.count;
    type->generated = !*decl->name || is_local(decl->scope);
    return type;
}

static void try_record(Front *front, void *data)
{
    Decl *decl = data;
    if (is_reference_block(front, decl)) {
        make_reference_type(front, decl);
        return;
    }
    complete_type(front, decl, decl->form == FORM_INTERFACE ? make_union(front, decl) : resolve_struct(front, decl));
}

static const Type *resolve_record(Front *front, Decl *decl)
{
    if (decl->form == FORM_EXTENSION)
        return extended_type(front, decl);
    if (decl->resolving && is_rewritten(decl))
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a value of '%s' that can hold another", decl->name),
                    "give the inner value an interface of its own, or make its type a generic's parameter");
    decl->resolving = true;
    bool done = attempt(front, try_record, decl);
    decl->resolving = false;
    if (done)
        return decl->type;
    decl->type = NULL;
    give_up(front);
}

static const Type *resolve_enum(Front *front, Decl *decl)
{
    front->now.at = decl->name_at + 1;
    Scalar scalar = take(front, W_COLON) ? parse_type_name(front)->scalar : SCALAR_INT;
    if (!*decl->name || is_local(decl->scope))
        return type_scalar(front->types, scalar);
    /* One whose text is dropped prints as its integer, by a copy of that name, so that it stays a type of its own. */
    Name name = is_rewritten(decl) ? format_string(front->arena, "%s", spell(front, type_scalar(front->types, scalar)))
                                   : qualified_name(front, decl);
    Type *type = (Type *)type_enum(front->types, name, scalar);
    type->site = decl->site;
    map_put(&front->decl_of, type, decl);
    return type;
}

static const Type *resolve_declarator(Front *front, const Decl *decl)
{
    if (decl->form == FORM_ASSOCIATED_TYPE)
        return associated_type(front, decl);
    if (linkage_of(front, decl) != NO_TOKEN && !find_initializer(front, decl->name_at))
        unsupported(front, decl->name_at, "a constant that gets its value at link time",
                    "give it a value here, such as a macro that -D defines");
    const Type *type = parse_type(front);
    front->now.may_skip_lengths = decl->kind == DECL_GLOBAL ? storage_of(front, decl) != STORAGE_PRIVATE &&
                                                                  !find_initializer(front, decl->name_at)
                                                            : decl->kind == DECL_FIELD && decl->scope->owner->is_block;
    front->now.at = decl->name_at + 1;
    return parse_lengths(front, type);
}

const Type *decl_type(Front *front, Decl *decl)
{
    if (decl->type)
        return decl->type;
    if (decl->kind == DECL_UNKNOWN)
        fail_undeclared(front, &(Path){.decl = decl, .name = decl->name, .token = front->now.at - 1}, "type");
    if (decl->kind != DECL_STRUCT)
        obey_refusals(front, decl->first, decl->end);
    State saved = visit(front, decl, decl->type_at);
    /* The visit may have typed the struct around it, and so this too. */
    decl->type = decl->type                  ? decl->type
                 : decl->kind == DECL_STRUCT ? resolve_record(front, decl)
                 : decl->kind == DECL_ENUM   ? resolve_enum(front, decl)
                                             : resolve_declarator(front, decl);
    front->now = saved;
    if (decl->kind != DECL_FIELD)
        note_reached(front, decl);
    return decl->type;
}

Value *enumerator_value(Front *front, Decl *decl)
{
    int64_t next = 0;
    for (size_t i = 0; !decl->constant; i++) {
        Decl *member = decl->scope->decls.items[i];
        if (!member->constant) {
            const Type *type = decl_type(front, decl->scope->owner);
            State saved = visit(front, member, member->name_at + 1);
            if (take(front, W_ASSIGN))
                next = parse_constant(front, "an enumerator's value")->number.integer;
            member->constant = constant_number(front->module, type, (Number){.integer = next});
            front->now = saved;
        }
        next = (int64_t)((uint64_t)member->constant->number.integer + 1);
    }
    return decl->constant;
}

bool derives_from(const Front *front, const Type *derived, const Type *base)
{
    const Decl *decl = map_get(&front->decl_of, derived);
    while (decl && decl->type != base)
        decl = decl->base;
    return decl;
}
