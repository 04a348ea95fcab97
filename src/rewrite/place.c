/* From the numbers of tokens to places in the text. */
#include "base/search.h"
#include "rewrite/state.h"

const MacroCall *call_around(const Preprocessed *file, uint32_t token)
{
    const MacroCall *call = call_of_token(file, token);
    return call && call->first < token ? call : NULL;
}

Span text_of_token(const Preprocessed *file, uint32_t token)
{
    const MacroCall *call = call_of_token(file, token);
    return call ? call->text : file->tokens.items[token].span;
}

size_t directives_before(const Preprocessed *file, uint32_t token)
{
    return COUNT_UP_TO_BY(file->directives, token, token);
}

const char *first_byte(const Token *token)
{
    return token->span.source->text + token->span.start;
}

static Span empty_span(const Source *source, uint32_t at)
{
    return (Span){source, NULL, at, at};
}

uint32_t skip_blanks(const Source *source, uint32_t at, size_t limit)
{
    while (at < limit && (source->text[at] == ' ' || source->text[at] == '\t'))
        at++;
    return at;
}

uint32_t line_start(const Source *source, uint32_t at)
{
    return source->line_starts.items[physical_line(source, at) - 1];
}

Span place_after(Context *context, Span text)
{
    Lexer lexer = lexer_at(context, text.source, text.end);
    if (lex_skip_space(&lexer))
        return empty_span(text.source, text.end);
    return empty_span(text.source, lexer.at + line_end_length(text.source, lexer.at));
}

/* The end of the last token or directive before `text` in its source. */
static uint32_t gap_start(Span text, const Preprocessed *file, uint32_t token, size_t directives)
{
    Span previous = token ? text_of_token(file, token - 1) : (Span){0};
    uint32_t start = previous.source == text.source ? previous.end : 0;
    while (directives--) {
        const Directive *directive = &file->directives.items[directives];
        if (start && directive->token < token)
            break;
        if (directive->span.source == text.source && directive->span.end <= text.start)
            return directive->span.end > start ? directive->span.end : start;
    }
    return start;
}

Span place_before(Context *context, Span text, const Preprocessed *file, uint32_t token, size_t directives)
{
    const Source *source = text.source;
    Lexer lexer = lexer_at(context, source, gap_start(text, file, token, directives));
    if (lexer.at != line_start(source, lexer.at)) {
        if (lex_skip_space(&lexer))
            return empty_span(source, lexer.at);
        lexer.at += line_end_length(source, lexer.at);
    }
    uint32_t place = lexer.at;
    for (uint32_t line = place; line < source->length && !lex_skip_space(&lexer); line = lexer.at) {
        bool is_blank = skip_blanks(source, line, source->length) == lexer.at;
        lexer.at += line_end_length(source, lexer.at);
        if (is_blank)
            place = lexer.at;
    }
    return empty_span(source, place);
}

/* Whether a later -D could make the text inside it inactive, and yet leave the rest of the file. */
static bool is_optional(const Conditional *conditional)
{
    for (; conditional; conditional = conditional->parent)
        if (!conditional->tested.count || !conditional->tested.items[0]->guards_include)
            return true;
    return false;
}

size_t directives_before_prologue(const Preprocessed *file)
{
    size_t all = directives_before(file, 0);
    for (size_t count = all; count; count--) {
        const Directive *last = &file->directives.items[count - 1];
        if (!is_optional(last->conditional))
            return count;
        if (last->kind == DIRECTIVE_VERSION || last->kind == DIRECTIVE_EXTENSION)
            return all;
    }
    return 0;
}

Span directive_line(const Directive *directive)
{
    Span line = directive->span;
    uint32_t start = line_start(line.source, line.start), end = skip_blanks(line.source, line.end, line.source->length);
    if (skip_blanks(line.source, start, line.start) == line.start)
        line.start = start;
    line.end = end + line_end_length(line.source, end);
    return line;
}
