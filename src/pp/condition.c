/* The arithmetic of #if, in 64 bits, as C has it. */
#include <stdlib.h>
#include <string.h>

#include "pp/state.h"

typedef struct Integer {
    uint64_t bits;
    bool is_unsigned;
} Integer;

typedef struct Evaluator {
    Preprocessor *pp;
    Tokens tokens;
    size_t next;
    Token end;
    int depth;
    int unused; /* above 0 on a side whose value does not count */
    bool failed;
} Evaluator;

static Integer read_choice(Evaluator *evaluator);

static Integer truth(bool holds)
{
    return (Integer){holds, false};
}

static const Token *peek(const Evaluator *evaluator)
{
    bool more = evaluator->next < evaluator->tokens.count && !evaluator->failed;
    return more ? &evaluator->tokens.items[evaluator->next] : &evaluator->end;
}

static bool accept(Evaluator *evaluator, const char *text)
{
    bool found = token_spells(peek(evaluator), text);
    evaluator->next += found;
    return found;
}

static Integer fail(Evaluator *evaluator, const Token *token, const char *message)
{
    if (!evaluator->failed && !evaluator->pp->stopped)
        report_error(evaluator->pp->context, &token->span, "%s", message);
    evaluator->failed = true;
    return truth(false);
}

static Integer expected(Evaluator *evaluator, const char *what)
{
    const Token *token = peek(evaluator);
    Arena *arena = evaluator->pp->scratch;
    const char *found = token->kind == TOKEN_END ? "the end of the line" : format_string(arena, "'%s'", token->text);
    return fail(evaluator, token, format_string(arena, "expected %s in this condition, but found %s", what, found));
}

static void expect(Evaluator *evaluator, const char *text)
{
    if (!accept(evaluator, text))
        expected(evaluator, format_string(evaluator->pp->scratch, "'%s'", text));
}

static Integer read_number(Evaluator *evaluator)
{
    const char *text = peek(evaluator)->text;
    bool binary = text[0] == '0' && (text[1] | 0x20) == 'b';
    char *suffix;
    uint64_t bits = binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")])
        return expected(evaluator, "an integer");
    evaluator->next++;
    return (Integer){bits, strpbrk(suffix, "uU") || bits > INT64_MAX};
}

static Integer read_character(Evaluator *evaluator)
{
    static const char letters[] = "ntr0\\'\"", meanings[] = "\n\t\r\0\\'\"";
    const char *text = peek(evaluator)->text, *letter = text[1] == '\\' ? strchr(letters, text[2]) : NULL;
    if (strlen(text) != (letter ? 4 : 3))
        return expected(evaluator, "an integer");
    evaluator->next++;
    return (Integer){(unsigned char)(letter ? meanings[letter - letters] : text[1]), false};
}

static Integer read_defined(Evaluator *evaluator)
{
    bool enclosed = accept(evaluator, "(");
    const Token *name = peek(evaluator);
    if (name->kind != TOKEN_IDENTIFIER)
        return expected(evaluator, "the name of a macro");
    evaluator->next++;
    if (enclosed)
        expect(evaluator, ")");
    Symbol *symbol = pp_symbol(evaluator->pp, name->text);
    if (!evaluator->unused)
        pp_note_test(evaluator->pp, symbol);
    return truth(symbol->macro);
}

static Tokens read_parenthesized(Evaluator *evaluator)
{
    expect(evaluator, "(");
    Tokens inside = {evaluator->tokens.items + evaluator->next, 0, 0};
    for (; peek(evaluator)->kind != TOKEN_END && !token_spells(peek(evaluator), ")"); evaluator->next++)
        inside.count++;
    expect(evaluator, ")");
    return inside;
}

static Integer read_has_include(Evaluator *evaluator, const Token *word)
{
    Preprocessor *pp = evaluator->pp;
    Tokens operand = read_parenthesized(evaluator);
    if (evaluator->failed || !pp_has_include(pp, &word->span, operand))
        return truth(false);
    const Span *close = &operand.items[operand.count].span;
    if (!word->span.expansion && !close->expansion)
        PUSH(pp->arena, pp->out->found_includes, (Span){close->source, NULL, word->span.start, close->end});
    return truth(true);
}

static Integer read_name(Evaluator *evaluator)
{
    const Token *name = &evaluator->tokens.items[evaluator->next++];
    if (token_spells(name, "defined"))
        return read_defined(evaluator);
    if (token_spells(name, "__has_include"))
        return read_has_include(evaluator, name);
    if (token_spells(name, "true") || token_spells(name, "false"))
        return truth(name->text[0] == 't' && evaluator->pp->out->dialect.language == LANGUAGE_HLSL);
    if (token_spells(peek(evaluator), "(")) {
        if (!evaluator->unused)
            return fail(evaluator, name,
                        format_string(evaluator->pp->scratch, "'%s' is not a macro; define it with -D", name->text));
        read_parenthesized(evaluator);
    }
    if (!evaluator->unused)
        pp_note_test(evaluator->pp, pp_symbol(evaluator->pp, name->text));
    return truth(false);
}

static Integer read_nested(Evaluator *evaluator, Integer (*read)(Evaluator *), bool counts)
{
    if (evaluator->depth >= MAX_NESTING)
        return fail(
            evaluator, peek(evaluator),
            format_string(evaluator->pp->scratch, "this condition is nested deeper than the limit of %d", MAX_NESTING));
    evaluator->depth++;
    evaluator->unused += !counts;
    Integer value = read(evaluator);
    evaluator->unused -= !counts;
    evaluator->depth--;
    return value;
}

