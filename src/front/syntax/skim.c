/* The skimmer splits tokens into declarations and enters their names, in one pass that steps over bodies. It never
 * fails: what has no known shape declares nothing. */
#include "front/syntax/skim.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"

enum { MAX_NESTING = 200 };

static void skim_range(Skimmer *skimmer, uint32_t at, uint32_t end);

/* A declaration ends with a `;`, or with the braces of a function, a namespace or a cbuffer. */
uint32_t declaration_end(const Front *front, uint32_t at)
{
    Word first = word_at(front, at);
    bool needs_semicolon = first == W_TYPEDEF, has_parameters = false;
    bool is_record = first == W_STRUCT || first == W_ENUM || first == W_INTERFACE || !front->hlsl;
    for (Word word; (word = word_at(front, at)) != W_END && word != W_CLOSE_BRACE;) {
        needs_semicolon = needs_semicolon || (word == W_ASSIGN && word_at(front, at - 1) != W_OPERATOR);
        has_parameters = has_parameters || word == W_PAREN;
        bool has_angles = !needs_semicolon && skip_angles(front, at) != at;
        at = has_angles ? skip_angles(front, at) : skip_token(front, at);
        if (word == W_SEMICOLON)
            break;
        if (word != W_BRACE || needs_semicolon)
            continue;
        Word after = word_at(front, skip_attributes(front, at + 1));
        bool declarator =
            is_name(front, at) && (after == W_SEMICOLON || after == W_COMMA || after == W_ASSIGN || after == W_COLON);
        if (has_parameters || !is_record || !declarator)
            return at + (word_at(front, at) == W_SEMICOLON);
    }
    return at;
}

static void add_passage(Skimmer *skimmer, Head *head, uint32_t end)
{
    Front *front = skimmer->front;
    if (skimmer->in_file && head->passage_first < end)
        PUSH(front->arena, front->passages,
             (Passage){head->passage_first, end, skimmer->scope, head->site, head->last});
    head->passage_first = end;
}

Decl *enter_named(Skimmer *skimmer, Head *head, Scope *scope, DeclKind kind, Name name, uint32_t at)
{
    Front *front = skimmer->front;
    Decl *decl = declare(front, scope, kind, name, at);
    decl->first = head->first;
    decl->type_at = head->type_at;
    decl->end = head->end;
    decl->template_at = head->template_at;
    decl->is_generic = head->is_generic;
    decl->qualifiers = head->qualifiers;
    decl->site = head->site;
    if (skimmer->in_file && scope->kind == SCOPE_NAMESPACE)
        map_put_number(&front->module->global_names, name, kind == DECL_GLOBAL ? A_VARIABLE : 1);
    if (skimmer->in_file && (kind == DECL_FUNCTION || kind == DECL_GLOBAL)) {
        decl->namesake = map_get(&front->namesakes, name);
        map_put(&front->namesakes, name, decl);
    }
    return head->last = decl;
}

Decl *enter_token(Skimmer *skimmer, Head *head, DeclKind kind, uint32_t at)
{
    return enter_named(skimmer, head, skimmer->scope, kind, text_at(skimmer->front, at), at);
}

/* Angle brackets after a name declare a generic's parameters, unless `template` came before. */
bool take_generic(const Front *front, Head *head, uint32_t at)
{
    if (head->template_at || !front->hlsl || skip_angles(front, at) == at)
        return false;
    head->template_at = at;
    return head->is_generic = true;
}

Scope *unseen_scope(Skimmer *skimmer)
{
    return scope_create(skimmer->front, SCOPE_NAMESPACE, skimmer->scope);
}

static void skim_inside(Skimmer inner, Head *head, uint32_t brace)
{
    uint32_t close = inner.front->partner[brace];
    if (++inner.depth < MAX_NESTING)
        skim_range(&inner, brace + 1, close);
    head->passage_first = close + 1;
}

uint32_t find_brace(const Front *front, uint32_t at)
{
    for (Word word; (word = word_at(front, at)) != W_BRACE; at = skip_token(front, at))
        if (word == W_END || word == W_SEMICOLON || word == W_CLOSE_BRACE)
            return 0;
    return at;
}

static Scope *open_members(Front *front, Decl *owner, ScopeKind kind)
{
    owner->members = scope_create(front, kind, owner->scope);
    owner->members->owner = owner;
    return owner->members;
}

