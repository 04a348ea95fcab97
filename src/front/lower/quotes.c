#include "front/lower/quotes.h"

#include <string.h>

enum { LONGEST_QUOTE = 480, LONGEST_CONSTANT = 40 };

/* On one line, and with nothing that could end a comment, join the next line to it, or start a trigraph. */
static void add_as_text(Text *text, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length && text->length <= LONGEST_QUOTE; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        char letter = byte <= ' ' || byte == '\\' ? ' ' : byte > '~' ? '_' : bytes[i];
        char last = text->length ? text->bytes[text->length - 1] : ' ';
        if ((last == '?' && letter == '?') || (last == '*' && letter == '/') || (last == '/' && letter == '*'))
            text_add(text, " ");
        if (letter != ' ' || last != ' ')
            text_append(text, &letter, 1);
    }
}

/* A macro stays unexpanded, unless it also made tokens outside the range. */
static const char *quote(const Front *front, uint32_t first, uint32_t end, const char *ending)
{
    Arena *scratch = arena_create_under(front->arena);
    Text text = {.arena = scratch};
    for (uint32_t at = first; at < end && text.length <= LONGEST_QUOTE; at++) {
        const MacroCall *call = call_of_token(front->file, at);
        const Token *token = &front->tokens[at];
        if (at > first && (token->follows_space || token->starts_line))
            add_as_text(&text, " ", 1);
        if (call && call->first >= first && call->end <= end) {
            add_as_text(&text, call->text.source->text + call->text.start, call->text.end - call->text.start);
            at = call->end - 1;
        } else {
            add_as_text(&text, token->text, strlen(token->text));
        }
    }
    const char *quoted = format_string(front->arena, "%.*s%s", LONGEST_QUOTE, text_string(&text),
                                       text.length > LONGEST_QUOTE ? " ..." : ending);
    arena_destroy(scratch);
    return quoted;
}

void start_statement(Front *front, uint32_t first, uint32_t end, Name target)
{
    Body *body = front->now.body;
    if (!front->module->keeps_statements || front->now.typing_only)
        return;
    if (!body->literals) {
        body->literals = NEW(front->arena, Map);
        body->literals->arena = front->arena;
    }
    Statement *statement = front->now.builder->statement = NEW(front->arena, Statement);
    *statement = (Statement){first < end ? quote(front, first, end, ";") : NULL, target, .of_function = body->literals,
                             .site = &body->function->output.site};
}

static Name assigned_name(const Expr *expr)
{
    if (expr->kind != EXPR_ASSIGN && expr->word != W_INCREMENT && expr->word != W_DECREMENT)
        return NULL;
    for (expr = expr->left; expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER; expr = expr->left)
        if (expr->kind == EXPR_MEMBER && strlen(expr->path.name) > strspn(expr->path.name, "xyzwrgbastpq"))
            return expr->path.name;
    return expr->kind == EXPR_NAME ? expr->path.name : NULL;
}

void lower_expression_statement(Front *front)
{
    uint32_t first = front->now.at;
    const Expr *expr = parse_expression(front);
    start_statement(front, first, front->now.at, assigned_name(expr));
    lower(front, expr);
}

void note_letters(Front *front, const char *letters)
{
    Statement *statement = front->now.builder->statement;
    if (statement)
        statement->letters = !statement->letters || statement->letters == letters ? letters : "xyzw";
}

/* Whether the macro means the same wherever a derivative may stand, and generated code has no other use for its name.
 * Keywords, lanes and the names that dshade makes up have no capitals. */
static bool is_lasting(Front *front, const Symbol *symbol)
{
    const Macro *macro = symbol->macro;
    if (!macro || macro->takes_arguments || macro->origin == MACRO_PREDEFINED)
        return false;
    size_t definitions = macro->origin == MACRO_OF_OPTION;
    FOR_EACH (i, symbol->definitions)
        definitions += !symbol->definitions.items[i].skipped && symbol->definitions.items[i].macro != symbol->given;
    Name name = symbol->name;
    return definitions == 1 && map_number(&front->module->used_names, name) == ONLY_A_MACRO &&
           strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !map_get(&front->language.functions, name) &&
           !map_get(&front->language.methods, name) && !map_get(&front->language.types, name);
}

/* Whether it is made of numbers, operators, scalar types and whole macros that last. */
static bool can_quote_constant(Front *front, uint32_t first, uint32_t end)
{
    if (end - first > LONGEST_CONSTANT)
        return false;
    for (uint32_t at = first; at < end; at++) {
        const MacroCall *call = call_of_token(front->file, at);
        const Type *type = map_get(&front->language.types, text_at(front, at));
        if (front->tokens[at].kind == TOKEN_IDENTIFIER && (!type || type->kind != TYPE_SCALAR))
            return false;
        if ((call && (call->first < first || call->end > end)) || is_hexadecimal_real(front, at))
            return false;
        for (size_t i = 0; call && call->first == at && i < call->expanded.count; i++)
            if (!is_lasting(front, call->expanded.items[i]))
                return false;
    }
    return true;
}

static void keep_macros(Front *front, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++) {
        const MacroCall *call = call_of_token(front->file, at);
        for (size_t i = 0; call && call->first == at && i < call->expanded.count; i++)
            map_put_number(&front->module->kept_macros, call->expanded.items[i]->name, 1);
    }
}

static bool is_enclosed(const Front *front, uint32_t first, uint32_t end)
{
    return word_at(front, first) == W_PAREN && front->partner[first] == end - 1;
}

static Grip grip_of(const Expr *expr)
{
    if (expr->kind != EXPR_BINARY)
        return expr->kind == EXPR_PREFIX || expr->kind == EXPR_CAST ? GRIP_OF_PREFIX
               : expr->kind == EXPR_CHOICE                          ? GRIP_LOOSE
                                                                    : GRIP_OF_NAME;
    return expr->word == W_STAR || expr->word == W_SLASH ? GRIP_OF_PRODUCT : GRIP_LOOSE;
}

void note_spelling(Front *front, const Expr *expr, Operand operand)
{
    Statement *statement = front->now.builder->statement;
    const Value *value = operand.value;
    if (!statement || !value || value->kind != VALUE_CONSTANT || value->type->kind != TYPE_SCALAR ||
        type_is_bool(value->type) || value->type->name || expr->first == expr->end)
        return;
    uint32_t first = expr->first, end = expr->end;
    while (is_enclosed(front, first, end) && !call_of_token(front->file, first)) {
        first++;
        end--;
    }
    const MacroCall *call = call_of_token(front->file, first);
    if (call && (call->first < first || call->end > end) && can_quote_constant(front, call->first, call->end))
        return; /* the expression around it may be the whole macro */
    Literal literal = {value, .grip = is_enclosed(front, first, end) ? GRIP_OF_NAME : grip_of(expr)};
    if (expr->kind == EXPR_NAME && expr->path.decl && expr->path.decl->kind != DECL_GLOBAL) {
        literal.is_local = expr->path.decl->kind == DECL_LOCAL;
        literal.text = literal.is_local ? expr->path.name : NULL;
    } else if ((call || expr->kind != EXPR_LITERAL) && can_quote_constant(front, first, end)) {
        literal.text = quote(front, first, end, "");
        keep_macros(front, first, end);
    }
    note_literal(front->arena, statement, literal);
}
