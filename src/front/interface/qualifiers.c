#include "front/interface/qualifiers.h"

#include <ctype.h>

#include <strings.h>

#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"
#include "pp/lex.h"

Name lower_case(Front *front, Name name)
{
    Text text = {.arena = front->arena};
    for (const char *at = name; *at; at++)
        text_format(&text, "%c", tolower((unsigned char)*at));
    return text_string(&text);
}

TokenRange head_of(const Decl *decl)
{
    return (TokenRange){decl->first, decl->type_at};
}

TokenRange tail_of(const Front *front, uint32_t name_at)
{
    uint32_t initializer = find_initializer(front, name_at);
    return (TokenRange){name_at + 1, initializer ? initializer : skip_item(front, name_at)};
}

uint32_t find_word(const Front *front, TokenRange range, const char *names)
{
    for (uint32_t at = range.end; at-- > range.first;)
        if (is_name(front, at) && is_listed(text_at(front, at), names))
            return at;
    return NO_TOKEN;
}

uint32_t find_in_any_case(const Front *front, TokenRange range, const char *text)
{
    for (uint32_t at = range.first; at < range.end; at++)
        if (is_name(front, at) && strcasecmp(text_at(front, at), text) == 0)
            return at;
    return NO_TOKEN;
}

const Decl *typedef_in(Front *front, const Decl *decl)
{
    for (uint32_t at = decl->type_at, end = skip_type_name(front, at); at < end; at++) {
        State saved = visit(front, decl, at);
        const Decl *named = is_name(front, at) ? lookup(front, text_at(front, at), at) : NULL;
        front->now = saved;
        if (named && named->kind == DECL_TYPEDEF && named->type_at && named->type_at < decl->type_at)
            return named;
    }
    return NULL;
}

uint32_t find_in_type(Front *front, const Decl *decl, const char *names)
{
    uint32_t found = NO_TOKEN;
    for (; decl && found == NO_TOKEN; decl = typedef_in(front, decl))
        found = find_word(front, (TokenRange){decl->first, skip_type_name(front, decl->type_at)}, names);
    return found;
}

const Type *resource_type_of(Front *front, Decl *decl)
{
    const Type *type = try_variable_type(front, decl);
    return type && innermost(type)->kind == TYPE_RESOURCE ? innermost(type) : NULL;
}

Tokens pragma_words(Context *context, const Directive *directive)
{
    if (directive->kind != DIRECTIVE_PRAGMA)
        return (Tokens){0};
    Span span = directive->span;
    Tokens line = lex_string(context, intern_bytes(context, span.source->text + span.start, span.end - span.start));
    return (Tokens){line.items + 2, line.count - 2, 0};
}

const char *pragma_argument(Context *context, const Directive *directive, const char *name)
{
    Tokens words = pragma_words(context, directive);
    return words.count > 2 && token_spells(&words.items[0], name) ? words.items[2].text : NULL;
}

unsigned find_flags(const Front *front, TokenRange range, const char *const *names, size_t count)
{
    unsigned flags = 0;
    for (size_t i = 0; i < count; i++)
        flags |= (unsigned)(find_word(front, range, names[i]) != NO_TOKEN) << i;
    return flags;
}

int64_t find_number(Front *front, TokenRange range, const char *name, unsigned index)
{
    uint32_t at = find_word(front, range, name);
    while (at != NO_TOKEN && word_at(front, at + 1) != W_PAREN && word_at(front, at + 1) != W_ASSIGN)
        at = find_word(front, (TokenRange){range.first, at}, name);
    if (at == NO_TOKEN)
        return UNSAID;
    for (at += 2; index--; at++)
        if (word_at(front, at = skip_item(front, at)) != W_COMMA)
            return UNSAID;
    front->now.at = at;
    int64_t number = parse_constant(front, format_string(front->arena, "a number for '%s'", name))->number.integer;
    if (number < 0 || number > UINT32_MAX)
        fail(front, at, "expected a number from 0 to %u for '%s'", UINT32_MAX, name);
    return number;
}

static void refuse_unless(Front *front, uint32_t at, const char *known)
{
    if (!is_listed(text_at(front, at), known))
        unsupported(front, at, format_string(front->arena, "'%s' here", text_at(front, at)), NULL);
}

void refuse_unknown_attributes(Front *front, TokenRange range, const char *known)
{
    for (uint32_t at = range.first; at < range.end; at++)
        if (word_at(front, at + 1) == W_SCOPE && is_listed(text_at(front, at), "vk"))
            refuse_unless(front, at + 2, known);
}

void refuse_unknown(Front *front, TokenRange range, const char *known)
{
    refuse_unknown_attributes(front, range, known);
    for (uint32_t at = range.first; at < range.end; at++) {
        if (word_at(front, at) != W_LAYOUT || word_at(front, at + 1) != W_PAREN)
            continue;
        for (uint32_t item = at + 2; item < front->partner[at + 1]; item = skip_item(front, item) + 1)
            if (!image_format_named(text_at(front, item)))
                refuse_unless(front, item, known);
    }
}

bool sets_defaults(const Front *front, const Passage *passage, Word word)
{
    return word_at(front, passage->first) == W_LAYOUT && word_at(front, passage->end - 2) == word &&
           word_at(front, passage->end - 1) == W_SEMICOLON;
}

/* Extensions and interfaces have no fields, and they import the struct that imports them. */
static void add_fields(Front *front, const Scope *members, Decls *fields)
{
    if (members->owner && members->owner->form != FORM_PLAIN)
        return;
    FOR_EACH (i, members->imports)
        add_fields(front, members->imports.items[i], fields);
    FOR_EACH (i, members->decls)
        if (members->decls.items[i]->kind == DECL_FIELD)
            PUSH(front->arena, *fields, members->decls.items[i]);
}

Decls fields_of(Front *front, const Type *type)
{
    Decls fields = {0};
    add_fields(front, ((const Decl *)map_get(&front->decl_of, type))->members, &fields);
    return fields;
}
