#include "pp/lex.h"

#include <string.h>

#include "base/diagnostic.h"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

bool is_identifier_byte(char byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || is_digit(byte) || byte == '_' || (byte & 0x80);
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static char byte_at(const Source *source, uint32_t at)
{
    if (at < source->length)
        return source->text[at];
    return '\0';
}

/* `at`, or the first place after it that is no line continuation. */
static uint32_t skip_joins(const Source *source, uint32_t at)
{
    while (byte_at(source, at) == '\\') {
        uint32_t after = at + 1;
        while (is_one_of(byte_at(source, after), " \t"))
            after++;
        uint32_t line_end = line_end_length(source, after);
        if (!line_end)
            break;
        at = after + line_end;
    }
    return at;
}

static char peek(const Lexer *lexer)
{
    char byte = byte_at(lexer->source, lexer->at);
    if (byte == '\\')
        return byte_at(lexer->source, skip_joins(lexer->source, lexer->at));
    return byte;
}

static char take(Lexer *lexer)
{
    lexer->at = skip_joins(lexer->source, lexer->at);
    if (lexer->at < lexer->source->length)
        return lexer->source->text[lexer->at++];
    return '\0';
}

static bool take_if(Lexer *lexer, char byte)
{
    return peek(lexer) == byte && take(lexer);
}

static bool at_line_end(Lexer *lexer)
{
    lexer->at = skip_joins(lexer->source, lexer->at);
    char byte = byte_at(lexer->source, lexer->at);
    return byte == '\n' || byte == '\r' || lexer->at >= lexer->source->length;
}

static bool skip_comment(Lexer *lexer)
{
    uint32_t start = lexer->at++;
    if (take_if(lexer, '/')) {
        while (!at_line_end(lexer))
            lexer->at++;
        return true;
    }
    if (!take_if(lexer, '*')) {
        lexer->at = start;
        return false;
    }
    while (lexer->at < lexer->source->length)
        if (lexer->source->text[lexer->at++] == '*' && take_if(lexer, '/'))
            return true;
    report_error(lexer->context, &(Span){lexer->source, NULL, start, start + 2}, "this comment has no closing '*/'");
    return true;
}

/* The bytes of a no-break space, as pasted text has, or of a byte-order mark, as joined files have; else 0. */
static uint32_t wide_space_length(const Lexer *lexer)
{
    const char *text = lexer->source->text + lexer->at;
    size_t left = lexer->source->length - lexer->at;
    if (left < 2 || !(*text & 0x80))
        return 0;
    return !memcmp(text, "\xC2\xA0", 2) ? 2 : left > 2 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
}

bool lex_skip_space(Lexer *lexer)
{
    while (!at_line_end(lexer)) {
        char byte = lexer->source->text[lexer->at];
        if (byte == ' ' || byte == '\t' || byte == '\f' || byte == '\v' || !byte)
            lexer->at++;
        else if (wide_space_length(lexer))
            lexer->at += wide_space_length(lexer);
        else if (byte != '/' || !skip_comment(lexer))
            return true;
    }
    return false;
}

static void scan_number(Lexer *lexer, char first)
{
    char exponent = first == '0' && (peek(lexer) | 0x20) == 'x' ? 'p' : 'e';
    for (char last = first, next; (next = peek(lexer)) && !wide_space_length(lexer); last = take(lexer))
        if (!is_identifier_byte(next) && next != '.' && !(is_one_of(next, "+-") && (last | 0x20) == exponent))
            break;
}

/* A token's text ends at a NUL, so no token may hold one. */
static bool string_may_go_on(Lexer *lexer)
{
    return !at_line_end(lexer) && peek(lexer);
}

/* A quote with no partner on its line is a token of its own: prose in #error and in skipped text has them. */
static TokenKind scan_string(Lexer *lexer, char quote)
{
    uint32_t start = lexer->at;
    while (string_may_go_on(lexer)) {
        char byte = take(lexer);
        if (byte == quote)
            return TOKEN_STRING;
        if (byte == '\\' && string_may_go_on(lexer))
            take(lexer);
    }
    lexer->at = start;
    return TOKEN_OTHER;
}

static void scan_ellipsis(Lexer *lexer)
{
    Lexer ahead = *lexer;
    if (take(&ahead) == '.' && take_if(&ahead, '.'))
        *lexer = ahead;
}

static TokenKind scan_punctuation(Lexer *lexer, char first)
{
    switch (first) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case ';':
    case '?':
    case '~': break;
    case '.': scan_ellipsis(lexer); break;
    case '#':
    case ':': take_if(lexer, first); break;
    case '<':
    case '>':
        take_if(lexer, first);
        take_if(lexer, '=');
        break;
    case '+':
    case '-':
    case '&':
    case '|':
    case '^':
        if (!take_if(lexer, first) && !(first == '-' && take_if(lexer, '>')))
            take_if(lexer, '=');
        break;
    case '*':
    case '/':
    case '%':
    case '=':
    case '!': take_if(lexer, '='); break;
    default: return TOKEN_OTHER;
    }
    return TOKEN_PUNCTUATION;
}