static void skim_namespace(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    Skimmer inner = *skimmer;
    for (; is_name(front, at); at += 1 + (word_at(front, at + 1) == W_SCOPE)) {
        Decl *decl = map_get(&inner.scope->by_name, text_at(front, at));
        if (!decl || decl->kind != DECL_NAMESPACE) {
            decl = enter_token(&inner, head, DECL_NAMESPACE, at);
            open_members(front, decl, SCOPE_NAMESPACE);
        }
        inner.scope = decl->members;
        inner.space = qualified_name(front, decl);
    }
    if (word_at(front, at) == W_BRACE)
        skim_inside(inner, head, at);
}

/* The scope that `a::b::` names at `*at`, which moves past it. NULL where that is not known. */
static Scope *skim_qualifier(Skimmer *skimmer, uint32_t *at)
{
    Front *front = skimmer->front;
    Scope *scope = skimmer->scope;
    for (bool outermost = true; scope && word_at(front, *at + 1) == W_SCOPE; *at += 2, outermost = false) {
        Decl *decl = NULL;
        for (const Scope *around = scope; around && !decl; around = outermost ? around->parent : NULL)
            decl = lookup_in(front, around, text_at(front, *at), *at);
        scope = decl ? decl->members : NULL;
    }
    return scope;
}

static void skim_using(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    if (word_at(front, at + 1) == W_ASSIGN) {
        enter_token(skimmer, head, DECL_TYPEDEF, at)->type_at = at + 2;
        return;
    }
    bool whole = word_at(front, at) == W_NAMESPACE;
    at += whole;
    Decl *decl = NULL;
    for (const Scope *scope = skim_qualifier(skimmer, &at); scope && !decl; scope = scope->parent)
        decl = lookup_in(front, scope, text_at(front, at), at);
    if (!decl || (whole && !decl->members))
        return;
    Scope *used = scope_create(front, SCOPE_NAMESPACE, NULL);
    used->used_at = at;
    if (whole)
        PUSH(front->arena, used->imports, decl->members);
    else
        map_put(&used->by_name, decl->name, decl);
    PUSH(front->arena, skimmer->scope->imports, used);
}

static void skim_enumerators(Skimmer *skimmer, Decl *owner, bool scoped)
{
    Front *front = skimmer->front;
    Scope *members = open_members(front, owner, SCOPE_MEMBERS);
    for (uint32_t at = owner->body_at + 1; is_name(front, at); at = skip_item(front, at) + 1) {
        Decl *decl = declare(front, members, DECL_CONSTANT, text_at(front, at), at);
        decl->visible_from = at;
        if (!scoped)
            map_put(&skimmer->scope->by_name, decl->name, decl);
        if (!scoped && skimmer->scope->kind == SCOPE_NAMESPACE)
            map_put_number(&front->module->global_names, decl->name, 1);
        if (word_at(front, skip_item(front, at)) != W_COMMA)
            break;
    }
}

void skim_members(Skimmer *skimmer, Head *head, Decl *owner)
{
    Skimmer inner = *skimmer;
    inner.scope = open_members(skimmer->front, owner, SCOPE_MEMBERS);
    inner.site = &owner->site;
    inner.inherited = 0;
    if (skimmer->in_file)
        PUSH(skimmer->front->arena, skimmer->front->structs, owner);
    add_passage(skimmer, head, owner->body_at);
    skim_inside(inner, head, owner->body_at);
}

/* A struct, enum or interface with a body. Gives the token after it, or 0 where there is none. */
static uint32_t skim_record(Skimmer *skimmer, Head *head, uint32_t keyword)
{
    Front *front = skimmer->front;
    Word word = word_at(front, keyword);
    bool scoped = word == W_ENUM && word_at(front, keyword + 1) == W_STRUCT;
    uint32_t at = skip_attributes(front, keyword + 1 + scoped), brace = find_brace(front, at);
    bool named = is_name(front, at);
    uint32_t after_name = named ? skip_angles(front, at + 1) : at;
    if (!brace ||
        (after_name != brace && word_at(front, after_name) != W_COLON && word_at(front, after_name) != W_WHERE))
        return 0;

    uint32_t end = skip_token(front, brace);
    Name name = named ? text_at(front, at) : head->is_typedef ? text_at(front, end) : intern(front->context, "");
    DeclKind kind = word == W_ENUM ? DECL_ENUM : DECL_STRUCT;
    bool is_generic = named && take_generic(front, head, at + 1);
    Decl *decl = enter_named(skimmer, head, skimmer->scope, kind, name, named ? at : at - 1);
    decl->body_at = brace;
    decl->form = word == W_INTERFACE ? FORM_INTERFACE : FORM_PLAIN;
    if (decl->template_at)
        map_put_number(&front->slang.struct_templates, name, 1);
    if (named && !is_generic && after_name != at + 1) {
        decl->special_at = at + 1;
        decl->is_specialization = true;
        decl->kind = head->template_at ? kind : DECL_UNKNOWN;
    }
    map_put(&skimmer->scope->definitions, &front->words[keyword], decl);
    if (word == W_ENUM)
        skim_enumerators(skimmer, decl, scoped);
    else if (decl->kind == DECL_STRUCT)
        skim_members(skimmer, head, decl);
    return end;
}

