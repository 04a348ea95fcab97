/* Scopes, and what a name means in them. */
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

Scope *scope_create(Front *front, ScopeKind kind, Scope *parent)
{
    Scope *scope = NEW(front->arena, Scope);
    *scope = (Scope){
        .kind = kind, .parent = parent, .by_name = {.arena = front->arena}, .definitions = {.arena = front->arena}};
    return scope;
}

Decl *declare(Front *front, Scope *scope, DeclKind kind, Name name, uint32_t token)
{
    Decl *decl = NEW(front->arena, Decl);
    decl->kind = kind;
    decl->name = name;
    decl->scope = scope;
    decl->name_at = token;
    decl->visible_from = scope->kind == SCOPE_MEMBERS ? 0 : token;
    decl->older = map_get(&scope->by_name, name);
    map_put(&scope->by_name, name, decl);
    PUSH(front->arena, scope->decls, decl);
    return decl;
}

static Decl *own_decl(const Front *front, const Scope *scope, Name name, uint32_t token)
{
    Decl *decl = map_get(&scope->by_name, name);
    bool in_order = scope->kind == SCOPE_LOCAL || !front->now.sees_later;
    /* Outside the bodies of methods, a field hides nothing above it: `Light Light;` */
    while (decl && ((in_order && decl->visible_from > token) || decl->is_specialization ||
                    (decl->kind == DECL_FIELD && scope == front->now.scope && decl->name_at > token)))
        decl = decl->older;
    return decl;
}

static bool is_in_sight(const Front *front, const Scope *import, uint32_t token)
{
    return import->used_at <= token || front->now.sees_later;
}

Decl *lookup_in(Front *front, const Scope *scope, Name name, uint32_t token)
{
    if (!is_in_sight(front, scope, token))
        return NULL;
    Decl *decl = own_decl(front, scope, name, token);
    if (decl || !scope->imports.count)
        return decl;
    VEC(const Scope *) scopes = {0};
    Map seen = {.arena = front->arena};
    PUSH(front->arena, scopes, scope);
    for (size_t i = 0; i < scopes.count && !(decl = own_decl(front, scopes.items[i], name, token)); i++) {
        FOR_EACH (j, scopes.items[i]->imports) {
            const Scope *import = scopes.items[i]->imports.items[j];
            if (!map_number(&seen, import) && is_in_sight(front, import, token))
                PUSH(front->arena, scopes, import);
            map_put_number(&seen, import, 1);
        }
    }
    return decl;
}

Decl *lookup(Front *front, Name name, uint32_t token)
{
    Decl *decl = NULL;
    for (const Scope *scope = front->now.scope; scope && !decl; scope = scope->parent)
        decl = lookup_in(front, scope, name, token);
    if (decl || !front->now.in_template || map_get(&front->language.functions, name))
        return decl;
    /* A struct that was only declared ahead is complete by the time that an instance is made. */
    for (const Scope *scope = front->now.scope; scope && !decl; scope = scope->parent)
        decl = scope->kind == SCOPE_LOCAL ? NULL : lookup_in(front, scope, name, NO_TOKEN);
    return decl;
}

/* A struct's scope sees the members of its bases only once it has its type. */
static void bring_in_bases(Front *front, Decl *owner)
{
    if (owner->kind != DECL_STRUCT || owner->form != FORM_PLAIN || owner->type || owner->resolving || is_pattern(owner))
        return;
    TokenList bases = bases_of(front, owner);
    FOR_EACH (i, bases)
        if (!names_interface(front, owner->scope, bases.items[i]))
            decl_type(front, owner);
}

static Scope *members_of(Front *front, const Path *path)
{
    Decl *decl = path->decl;
    if (!decl)
        fail_undeclared(front, path, "namespace or type");
    if (decl->kind == DECL_TYPEDEF || decl->kind == DECL_UNKNOWN ||
        (decl->kind == DECL_STRUCT && decl->slang.rewritten && !decl->resolving && !decl->template_at))
        decl = holder_of(front, decl_type(front, decl));
    if (!decl || !decl->members)
        fail(front, path->token, "'%s' is no namespace, struct or enum", path->name);
    bring_in_bases(front, decl);
    return decl->members;
}

