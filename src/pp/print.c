/* What -E writes. */
#include "pp/state.h"

static void start_line(Text *text)
{
    if (text->length && text->bytes[text->length - 1] != '\n')
        text_add(text, "\n");
}

static void add_indent(Text *text, const Span *span)
{
    const char *bytes = span->source->text;
    uint32_t start = span->source->line_starts.items[physical_line(span->source, span->start) - 1];
    for (uint32_t at = start; at < span->start && (bytes[at] == ' ' || bytes[at] == '\t'); at++)
        text_append(text, bytes + at, 1);
}

static void add_directive(Text *text, const Directive *directive)
{
    const Span *span = &directive->span;
    if (directive->kind != DIRECTIVE_VERSION && directive->kind != DIRECTIVE_EXTENSION &&
        directive->kind != DIRECTIVE_PRAGMA)
        return;
    start_line(text);
    text_append(text, span->source->text + span->start, span->end - span->start);
    start_line(text);
}

Text preprocessed_text(Context *context, const Preprocessed *file)
{
    Text text = {.arena = context->arena};
    size_t next = 0;
    FOR_EACH (i, file->tokens) {
        const Token *token = &file->tokens.items[i];
        for (; next < file->directives.count && file->directives.items[next].token <= i; next++)
            add_directive(&text, &file->directives.items[next]);
        if (token->starts_line)
            start_line(&text);
        if (token->kind == TOKEN_END)
            break;
        if (token->starts_line)
            add_indent(&text, span_outermost(&token->span));
        else if (i && (token->follows_space || tokens_would_join(token - 1, token)))
            text_add(&text, " ");
        text_add(&text, token->text);
    }
    return text;
}
