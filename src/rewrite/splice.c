/* Sorts the edits, and patches what the output needs to stand alone. The parts in splice/ do the rest. */
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "rewrite/state.h"

/* At one token: the prologue, other lines, insertions, and then replacements from the longest down. */
static uint32_t rank(const Edit *edit)
{
    if (edit->kind != EDIT_REPLACE)
        return edit->kind != EDIT_PROLOGUE;
    return edit->first == edit->end ? 2 : UINT32_MAX - edit->end;
}

static int by_token(const void *a, const void *b)
{
    const Edit *left = *(const Edit *const *)a, *right = *(const Edit *const *)b;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    if (rank(left) != rank(right))
        return rank(left) < rank(right) ? -1 : 1;
    return (left > right) - (left < right);
}

static void sort_edits(Splicer *splicer, Edits edits)
{
    Edit *copies = NEW_ARRAY(splicer->arena, Edit, edits.count);
    const Edit **order = NEW_ARRAY(splicer->arena, const Edit *, edits.count);
    FOR_EACH (i, edits) {
        copies[i] = edits.items[i];
        if (copies[i].kind == EDIT_PROLOGUE)
            copies[i].first = 0;
        order[i] = &copies[i];
    }
    qsort((void *)order, edits.count, sizeof(const Edit *), by_token);
    uint32_t covered = 0;
    FOR_EACH (i, edits) {
        const Edit *edit = order[i];
        if (edit->kind != EDIT_REPLACE) {
            PUSH(splicer->arena, splicer->declarations, *edit);
        } else if (edit->first >= covered && (edit->first < edit->end || *edit->text)) {
            PUSH(splicer->arena, splicer->replacements, *edit);
            covered = edit->end;
        }
    }
    FOR_EACH (e, splicer->replacements) {
        const Edit *edit = &splicer->replacements.items[e];
        for (uint32_t i = edit->first; i < edit->end; i++)
            map_put(&splicer->edit_of_token, &splicer->file->tokens.items[i], edit);
    }
}

static void add_directives(Splicer *splicer, Span span, const char *text)
{
    add_patch(splicer, (Patch){.kind = PATCH_DIRECTIVES, .span = span, .text = text});
}

static const char *preamble(const Splicer *splicer, TokenRanges reached)
{
    Dialect dialect = splicer->file->dialect;
    bool names_files = splicer->options.line_directives && !splicer->names_no_files &&
                       dialect.language == LANGUAGE_GLSL && !dialect.es;
    return format_string(splicer->arena, "%s%s",
                         names_files ? "#extension GL_GOOGLE_cpp_style_line_directive : require\n" : "",
                         macro_preamble(splicer, reached));
}

/* A #version that is not at the top already must move above the preamble. */
static void patch_top(Splicer *splicer, const char *text)
{
    const Preprocessed *file = splicer->file;
    Span top = {file->source, NULL, file->top, file->top};
    bool after_forced = false;
    FOR_EACH (i, file->directives) {
        const Directive *directive = &file->directives.items[i];
        const Span *span = &directive->span;
        after_forced |= directive->kind == DIRECTIVE_FORCED_INCLUDE;
        if (directive->kind != DIRECTIVE_VERSION)
            continue;
        if ((span->source != file->source || span->start >= file->top) &&
            (*text || after_forced || splicer->options.line_directives)) {
            add_directives(splicer, top,
                           intern_bytes(splicer->context, span->source->text + span->start, span->end - span->start));
            add_directives(splicer, directive_line(directive), "");
        }
        break;
    }
    if (*text || splicer->options.line_directives)
        add_directives(splicer, top, text);
}

static void patch_includes(Splicer *splicer)
{
    const Preprocessed *file = splicer->file;
    FOR_EACH (i, file->directives) {
        const Directive *directive = &file->directives.items[i];
        Patch patch = {.kind = PATCH_INCLUDE, .span = directive->span, .text = "", .included = directive->included};
        if (directive->kind == DIRECTIVE_INCLUDE ||
            (directive->kind == DIRECTIVE_ONCE && directive->span.source != file->source))
            patch.span = directive_line(directive);
        else if (directive->kind != DIRECTIVE_FORCED_INCLUDE)
            continue;
        add_patch(splicer, patch);
    }
    FOR_EACH (i, file->found_includes)
        add_patch(splicer, (Patch){.kind = PATCH_IN_MACRO, .span = file->found_includes.items[i], .text = "1"});
}