static void skim_declarators(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    bool is_field = skimmer->scope->kind == SCOPE_MEMBERS && !(head->qualifiers & QUALIFIER(W_STATIC));
    DeclKind kind = head->is_typedef ? DECL_TYPEDEF : is_field ? DECL_FIELD : DECL_GLOBAL;
    while (is_name(front, at)) {
        Decl *same = map_get(&skimmer->scope->by_name, text_at(front, at));
        if (!head->is_typedef || !same || same->first != head->first)
            enter_token(skimmer, head, kind, at);
        at = skip_item(front, at);
        if (word_at(front, at++) != W_COMMA)
            break;
    }
}

/* A cbuffer or a GLSL block. Its members are globals, unless it has an instance. */
static void skim_block(Skimmer *skimmer, Head *head, uint32_t name_at, uint32_t brace)
{
    Front *front = skimmer->front;
    uint32_t after = skip_token(front, brace);
    if (find_attribute(front, head->first, name_at, W_BUFFER_REFERENCE)) {
        /* One that was declared ahead gets its members now. */
        Decl *block = map_get(&skimmer->scope->by_name, text_at(front, name_at));
        uint32_t visible_from = block ? block->visible_from : name_at;
        block = enter_token(skimmer, head, DECL_STRUCT, name_at);
        block->visible_from = visible_from;
        block->body_at = brace;
        block->is_block = true;
        skim_members(skimmer, head, block);
    } else if (!front->hlsl && is_name(front, after) && after < head->end) {
        Decl *block = enter_named(skimmer, head, unseen_scope(skimmer), DECL_STRUCT, text_at(front, name_at), name_at);
        block->body_at = brace;
        block->is_block = true;
        map_put(&skimmer->scope->definitions, &front->words[name_at], block);
        skim_members(skimmer, head, block);
        skim_declarators(skimmer, head, after);
    } else {
        Skimmer inner = *skimmer;
        inner.site = &head->site;
        inner.inherited = head->qualifiers;
        map_put_number(&front->module->global_names, text_at(front, name_at), 1);
        add_passage(skimmer, head, brace);
        skim_inside(inner, head, brace);
    }
}

Decl *enter_function(Skimmer *skimmer, Head *head, Scope *scope, Name name, uint32_t at, uint32_t open)
{
    Decl *decl = enter_named(skimmer, head, scope, DECL_FUNCTION, name, at);
    decl->parameters_at = open;
    decl->body_at = find_brace(skimmer->front, open);
    if (skimmer->in_file)
        PUSH(skimmer->front->arena, skimmer->front->functions, decl);
    return decl;
}

static void skim_function(Skimmer *skimmer, Head *head, Scope *scope, uint32_t at)
{
    Front *front = skimmer->front;
    Name name = text_at(front, at);
    uint32_t angle = at + 1;
    if (word_at(front, at) == W_OPERATOR) {
        angle = skip_token(front, at + 1);
        name = operator_name(front, at);
    }
    uint32_t open = skip_angles(front, angle);
    if (word_at(front, open) != W_PAREN)
        return;
    bool is_generic = take_generic(front, head, angle);
    Decl *decl = enter_function(skimmer, head, scope, name, at, open);
    if (open != angle && !is_generic)
        decl->special_at = angle;
    if (decl->template_at && word_at(front, decl->template_at + 1) == W_GREATER) {
        decl->is_specialization = true;
        decl->template_at = 0;
    } else if (decl->special_at) {
        decl->kind = DECL_UNKNOWN;
        front->functions.count -= skimmer->in_file;
    }
}

