/* A type's members. Beside its own, it has those of each extension that fits it, and a view of each of its interfaces:
 * the interface's text, read again with `This` as that type. All these scopes import one another. */
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

Decl *head_decl(Front *front, const Scope *scope, uint32_t at)
{
    for (int aliases = 0; aliases < MAX_DEPTH; aliases++) {
        Decl *decl = NULL;
        for (; scope && !decl; scope = scope->parent)
            decl = lookup_in(front, scope, text_at(front, at), NO_TOKEN);
        while (at = skip_angles(front, at + 1),
               decl && decl->members && (word_at(front, at) == W_SCOPE || word_at(front, at) == W_DOT))
            decl = lookup_in(front, decl->members, text_at(front, ++at), NO_TOKEN);
        if (!decl || decl->kind != DECL_TYPEDEF || !decl->type_at || decl->form == FORM_ASSOCIATED_TYPE)
            return decl && decl->members ? decl : NULL;
        scope = decl->scope;
        at = decl->type_at + (word_at(front, decl->type_at) == W_STRUCT);
    }
    return NULL;
}

TokenList bases_of(const Front *front, const Decl *decl)
{
    TokenList bases = {0};
    uint32_t at =
        decl->form == FORM_EXTENSION ? skip_type(front, decl->type_at) : skip_angles(front, decl->name_at + 1);
    if (word_at(front, at) != W_COLON)
        return bases;
    do {
        at = skip_qualifiers(front, at + 1, NULL);
        PUSH(front->arena, bases, at);
        at = skip_type_name(front, at);
    } while (word_at(front, at) == W_COMMA || word_at(front, at) == W_AMPERSAND);
    return bases;
}

static bool extends_any_type(const Front *front, const Decl *extension)
{
    return has_template_parameter(front, extension, text_at(front, extension->type_at));
}

Decl *extended_struct(Front *front, const Decl *extension)
{
    Decl *decl = extends_any_type(front, extension) ? NULL : head_decl(front, extension->scope, extension->type_at);
    return decl && decl->kind == DECL_STRUCT ? decl : NULL;
}

static const Type *parse_target(Front *front, const Decl *extension)
{
    State saved = visit(front, extension, extension->type_at);
    const Type *type = parse_type(front);
    front->now = saved;
    return type;
}

const Type *extended_type(Front *front, Decl *extension)
{
    const Type *type = parse_target(front, extension);
    holder_of(front, type);
    if (!extension->type)
        unsupported(front, extension->type_at, format_string(front->arena, "an extension of '%s'", spell(front, type)),
                    "write functions that take it");
    return type;
}

static void join(Front *front, Decl *holder, Decl *part)
{
    part->type = holder->type;
    PUSH(front->arena, holder->members->imports, part->members);
    PUSH(front->arena, part->members->imports, holder->members);
}

/* In a struct, only the methods that have a body count: the rest is what the struct must declare. */
static Decl *view_of(Front *front, const Decl *holder, const Decl *interface)
{
    Decl *view = NEW(front->arena, Decl);
    *view = *interface;
    view->form = holder->form == FORM_INTERFACE ? FORM_INTERFACE : FORM_EXTENSION;
    skim_instance(front, view);
    if (view->form == FORM_INTERFACE)
        return view;
    Scope *members = view->members;
    members->by_name = (Map){.arena = front->arena};
    FOR_EACH (i, members->decls) {
        Decl *decl = members->decls.items[i];
        bool is_alias = decl->kind == DECL_TYPEDEF && decl->form != FORM_ASSOCIATED_TYPE;
        decl->older = map_get(&members->by_name, decl->name);
        if (decl->body_at || is_alias)
            map_put(&members->by_name, decl->name, decl);
    }
    return view;
}

static void add_interfaces(Front *front, Decl *holder, const Decl *source);

static void add_interface(Front *front, Decl *holder, Decl *interface)
{
    FOR_EACH (i, holder->slang.interfaces)
        if (holder->slang.interfaces.items[i] == interface)
            return;
    PUSH(front->arena, holder->slang.interfaces, interface);
    add_interfaces(front, holder, interface);
}

/* Those that `source` lists. */
static void add_interfaces(Front *front, Decl *holder, const Decl *source)
{
    TokenList bases = bases_of(front, source);
    FOR_EACH (i, bases) {
        if (source->form == FORM_PLAIN && !names_interface(front, source->scope, bases.items[i]))
            continue;
        State saved = visit(front, source, bases.items[i]);
        bool differentiable = false;
        Decl *interface = parse_interface(front, &differentiable);
        if (differentiable && holder->type->kind == TYPE_STRUCT)
            ((Type *)holder->type)->marked = true;
        if (interface)
            add_interface(front, holder, interface);
        front->now = saved;
    }
}

