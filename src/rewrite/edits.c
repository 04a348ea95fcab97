/* Turns edits into patches of the file's own text. A macro call that an edit reaches into is written out in full. */
#include <string.h>

#include "rewrite/state.h"

static void add_code(Splicer *splicer, Span span, const char *text, uint32_t token)
{
    size_t directives = directives_before(splicer->file, token);
    add_patch(splicer, (Patch){.kind = PATCH_CODE, .span = span, .text = text, .directives = directives});
}

static void add_lines(Splicer *splicer, Span place, const Edit *edit, size_t directives)
{
    add_patch(splicer, (Patch){PATCH_LINES, place, edit->text, directives, .origin = edit->origin});
}

static Span end_of(Span span)
{
    span.start = span.end;
    return span;
}

/* Whether lines that belong before token `first` of the call can wait until its end: the rest is whole declarations,
 * none of which names a derivative. */
static bool can_wait(const Splicer *splicer, const MacroCall *call, uint32_t first)
{
    const Token *tokens = splicer->file->tokens.items;
    long depth = 0;
    for (uint32_t i = first; i < call->end && depth >= 0; i++) {
        const Edit *edit = map_get(&splicer->edit_of_token, &tokens[i]);
        if ((edit && *edit->text) || strstr(tokens[i].text, "_fwd") || strstr(tokens[i].text, "_bwd"))
            return false;
        depth += token_spells(&tokens[i], "{") - token_spells(&tokens[i], "}");
    }
    return !depth && (token_spells(&tokens[call->end - 1], "}") || token_spells(&tokens[call->end - 1], ";"));
}

/* The set of the calls that must be written out. */
static Map find_calls_to_expand(const Splicer *splicer)
{
    const Preprocessed *file = splicer->file;
    Map expanded = {.arena = splicer->arena};
    FOR_EACH (i, file->calls)
        if (file->calls.items[i].is_respelt)
            map_put_number(&expanded, &file->calls.items[i], 1);
    const MacroCall *call;
    FOR_EACH (e, splicer->replacements) {
        const Edit *edit = &splicer->replacements.items[e];
        if (map_number(&splicer->made_in_macro, edit))
            continue;
        if ((call = call_around(file, edit->first)))
            map_put_number(&expanded, call, 1);
        for (uint32_t i = edit->first; i < edit->end; i++)
            if ((call = call_of_token(file, i)))
                map_put_number(&expanded, call, 1);
    }
    FOR_EACH (e, splicer->declarations) {
        const Edit *edit = &splicer->declarations.items[e];
        call = call_around(file, edit->first);
        if (call && !map_number(&expanded, call) && !(edit->kind == EDIT_AFTER && can_wait(splicer, call, edit->first)))
            map_put_number(&expanded, call, 1);
    }
    return expanded;
}

/* A token that starts a line of a macro's body starts one here too. */
static void add_space(Text *text, const Token *token)
{
    const Source *source = token->span.source;
    uint32_t start = token->span.start, line = line_start(source, start);
    if (token->span.expansion && start && skip_blanks(source, line, start) == start)
        text_format(text, "\n%.*s", (int)(start - line), source->text + line);
    else if (token->follows_space || tokens_would_join(token - 1, token))
        text_add(text, " ");
}

/* The next of each kind of edit that a walk over the tokens has yet to pass. */
typedef struct EditCursor {
    size_t replacement, declaration;
} EditCursor;

static const Edit *next_at(Edits edits, size_t *next, uint32_t token)
{
    while (*next < edits.count && edits.items[*next].first < token)
        ++*next;
    return *next < edits.count && edits.items[*next].first == token ? &edits.items[(*next)++] : NULL;
}