static void parse_arguments_of(Front *front, Path *path)
{
    Decl *decl = path->decl->pattern ? path->decl->pattern : path->decl;
    bool is_template = decl->template_at;
    for (const Decl *other = decl; other && other->kind == DECL_FUNCTION; other = other->older)
        is_template = is_template || other->template_at;
    if (!is_template)
        return;
    path->arguments = parse_template_arguments(front);
    if (decl->kind != DECL_FUNCTION)
        path->decl = instantiate(front, decl, path->arguments, path->token);
}

Path parse_path(Front *front)
{
    Scope *within = take(front, W_SCOPE) ? front->top : NULL;
    for (;;) {
        take(front, W_TEMPLATE);
        Path path = {.token = front->now.at, .within = within};
        path.name = expect_name(front, "a name");
        if (within && within->kind == SCOPE_MEMBERS && accessor_at(front, path.token)) {
            path.name = accessor_at(front, path.token);
            front->now.at += 2;
        }
        path.decl = within ? lookup_in(front, within, path.name, path.token) : lookup(front, path.name, path.token);
        if (path.decl && peek(front) == W_LESS)
            parse_arguments_of(front, &path);
        Word next = word_at(front, front->now.at + 1);
        if (peek(front) != W_SCOPE && !(peek(front) == W_DOT && path.decl && path.decl->kind == DECL_NAMESPACE))
            return path;
        if (is_differential_word(next) &&
            !(path.decl && path.decl->members &&
              lookup_in(front, path.decl->members, text_at(front, front->now.at + 1), front->now.at)))
            return path;
        within = members_of(front, &path);
        front->now.at++;
    }
}

Decl *enclosing_struct(const Scope *scope)
{
    for (; scope; scope = scope->parent)
        if (scope->owner && scope->owner->kind == DECL_STRUCT)
            return scope->owner;
    return NULL;
}

bool is_local(const Scope *scope)
{
    while (scope && scope->kind != SCOPE_LOCAL)
        scope = scope->parent;
    return scope;
}

bool is_variable(const Decl *decl)
{
    return decl && (decl->kind == DECL_LOCAL || decl->kind == DECL_GLOBAL || decl->kind == DECL_FIELD);
}

static void add_qualified_name(Front *front, Text *text, const Decl *decl)
{
    const Scope *scope = decl->scope->kind == SCOPE_TEMPLATE ? decl->scope->parent : decl->scope;
    if (decl->form == FORM_EXTENSION && decl->type) {
        text_add(text, spell(front, decl->type));
        return;
    }
    if (scope->owner) {
        add_qualified_name(front, text, scope->owner);
        text_add(text, "::");
    }
    text_add(text, decl->name);
    FOR_EACH (i, decl->arguments) {
        TemplateArgument argument = decl->arguments.items[i];
        text_add(text, i ? ", " : "<");
        if (!argument.value)
            text_add(text, spell(front, argument.type));
        else if (argument.type->name)
            text_format(text, "(%s)%lld", argument.type->name, (long long)argument.value->number.integer);
        else
            text_format(text, "%lld", (long long)argument.value->number.integer);
    }
    if (decl->arguments.count)
        text_add(text, text->bytes[text->length - 1] == '>' ? " >" : ">");
}

Name qualified_name(Front *front, const Decl *decl)
{
    Text text = {.arena = front->arena};
    add_qualified_name(front, &text, decl);
    return intern(front->context, text_string(&text));
}

State visit(Front *front, const Decl *decl, uint32_t token)
{
    State saved = front->now;
    descend(front);
    front->now.at = token;
    front->now.scope = decl->scope;
    front->now.half_closed = front->now.in_angles = front->now.wants_constant = false;
    front->now.may_skip_lengths = false;
    front->now.sees_later = is_rewritten(decl);
    front->now.in_template = false;
    for (const Scope *scope = decl->scope; scope; scope = scope->parent) {
        front->now.in_template = front->now.in_template || scope->kind == SCOPE_TEMPLATE;
        if (scope->owner)
            bring_in_bases(front, scope->owner);
    }
    return saved;
}

void note_reached(Front *front, const Decl *decl)
{
    if (decl->end)
        PUSH(front->arena, front->map->reached, (TokenRange){decl->first, decl->end});
}