static void skim_typed(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    Word word = word_at(front, at);
    if (word == W_STRUCT || word == W_ENUM || word == W_INTERFACE) {
        uint32_t after = skim_record(skimmer, head, at);
        if (after && after < head->end && (skimmer->scope->kind != SCOPE_LOCAL || head->is_typedef))
            skim_declarators(skimmer, head, after);
        if (after)
            return;
    }
    at = skip_qualifiers(front, skip_type(front, at), &head->qualifiers);
    if (word_at(front, at) == W_STAR && is_name(front, at + 1)) {
        enter_token(skimmer, head, DECL_UNKNOWN, at + 1); /* a pointer */
        return;
    }
    /* A macro that was never defined: the name is still worth finding, to say what is wrong with it. */
    while (is_name(front, at) && is_name(front, at + 1) && word_at(front, at) != W_OPERATOR)
        at++;
    Scope *scope = skim_qualifier(skimmer, &at);
    if (!scope || !is_name(front, at) || (scope->owner && scope->owner->kind == DECL_ENUM))
        return;
    if (word_at(front, at) == W_OPERATOR || word_at(front, skip_angles(front, at + 1)) == W_PAREN) {
        skim_function(skimmer, head, scope, at);
    } else if (scope != skimmer->scope) {
        head->qualifiers |= QUALIFIER(W_STATIC);
        enter_named(skimmer, head, scope, DECL_GLOBAL, text_at(front, at), at);
    } else {
        skim_declarators(skimmer, head, at);
    }
}

static uint32_t skim_declaration(Skimmer *skimmer, uint32_t first)
{
    Front *front = skimmer->front;
    Head head = {.first = first, .passage_first = first, .qualifiers = skimmer->inherited};
    uint32_t at = skip_qualifiers(front, first, &head.qualifiers);
    while ((word_at(front, at) == W_TEMPLATE || word_at(front, at) == W_GENERIC) &&
           skip_angles(front, at + 1) != at + 1) {
        head.is_generic = word_at(front, at) == W_GENERIC;
        head.template_at = at + 1;
        at = skip_qualifiers(front, skip_angles(front, at + 1), &head.qualifiers);
    }
    uint32_t end = head.end = declaration_end(front, at);
    head.site = skimmer->site ? *skimmer->site : (Site){first, end, skimmer->space};
    head.is_typedef = word_at(front, at) == W_TYPEDEF;
    head.type_at = at = head.is_typedef ? skip_qualifiers(front, at + 1, &head.qualifiers) : at;

    Word word = word_at(front, at);
    if (word == W_NAMESPACE)
        skim_namespace(skimmer, &head, at + 1);
    else if (word == W_USING)
        skim_using(skimmer, &head, at + 1);
    else if (word == W_CBUFFER && find_brace(front, at))
        skim_block(skimmer, &head, at + 1, find_brace(front, at));
    else if (!front->hlsl && word == W_NAME && word_at(front, at + 1) == W_BRACE)
        skim_block(skimmer, &head, at, at + 1);
    else if (word_at(front, at + 1) == W_SEMICOLON && find_attribute(front, first, at, W_BUFFER_REFERENCE))
        enter_token(skimmer, &head, DECL_UNKNOWN, at);
    else if (word != W_PRECISION && !skim_slang(skimmer, &head, at))
        skim_typed(skimmer, &head, at);
    add_passage(skimmer, &head, end);
    return end > first ? end : first + 1;
}

static void skim_range(Skimmer *skimmer, uint32_t at, uint32_t end)
{
    while (at < end)
        at = skim_declaration(skimmer, at);
}

void skim_file(Front *front)
{
    front->top = front->now.scope = scope_create(front, SCOPE_NAMESPACE, NULL);
    skim_range(&(Skimmer){.front = front, .scope = front->top, .in_file = true}, 0, front->end);
}

void skim_local(Front *front)
{
    Site site = {0};
    Skimmer skimmer = {.front = front, .scope = front->now.scope, .site = &site};
    size_t before = skimmer.scope->decls.count;
    Word word = peek(front);
    front->now.at = skim_declaration(&skimmer, front->now.at);
    if ((word == W_STRUCT || word == W_ENUM) && skimmer.scope->decls.count > before)
        front->now.at = skip_token(front, skimmer.scope->decls.items[before]->body_at);
}

void skim_instance(Front *front, Decl *instance)
{
    Head head = {0};
    skim_members(&(Skimmer){.front = front, .space = instance->site.scope}, &head, instance);
}