static Integer read_unary(Evaluator *evaluator)
{
    const Token *token = peek(evaluator);
    if (accept(evaluator, "(")) {
        Integer value = read_nested(evaluator, read_choice, true);
        expect(evaluator, ")");
        return value;
    }
    if (accept(evaluator, "+") || accept(evaluator, "-") || accept(evaluator, "~") || accept(evaluator, "!")) {
        Integer value = read_nested(evaluator, read_unary, true);
        switch (token->text[0]) {
        case '-': return (Integer){-value.bits, value.is_unsigned};
        case '~': return (Integer){~value.bits, value.is_unsigned};
        case '!': return truth(!value.bits);
        default: return value;
        }
    }
    if (token->kind == TOKEN_NUMBER)
        return read_number(evaluator);
    if (token->kind == TOKEN_STRING && token->text[0] == '\'')
        return read_character(evaluator);
    return token->kind == TOKEN_IDENTIFIER ? read_name(evaluator) : expected(evaluator, "a value");
}

/* 0 for what is no binary operator. */
static int precedence(const Token *token)
{
    static const char *const levels[][4] = {
        {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    for (size_t level = 0; level < COUNT_OF(levels); level++)
        for (size_t i = 0; i < 4 && levels[level][i]; i++)
            if (token_spells(token, levels[level][i]))
                return (int)level + 1;
    return 0;
}

static Integer shift(bool left, Integer value, uint64_t count)
{
    uint64_t fill = !left && !value.is_unsigned && value.bits > INT64_MAX ? UINT64_MAX : 0;
    if (count > 63)
        return (Integer){fill, value.is_unsigned};
    return (Integer){left ? value.bits << count : ((value.bits ^ fill) >> count) ^ fill, value.is_unsigned};
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static Integer apply(Evaluator *evaluator, const Token *sign, Integer left, Integer right)
{
    bool is_unsigned = left.is_unsigned || right.is_unsigned, doubled = sign->text[1] == sign->text[0];
    uint64_t a = left.bits, b = right.bits;
    bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b, or_equal = sign->text[1] == '=' && a == b;
    switch (sign->text[0]) {
    case '|': return doubled ? truth(a || b) : (Integer){a | b, is_unsigned};
    case '&': return doubled ? truth(a && b) : (Integer){a & b, is_unsigned};
    case '^': return (Integer){a ^ b, is_unsigned};
    case '=': return truth(a == b);
    case '!': return truth(a != b);
    case '<': return doubled ? shift(true, left, b) : truth(less || or_equal);
    case '>': return doubled ? shift(false, left, b) : truth((!less && a != b) || or_equal);
    case '+': return (Integer){a + b, is_unsigned};
    case '-': return (Integer){a - b, is_unsigned};
    case '*': return (Integer){a * b, is_unsigned};
    default: break;
    }
    if (!b)
        return evaluator->unused ? left : fail(evaluator, sign, "this condition divides by zero");
    uint64_t times = quotient(a, b, is_unsigned);
    return (Integer){sign->text[0] == '/' ? times : a - times * b, is_unsigned};
}

static Integer read_binary(Evaluator *evaluator, int above)
{
    Integer left = read_unary(evaluator);
    for (int level; (level = precedence(peek(evaluator))) > above;) {
        const Token *sign = &evaluator->tokens.items[evaluator->next++];
        bool decided = token_spells(sign, left.bits ? "||" : "&&");
        evaluator->unused += decided;
        Integer right = read_binary(evaluator, level);
        evaluator->unused -= decided;
        left = apply(evaluator, sign, left, right);
    }
    return left;
}

static Integer read_choice(Evaluator *evaluator)
{
    Integer condition = read_binary(evaluator, 0);
    if (!accept(evaluator, "?"))
        return condition;
    Integer then = read_nested(evaluator, read_choice, condition.bits);
    expect(evaluator, ":");
    Integer otherwise = read_nested(evaluator, read_choice, !condition.bits);
    return (Integer){condition.bits ? then.bits : otherwise.bits, then.is_unsigned || otherwise.is_unsigned};
}

static bool evaluate(Evaluator evaluator)
{
    Integer value = read_choice(&evaluator);
    if (peek(&evaluator)->kind != TOKEN_END)
        expected(&evaluator, "an operator");
    return value.bits && !evaluator.failed;
}

/* Gives whether the condition has __VERSION__ in it. */
static bool set_version(Evaluator evaluator, int version)
{
    bool found = false;
    FOR_EACH (i, evaluator.tokens) {
        Token *token = &evaluator.tokens.items[i];
        if (token->span.expansion && !strcmp(token->span.expansion->macro, "__VERSION__")) {
            token->text = intern_format(evaluator.pp->context, "%d", version);
            found = true;
        }
    }
    return found;
}

/* The last version on the way to `end` under which the condition is still `holds`. */
static int last_alike(Evaluator evaluator, bool holds, int end, int step)
{
    int version = evaluator.pp->out->assumed_version;
    for (; version != end; version += step)
        if (!set_version(evaluator, version + step))
            return end;
        else if (evaluate(evaluator) != holds)
            break;
    return version;
}

bool pp_evaluate(Preprocessor *pp, const Span *directive, Tokens line)
{
    Span end = {directive->source, NULL, directive->end, directive->end};
    Evaluator evaluator = {.pp = pp, .tokens = pp_expand_list(pp, line), .end = {.text = "", .span = end}};
    bool holds = evaluate(evaluator);
    if (pp->out->assumed_version && !pp->stopped) {
        size_t reported = pp->context->diagnostics.count;
        Versions *versions = &pp->testing->versions;
        versions->least = last_alike(evaluator, holds, versions->least, -VERSION_STEP);
        versions->most = last_alike(evaluator, holds, versions->most, VERSION_STEP);
        withdraw_errors(pp->context, reported);
    }
    return holds;
}