/* For each brace that is open at `next`, the namespace that it opened, or NULL. */
typedef struct OpenScopes {
    VEC(Name) open;
    uint32_t next;
} OpenScopes;

/* The edit's lines, inside the namespaces that its place is in. */
static const char *in_namespaces(const Splicer *splicer, OpenScopes *scopes, const Edit *edit)
{
    for (; scopes->next < edit->first; scopes->next++) {
        const Token *token = &splicer->file->tokens.items[scopes->next];
        if (token_spells(token, "{"))
            PUSH(splicer->arena, scopes->open,
                 scopes->next > 1 && token_spells(token - 2, "namespace") ? token[-1].text : NULL);
        else if (token_spells(token, "}") && scopes->open.count)
            scopes->open.count--;
    }
    const char *text = edit->text;
    for (size_t i = scopes->open.count; i--;)
        if (scopes->open.items[i])
            text = format_string(splicer->arena, "namespace %s {\n%s}\n", scopes->open.items[i], text);
    return text;
}

/* One of our headers that -include names declares what the user's own compiler has already, as Shadertoy's does. */
static bool stands_for_host(const Source *source)
{
    return is_built_in_path(source->path) && !source->included_at.source;
}

/* The first text of the user's that the output changes, or NULL. */
static const Span *find_change(const Splicer *splicer)
{
    const Preprocessed *file = splicer->file;
    FOR_EACH (i, splicer->replacements) {
        const Span *span = &file->tokens.items[splicer->replacements.items[i].first].span;
        if (!stands_for_host(span->source))
            return span;
    }
    FOR_EACH (i, file->calls)
        if (file->calls.items[i].is_respelt)
            return &file->calls.items[i].text;
    return NULL;
}

static Text write_only_derivatives(Splicer *splicer, TokenRanges reached)
{
    const Preprocessed *file = splicer->file;
    const Span *change = find_change(splicer);
    if (change) {
        report_error(splicer->context, change,
                     "--only-derivatives needs plain source, but no other compiler could read this as it stands");
        report_note(splicer->context, NULL,
                    "drop --only-derivatives, or take dshade's words out and name the functions with --fwd and --bwd");
    }
    Span place = {.source = source_create(splicer->arena, "", "", 0)};
    OpenScopes scopes = {0};
    TokenRanges own = {0};
    FOR_EACH (i, reached)
        if (!stands_for_host(text_of_token(file, reached.items[i].first).source))
            PUSH(splicer->arena, own, reached.items[i]);
    add_directives(splicer, place, preamble(splicer, own));
    FOR_EACH (i, splicer->declarations) {
        const Edit *edit = &splicer->declarations.items[i];
        add_patch(splicer, (Patch){PATCH_LINES, place, in_namespaces(splicer, &scopes, edit), file->directives.count,
                                   .origin = edit->origin});
    }
    return write_patched(splicer, place.source);
}

Text splice(Context *context, const Preprocessed *file, Edits edits, TokenRanges reached, SpliceOptions options)
{
    Map empty = {.arena = context->arena};
    Splicer splicer = {context, context->arena, file, options, {0}, {0}, empty, empty, empty, empty, false};
    sort_edits(&splicer, edits);
    if (options.only_derivatives)
        return write_only_derivatives(&splicer, reached);
    splicer.names_no_files = !options.line_directives && uses_line_numbers(&splicer, reached);
    splicer.options.line_directives |= splicer.names_no_files;
    patch_in_macros(&splicer);
    patch_vocabulary(&splicer);
    patch_top(&splicer, preamble(&splicer, reached));
    patch_includes(&splicer);
    patch_edits(&splicer);
    return write_patched(&splicer, file->source);
}