typedef struct Fitting {
    Decl *holder, *extension;
} Fitting;

static void fit_extension(Front *front, void *data)
{
    Fitting *fitting = data;
    Decl *extension = fitting->extension;
    const Type *type = fitting->holder->type;
    if (extension->template_at)
        extension = instantiate(front, extension, deduce_target(front, extension, type), extension->name_at);
    if (parse_target(front, extension) != type)
        give_up(front);
    fitting->extension = extension;
}

static void add_extensions(Front *front, Decl *holder, bool of_any_type)
{
    const Decl *own = !holder->body_at ? NULL : holder->pattern ? holder->pattern : holder;
    FOR_EACH (i, front->slang.extensions) {
        Fitting fitting = {holder, front->slang.extensions.items[i]};
        if (extends_any_type(front, fitting.extension) != of_any_type ||
            (!of_any_type && extended_struct(front, fitting.extension) != own) ||
            !quietly(front, fit_extension, &fitting))
            continue;
        join(front, holder, fitting.extension);
        add_interfaces(front, holder, fitting.extension);
    }
}

static void gather_members(Front *front, Decl *holder)
{
    add_extensions(front, holder, false);
    add_extensions(front, holder, true);
    FOR_EACH (i, holder->slang.interfaces) {
        Decl *interface = holder->slang.interfaces.items[i];
        Decl *view = interface == holder ? holder : view_of(front, holder, interface);
        PUSH(front->arena, holder->slang.views, view);
        if (view != holder)
            join(front, holder, view);
    }
}

void complete_type(Front *front, Decl *decl, Type *type)
{
    decl->type = type;
    decl->slang.interfaces = decl->slang.views = (Decls){0};
    map_put(&front->decl_of, type, decl);
    if (is_rewritten(decl))
        name_type_anew(front, decl, type);
    if (decl->form == FORM_INTERFACE)
        PUSH(front->arena, decl->slang.interfaces, decl);
    for (size_t i = 0; decl->base && i < decl->base->slang.interfaces.count; i++)
        add_interface(front, decl, decl->base->slang.interfaces.items[i]);
    add_interfaces(front, decl, decl);
    gather_members(front, decl);
    read_own_differential(front, decl, type);
}

Decl *holder_of(Front *front, const Type *type)
{
    Decl *holder = map_get(&front->decl_of, type);
    if (holder || !front->slang.extensions.count || (holder = map_get(&front->slang.holders, type)))
        return holder;
    holder = NEW(front->arena, Decl);
    *holder = (Decl){.kind = DECL_STRUCT, .name = "", .scope = front->top, .type = type};
    holder->members = scope_create(front, SCOPE_MEMBERS, front->top);
    map_put(&front->slang.holders, type, holder);
    gather_members(front, holder);
    return holder;
}

Decl *find_member(Front *front, const Type *type, Name name)
{
    const Decl *holder = holder_of(front, type);
    return holder && holder->members ? lookup_in(front, holder->members, name, NO_TOKEN) : NULL;
}

typedef VEC(const Scope *) Scopes;

/* Those of the type that has `member`, but for its bases'. */
static Scopes scopes_beside(Front *front, const Decl *member)
{
    Scopes scopes = {0};
    const Scope *home = home_of(member);
    if (home->kind != SCOPE_MEMBERS || !home->owner->type || !file_uses_slang(front))
        return scopes;
    const Scope *own = holder_of(front, home->owner->type)->members;
    PUSH(front->arena, scopes, own);
    FOR_EACH (i, own->imports)
        if (own->imports.items[i]->owner->form != FORM_PLAIN)
            PUSH(front->arena, scopes, own->imports.items[i]);
    return scopes;
}

Decls namesakes_in_type(Front *front, const Decl *member)
{
    Decls namesakes = {0};
    Scopes scopes = scopes_beside(front, member);
    FOR_EACH (i, scopes)
        PUSH(front->arena, namesakes, map_get(&scopes.items[i]->by_name, member->name));
    return namesakes;
}

bool overrides(const Decl *first, const Decl *second)
{
    return home_of(first) != home_of(second) && home_of(second)->kind == SCOPE_MEMBERS;
}

Decl *counterpart(Front *front, const Decl *member, const Decl *sibling)
{
    Scopes scopes = scopes_beside(front, sibling);
    FOR_EACH (i, scopes)
        for (Decl *decl = map_get(&scopes.items[i]->by_name, member->name); decl; decl = decl->older)
            if (decl->name_at == member->name_at)
                return decl;
    return NULL;
}