static void expand_call(Splicer *splicer, const MacroCall *call, EditCursor *cursor)
{
    const Preprocessed *file = splicer->file;
    Span span = call->text;
    Text text = {.arena = splicer->arena};
    bool spaced = false; /* what was removed last has left its space */
    for (uint32_t i = call->first; i < call->end; i++) {
        const Token *token = &file->tokens.items[i];
        const Edit *covering = map_get(&splicer->edit_of_token, token), *edit;
        while (i > call->first && (edit = next_at(splicer->declarations, &cursor->declaration, i))) {
            add_code(splicer, span, text_string(&text), i);
            span = end_of(span);
            text = (Text){.arena = splicer->arena};
            add_lines(splicer, span, edit, directives_before(file, i));
        }
        size_t length = text.length;
        if (length && !spaced && (!covering || covering->first == i))
            add_space(&text, token);
        spaced = (spaced || text.length > length) && covering && !*covering->text;
        while ((edit = next_at(splicer->replacements, &cursor->replacement, i)))
            if (edit->end > i || i > call->first)
                add_joined(&text, edit->text, strlen(edit->text));
        if (!covering)
            add_joined(&text, token->text, strlen(token->text));
    }
    add_code(splicer, span, text_string(&text), call->first);
}

/* The text between a token and the one before it, where that is only space and comments; else a span with no source. */
static Span gap_before(const Preprocessed *file, uint32_t token)
{
    if (!token || call_around(file, token) || directives_before(file, token) != directives_before(file, token - 1))
        return (Span){0};
    Span left = text_of_token(file, token - 1), right = text_of_token(file, token);
    return left.source == right.source ? (Span){left.source, NULL, left.end, right.start} : (Span){0};
}

static void insert(Splicer *splicer, const Edit *edit)
{
    Span gap = gap_before(splicer->file, edit->first), place = text_of_token(splicer->file, edit->first);
    if (gap.source && strchr(")],;.", *edit->text))
        place.start = gap.start;
    place.end = place.start;
    if (!call_around(splicer->file, edit->first))
        add_code(splicer, place, edit->text, edit->first);
}

/* The part of a replacement that is outside macro calls. Directives among its tokens stay. */
static void replace(Splicer *splicer, const Edit *edit, EditCursor *cursor)
{
    const Preprocessed *file = splicer->file;
    for (uint32_t i = edit->first; i < edit->end; i++) {
        uint32_t first = i;
        Span gap = i > edit->first ? gap_before(file, i) : (Span){0}, span = file->tokens.items[i].span;
        if (gap.source)
            add_code(splicer, gap, "", i);
        if (call_of_token(file, i))
            continue;
        /* A whole body may be replaced, so tokens that only space parts share one patch. */
        while (i + 1 < edit->end && !call_of_token(file, i + 1) && gap_before(file, i + 1).source &&
               !next_at(splicer->declarations, &cursor->declaration, i + 1))
            span.end = file->tokens.items[++i].span.end;
        add_code(splicer, span, first == edit->first ? edit->text : "", first);
    }
}

static void declare(Splicer *splicer, const Edit *edit)
{
    const Preprocessed *file = splicer->file;
    if (edit->kind == EDIT_AFTER && edit->first) {
        Span place = place_after(splicer->context, text_of_token(file, edit->first - 1));
        add_lines(splicer, place, edit, directives_before(file, edit->first - 1));
        return;
    }
    size_t all = directives_before(file, edit->first);
    size_t directives = edit->kind == EDIT_PROLOGUE ? directives_before_prologue(file) : all;
    Span next = directives < all ? file->directives.items[directives].span : text_of_token(file, edit->first);
    add_lines(splicer, place_before(splicer->context, next, file, edit->first, directives), edit, directives);
}

/* Patches at one place are written in the order in which they are added. */
void patch_edits(Splicer *splicer)
{
    const Preprocessed *file = splicer->file;
    Map expanded = find_calls_to_expand(splicer);
    EditCursor cursor = {0};
    for (size_t i = 0; i < file->calls.count && expanded.count; i++)
        if (map_number(&expanded, &file->calls.items[i]))
            expand_call(splicer, &file->calls.items[i], &cursor);
    FOR_EACH (i, splicer->declarations) {
        const Edit *edit = &splicer->declarations.items[i];
        const MacroCall *call = call_around(file, edit->first);
        if (!call || !map_number(&expanded, call))
            declare(splicer, edit);
    }
    cursor = (EditCursor){0};
    FOR_EACH (i, splicer->replacements) {
        const Edit *edit = &splicer->replacements.items[i];
        if (edit->first == edit->end)
            insert(splicer, edit);
        else if (!map_number(&splicer->made_in_macro, edit))
            replace(splicer, edit, &cursor);
    }
}