static TokenKind scan(Lexer *lexer)
{
    char first = take(lexer);
    if (is_digit(first) || (first == '.' && is_digit(peek(lexer)))) {
        scan_number(lexer, first);
        return TOKEN_NUMBER;
    }
    if (is_identifier_byte(first)) {
        while (is_identifier_byte(peek(lexer)) && !wide_space_length(lexer))
            take(lexer);
        return TOKEN_IDENTIFIER;
    }
    return first == '"' || first == '\'' ? scan_string(lexer, first) : scan_punctuation(lexer, first);
}

static Name spelling(const Lexer *lexer, uint32_t start)
{
    const char *bytes = lexer->source->text + start;
    if (!memchr(bytes, '\\', lexer->at - start))
        return intern_bytes(lexer->context, bytes, lexer->at - start);
    Text joined = {.arena = lexer->context->arena};
    for (uint32_t at = start; (at = skip_joins(lexer->source, at)) < lexer->at; at++)
        text_append(&joined, lexer->source->text + at, 1);
    return intern_bytes(lexer->context, joined.bytes, joined.length);
}

Lexer lexer_at(Context *context, const Source *source, uint32_t at)
{
    uint32_t first = source->line_starts.items[0];
    return (Lexer){context, source, at > first ? at : first, at <= first};
}

Token lex_in_line(Lexer *lexer)
{
    uint32_t before = skip_joins(lexer->source, lexer->at);
    bool found = lex_skip_space(lexer);
    uint32_t start = lexer->at;
    if (!found)
        return (Token){.text = "", .span = {lexer->source, NULL, start, start}, .kind = TOKEN_END};
    Token token = {.starts_line = lexer->starts_line, .follows_space = lexer->starts_line || start > before};
    token.kind = scan(lexer);
    token.text = spelling(lexer, start);
    token.span = (Span){lexer->source, NULL, start, lexer->at};
    lexer->starts_line = false;
    return token;
}

Token lex(Lexer *lexer)
{
    for (;; lexer->starts_line = true) {
        Token token = lex_in_line(lexer);
        if (token.kind != TOKEN_END || lexer->at >= lexer->source->length)
            return token;
        lexer->at += line_end_length(lexer->source, lexer->at);
    }
}

uint32_t lex_skip_line(Lexer *lexer)
{
    uint32_t end = lexer->at;
    for (; lex_skip_space(lexer); end = lexer->at)
        scan(lexer);
    return end;
}

Tokens lex_string(Context *context, const char *string)
{
    Lexer lexer = lexer_at(context, source_create(context->arena, "<generated>", string, strlen(string)), 0);
    Tokens tokens = {0};
    for (Token token; (token = lex(&lexer)).kind != TOKEN_END;)
        PUSH(context->arena, tokens, token);
    return tokens;
}

bool would_join(char last, char first)
{
    if (is_identifier_byte(last))
        return is_identifier_byte(first);
    return (last == first && is_one_of(last, "+-&|^<>:#/.")) || (first == '=' && is_one_of(last, "+-*/%&|^<>=!")) ||
           (last == '/' && first == '*') || (last == '-' && first == '>') || (last == '.' && is_digit(first));
}

bool tokens_would_join(const Token *left, const Token *right)
{
    char last = left->text[strlen(left->text) - 1], first = right->text[0];
    bool extends_number =
        first == '.' || is_identifier_byte(first) || (is_one_of(first, "+-") && is_one_of(last, "eEpP"));
    return would_join(last, first) || (left->kind == TOKEN_NUMBER && extends_number);
}

bool token_spells(const Token *token, const char *text)
{
    return token->text[0] == text[0] && !strcmp(token->text, text);
}
