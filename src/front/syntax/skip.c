/* Stepping over pieces of syntax by their shape alone. None of this looks up a name. */
#include "front/syntax/skip.h"

static bool opens(Word word)
{
    return word >= W_PAREN && word <= W_BRACE;
}

static bool ends_group(Word word)
{
    return word == W_END || word == W_SEMICOLON || (word >= W_CLOSE_PAREN && word <= W_CLOSE_BRACE);
}

uint32_t skip_token(const Front *front, uint32_t at)
{
    return opens(word_at(front, at)) ? front->partner[at] + 1 : at + 1;
}

uint32_t skip_angles(const Front *front, uint32_t at)
{
    enum { LONGEST = 1024 };
    if (word_at(front, at) != W_LESS)
        return at;
    int depth = 0;
    for (uint32_t next = at, steps = 0; steps < LONGEST; next = skip_token(front, next), steps++) {
        Word word = word_at(front, next);
        if (ends_group(word) || word == W_BRACE)
            break;
        depth += word == W_LESS ? 1 : word == W_GREATER ? -1 : word == W_SHIFT_RIGHT ? -2 : 0;
        if (depth <= 0)
            return next + 1;
    }
    return at;
}

uint32_t skip_attributes(const Front *front, uint32_t at)
{
    while (word_at(front, at) == W_BRACKET)
        at = skip_token(front, at);
    return at;
}

/* Many qualifiers are also good names for variables, so one counts only where a name follows. */
uint32_t skip_qualifiers(const Front *front, uint32_t at, Qualifiers *found)
{
    for (;;) {
        at = skip_attributes(front, at);
        Word word = word_at(front, at), next = word_at(front, at + 1);
        if ((word == W_LAYOUT || word == W_FOR_TARGET) && next == W_PAREN) {
            at = skip_token(front, at + 1);
            continue;
        }
        if (word < FIRST_QUALIFIER || word > LAST_QUALIFIER || (next < W_NAME && next != W_SCOPE))
            return at;
        if (found)
            *found |= QUALIFIER(word);
        at++;
    }
}

uint32_t skip_type_name(const Front *front, uint32_t at)
{
    Word word = word_at(front, at);
    if ((word == W_UNSIGNED || word == W_TYPENAME || word == W_STRUCT || word == W_ENUM) && is_name(front, at + 1))
        at++;
    at += word_at(front, at) == W_SCOPE;
    while (is_name(front, at)) {
        at = skip_angles(front, at + 1);
        while (word_at(front, at) == W_DOT && is_name(front, at + 1) &&
               (word_at(front, at + 1) < W_DZERO || word_at(front, at + 1) > W_DADD))
            at += 2;
        if (word_at(front, at) != W_SCOPE)
            break;
        at++;
    }
    return at;
}

uint32_t skip_type(const Front *front, uint32_t at)
{
    return skip_attributes(front, skip_type_name(front, at));
}

/* Whether the `<` at `at` opens a template's arguments, as in `vector<float, 2>(…)`, and is no comparison. */
static bool opens_arguments(const Front *front, uint32_t at)
{
    if (!front->hlsl || !is_name(front, at - 1))
        return false;
    uint32_t end = skip_angles(front, at);
    Word before = word_at(front, at - 1), after = word_at(front, end);
    bool known = before == W_VECTOR || before == W_MATRIX || before == W_PAIR || before == W_ARRAY ||
                 before == W_CREATE_OBJECT || before == W_TUPLE ||
                 map_number(&front->slang.struct_templates, text_at(front, at - 1));
    for (const Decl *decl = map_get(&front->namesakes, text_at(front, at - 1)); decl; decl = decl->namesake)
        known = known || decl->template_at;
    return end != at && (known || after == W_SCOPE);
}

uint32_t skip_item(const Front *front, uint32_t at)
{
    for (Word word; !ends_group(word = word_at(front, at)) && word != W_COMMA;)
        at = word == W_LESS && opens_arguments(front, at) ? skip_angles(front, at) : skip_token(front, at);
    return at;
}

static uint32_t skip_to_semicolon(const Front *front, uint32_t at)
{
    for (Word word; (word = word_at(front, at)) != W_END && word != W_CLOSE_BRACE; at = skip_token(front, at))
        if (word == W_SEMICOLON)
            return at + 1;
    return at;
}

uint32_t skip_statement(Front *front, uint32_t at)
{
    VEC(Word) open = {0}; /* each `if` and `do` whose end is still to come */
    for (;;) {
        at = skip_attributes(front, at);
        Word word = word_at(front, at);
        if (word == W_IF || word == W_DO)
            PUSH(front->arena, open, word);
        if (word == W_IF || word == W_FOR || word == W_WHILE || word == W_SWITCH || word == W_DO) {
            at = word == W_DO ? at + 1 : skip_token(front, at + 1);
            continue;
        }
        at = word == W_BRACE ? skip_token(front, at) : skip_to_semicolon(front, at);
        for (; open.count && (LAST(open) == W_DO || word_at(front, at) != W_ELSE); open.count--)
            at = LAST(open) == W_DO ? skip_to_semicolon(front, at) : at;
        if (!open.count)
            return at;
        open.count--;
        at++;
    }
}

uint32_t find_attribute(const Front *front, uint32_t first, uint32_t end, Word word)
{
    for (uint32_t at = first + 1; at < end; at++) {
        Word before = word_at(front, at - 1);
        if (word_at(front, at) == word &&
            (before == W_BRACKET || before == W_COMMA || before == W_SCOPE || before == W_PAREN))
            return at;
    }
    return 0;
}

uint32_t find_initializer(const Front *front, uint32_t at)
{
    for (Word word; !ends_group(word = word_at(front, at)) && word != W_COMMA; at = skip_token(front, at))
        if (word == W_ASSIGN)
            return at;
    return 0;
}

Name operator_name(const Front *front, uint32_t at)
{
    return intern_format(front->context, "operator%s%s", text_at(front, at + 1),
                         skip_token(front, at + 1) > at + 2 ? text_at(front, at + 2) : "");
}

bool declares_variable(const Front *front, uint32_t at)
{
    return word_at(front, at - 1) == W_NAME && word_at(front, at + 1) != W_PAREN;
}

uint32_t end_of_scope(const Front *front, uint32_t at)
{
    while (at < front->end && word_at(front, at) != W_CLOSE_BRACE && word_at(front, at) != W_CLOSE_PAREN)
        at = skip_token(front, at);
    if (word_at(front, at) != W_CLOSE_PAREN)
        return at;
    while (at < front->end && word_at(front, at) != W_BRACE && word_at(front, at) != W_SEMICOLON)
        at++;
    return word_at(front, at) == W_BRACE ? front->partner[at] : at;
}

bool changes_operand(Word word)
{
    return word == W_INCREMENT || word == W_DECREMENT || (word >= W_BAR_ASSIGN && word <= W_ASSIGN);
}
