/* Finds the tokens that must change if a twin that the file declares is to be viewed as integers: its type, and each
 * use that the file's own code makes of its floats. */
#include <string.h>

#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"

static TypeTokens type_tokens(const Front *front, const Decl *decl)
{
    uint32_t precision = find_word(front, (TokenRange){decl->first, decl->type_at}, "highp mediump lowp");
    return (TypeTokens){precision == NO_TOKEN ? 0 : precision,
                        {decl->type_at, skip_type_name(front, decl->type_at)},
                        skip_item(front, decl->name_at) - 1};
}

void note_own_twin(Front *front, Twin *twin, const Decl *decl)
{
    TwinSite *site = add_twin_site(front, twin, decl);
    const Type *type = bound_type(twin->global);
    bool has_members = type->is_block && !twin->global->reference;
    Decls declarations = has_members ? fields_of(front, type) : (Decls){(Decl **)&decl, 1, 0};
    FOR_EACH (i, declarations)
        PUSH(front->arena, site->types, type_tokens(front, declarations.items[i]));
    map_put(&front->host.own_twins, decl->name, site);
}

/* Follows `[i].field.xy` from `*at`, and gives the type there; NULL where that is not understood. */
static const Type *follow_path(Front *front, const Type *type, uint32_t *at)
{
    while (type && type->kind != TYPE_MATRIX) {
        if (word_at(front, *at) == W_BRACKET) {
            type = type->element;
            *at = skip_token(front, *at);
            continue;
        }
        if (word_at(front, *at) != W_DOT || word_at(front, *at + 2) == W_PAREN)
            return type;
        Name name = text_at(front, *at + 1);
        const Type *whole = type;
        type = type_is_numeric(whole) && strlen(name) <= 4
                   ? type_vector(front->types, whole->scalar, (uint32_t)strlen(name))
                   : NULL;
        for (uint32_t i = 0; whole->kind == TYPE_STRUCT && i < whole->count; i++)
            if (whole->fields[i].name == name)
                type = whole->fields[i].type;
        *at += 2;
    }
    return NULL;
}

/* Whether evaluating the tokens twice is the same as once. */
static bool is_repeatable(const Front *front, TokenRange range)
{
    for (uint32_t at = range.first; at < range.end; at++) {
        const Decl *decl = word_at(front, at) == W_NAME ? map_get(&front->namesakes, text_at(front, at)) : NULL;
        if (changes_operand(word_at(front, at)) || (decl && decl->kind == DECL_FUNCTION))
            return false;
    }
    return true;
}

static bool is_step(Word word)
{
    return word == W_INCREMENT || word == W_DECREMENT;
}

/* Whether it can be rewritten, or needs not be. */
static bool record_use(Front *front, TwinSite *site, uint32_t first)
{
    TwinUse use = {.place = {first, first + 1}};
    use.type = follow_path(front, site->twin->global->type, &use.place.end);
    Word next = word_at(front, use.place.end), before = word_at(front, first - 1);
    bool asks_size = next == W_DOT && is_listed(text_at(front, use.place.end + 1), "GetDimensions length");
    if (use.type && (asks_size || (type_is_numeric(use.type) && !type_is_float(use.type))))
        return true;
    if (!use.type || !type_is_float(use.type) || use.type->scalar != SCALAR_FLOAT || is_step(next) || is_step(before))
        return false;
    if (changes_operand(next)) {
        use.semicolon = skip_item(front, use.place.end);
        bool is_statement = before == W_SEMICOLON || before == W_BRACE || before == W_CLOSE_BRACE ||
                            before == W_CLOSE_PAREN || before == W_ELSE || before == W_COLON;
        if (!is_statement || word_at(front, use.semicolon) != W_SEMICOLON ||
            (next != W_ASSIGN && !is_repeatable(front, use.place)))
            return false;
    } else if (use.place.end == first + 1 ||
               (before == W_PAREN && !strncmp(text_at(front, first - 2), "atomic", strlen("atomic")))) {
        return false;
    }
    PUSH(front->arena, site->uses, use);
    return true;
}

static bool is_declared_at(const Front *front, uint32_t at)
{
    for (const Scope *scope = front->now.scope; scope; scope = scope->parent)
        for (const Decl *decl = map_get(&scope->by_name, text_at(front, at)); decl; decl = decl->older)
            if (decl->name_at == at)
                return true;
    return false;
}

void note_twin_mention(Front *front, uint32_t at)
{
    TwinSite *site = map_get(&front->host.own_twins, text_at(front, at));
    if (!site || at < site->twin->global->site.end || is_declared_at(front, at))
        return;
    Twin *twin = site->twin;
    /* A buffer reference may be copied, and then be used by any name. */
    bool is_reference = twin->global->reference;
    const Decl *named = word_at(front, at - 1) == W_DOT ? NULL : lookup(front, text_at(front, at), at);
    bool is_qualified = word_at(front, at - 1) == W_SCOPE;
    if (!is_reference && !is_qualified && (!named || named->global != twin->global))
        return;
    twin->is_mentioned = true;
    if ((is_reference || is_qualified || !record_use(front, site, at)) && !twin->stubborn_use)
        twin->stubborn_use = span_at(front, at);
}
