/* Replacements that can be made where a macro's tokens are spelt, so that its calls stay as they were written. */
#include <string.h>

#include "rewrite/state.h"

/* Whether the tokens could stand in an argument, or be taken out of one, and leave its bounds where they were. */
static bool keeps_arguments(const Token *tokens, size_t count)
{
    long depth = 0;
    for (size_t i = 0; i < count && depth >= 0; i++) {
        depth += token_spells(&tokens[i], "(") - token_spells(&tokens[i], ")");
        if (!depth && token_spells(&tokens[i], ","))
            return false;
    }
    return !depth;
}

static Span spelling(const Splicer *splicer, const Edit *edit)
{
    const Token *tokens = splicer->file->tokens.items;
    return (Span){tokens[edit->first].span.source, NULL, tokens[edit->first].span.start,
                  tokens[edit->end - 1].span.end};
}

/* Whether its tokens are spelt one after another on one line, and serve as nothing but themselves. */
static bool is_spelt_out(const Splicer *splicer, const Edit *edit)
{
    const Preprocessed *file = splicer->file;
    const Span *first = &file->tokens.items[edit->first].span;
    Lexer lexer = lexer_at(splicer->context, first->source, first->start);
    for (uint32_t i = edit->first; i < edit->end; i++) {
        const Token *token = &file->tokens.items[i];
        Token spelt = lex_in_line(&lexer);
        if (token->span.expansion != first->expansion || first_byte(token) != first_byte(&spelt) ||
            token->text != spelt.text || map_number(&file->glued, first_byte(token)) ||
            map_number(&file->macro_names, token->text))
            return false;
    }
    return physical_line(first->source, first->start) == physical_line(first->source, lexer.at);
}

static bool has_vocabulary(const Token *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_vocabulary(&tokens[i]))
            return true;
    return false;
}

static bool is_candidate(const Splicer *splicer, const Edit *edit)
{
    const Preprocessed *file = splicer->file;
    const MacroCall *call = call_of_token(file, edit->first);
    const Token *old = &file->tokens.items[edit->first];
    size_t count = edit->end - edit->first;
    if (!count || !call || call->is_respelt || edit->end > call->end || !is_spelt_out(splicer, edit) ||
        strchr(edit->text, '\n'))
        return false;
    /* Inactive text may use the macro too, so a body changes only where it must. */
    const Expansion *expansion = old->span.expansion;
    const Macro *macro = expansion ? macro_at(file, expansion->macro, directives_before(file, edit->first)) : NULL;
    if (expansion && (!macro || !has_vocabulary(old, count)))
        return false;
    Tokens new = lex_string(splicer->context, edit->text);
    FOR_EACH (i, new)
        if (map_number(&file->macro_names, new.items[i].text) ||
            (macro && map_number(&macro->params, new.items[i].text)))
            return false;
    return keeps_arguments(old, count) && keeps_arguments(new.items, new.count);
}

static bool same_change(const Splicer *splicer, const Edit *a, const Edit *b)
{
    Span of_a = spelling(splicer, a), of_b = spelling(splicer, b);
    return of_a.source == of_b.source && of_a.start == of_b.start && of_a.end == of_b.end && !strcmp(a->text, b->text);
}

/* `change_at` proposes an edit for some tokens of macros. Each is dropped unless every expansion wants the same. */
static void drop_disputed(const Splicer *splicer, const Map *candidates, Map *change_at)
{
    const Preprocessed *file = splicer->file;
    FOR_EACH (c, file->calls)
        for (uint32_t i = file->calls.items[c].first; i < file->calls.items[c].end; i++) {
            const Token *token = &file->tokens.items[i];
            const Edit *change = map_get(change_at, first_byte(token));
            const Edit *own = change ? map_get(&splicer->edit_of_token, token) : NULL;
            if (change && !(own && map_number(candidates, own) && same_change(splicer, own, change)))
                map_put(change_at, first_byte(token), NULL);
        }
}

static void make_if_agreed(Splicer *splicer, const Edit *edit, const Map *change_at)
{
    const Token *tokens = splicer->file->tokens.items;
    for (uint32_t i = edit->first; i < edit->end; i++)
        if (!map_get(change_at, first_byte(&tokens[i])))
            return;
    map_put_number(&splicer->made_in_macro, edit, 1);
    if (map_number(&splicer->patched, first_byte(&tokens[edit->first])))
        return;
    for (uint32_t i = edit->first; i < edit->end; i++)
        map_put_number(&splicer->patched, first_byte(&tokens[i]), 1);
    add_patch(splicer, (Patch){.kind = PATCH_IN_MACRO, .span = spelling(splicer, edit), .text = edit->text});
}

void patch_in_macros(Splicer *splicer)
{
    Map candidates = {.arena = splicer->arena}, change_at = {.arena = splicer->arena};
    FOR_EACH (e, splicer->replacements) {
        const Edit *edit = &splicer->replacements.items[e];
        if (!is_candidate(splicer, edit))
            continue;
        map_put_number(&candidates, edit, 1);
        for (uint32_t i = edit->first; i < edit->end; i++)
            map_put(&change_at, first_byte(&splicer->file->tokens.items[i]), edit);
    }
    if (candidates.count)
        drop_disputed(splicer, &candidates, &change_at);
    FOR_EACH (e, splicer->replacements)
        if (map_number(&candidates, &splicer->replacements.items[e]))
            make_if_agreed(splicer, &splicer->replacements.items[e], &change_at);
}
