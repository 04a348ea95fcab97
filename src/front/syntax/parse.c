/* Parses an expression into a tree. */
#include <string.h>

#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

/* clang-format off */
static const struct {
    int precedence;
    Op op;
} binaries[WORD_COUNT] = {
    [W_OR] = {1, OP_OR}, [W_XOR] = {2, OP_NOT_EQUAL}, [W_AND] = {3, OP_AND},
    [W_BAR] = {4, OP_BIT_OR}, [W_CARET] = {5, OP_BIT_XOR}, [W_AMPERSAND] = {6, OP_BIT_AND},
    [W_EQUAL] = {7, OP_EQUAL}, [W_NOT_EQUAL] = {7, OP_NOT_EQUAL},
    [W_LESS] = {8, OP_LESS}, [W_LESS_EQUAL] = {8, OP_LESS_EQUAL},
    [W_GREATER] = {8, OP_GREATER}, [W_GREATER_EQUAL] = {8, OP_GREATER_EQUAL},
    [W_SHIFT_LEFT] = {9, OP_SHIFT_LEFT}, [W_SHIFT_RIGHT] = {9, OP_SHIFT_RIGHT},
    [W_PLUS] = {10, OP_ADD}, [W_MINUS] = {10, OP_SUB},
    [W_STAR] = {11, OP_MUL}, [W_SLASH] = {11, OP_DIV}, [W_PERCENT] = {11, OP_REM},
};
/* clang-format on */

Op binary_op(Word word)
{
    return binaries[word].op;
}

static Expr *node(Front *front, ExprKind kind, uint32_t token, Expr *left, Expr *right)
{
    Expr *expr = NEW(front->arena, Expr);
    *expr = (Expr){.kind = kind, .word = word_at(front, token), .token = token, .left = left, .right = right};
    expr->may_write = kind == EXPR_ASSIGN || kind == EXPR_CALL || expr->word == W_INCREMENT ||
                      expr->word == W_DECREMENT || (left && left->may_write) || (right && right->may_write);
    return expr;
}

static void add_item(Front *front, Expr *expr, Expr *item)
{
    PUSH(front->arena, expr->items, item);
    expr->may_write = expr->may_write || item->may_write;
}

/* What stands between brackets, where a `>` is an operator again. */
static Expr *parse_enclosed(Front *front, Expr *(*parse)(Front *))
{
    bool in_angles = front->now.in_angles;
    front->now.in_angles = false;
    Expr *expr = parse(front);
    front->now.in_angles = in_angles;
    return expr;
}

static Expr *parse_arguments(Front *front, Expr *expr)
{
    expect(front, W_PAREN, "'('");
    if (!strcmp(text_at(front, front->now.at), "void") && word_at(front, front->now.at + 1) == W_CLOSE_PAREN)
        front->now.at++;
    for (bool more = peek(front) != W_CLOSE_PAREN; more;
         more = take(front, W_COMMA) && !(file_uses_slang(front) && peek(front) == W_CLOSE_PAREN))
        add_item(front, expr, parse_enclosed(front, parse_initializer));
    expect(front, W_CLOSE_PAREN, "',' or ')' after the argument");
    return expr;
}

static Expr *member(Front *front, Expr *whole, uint32_t token, Name name)
{
    Expr *expr = node(front, EXPR_MEMBER, token, whole, NULL);
    expr->path = (Path){.name = name, .token = token};
    return expr;
}

static Expr *parse_number(Front *front)
{
    Expr *expr = node(front, EXPR_LITERAL, front->now.at++, NULL, NULL);
    if (!strcmp(text_at(front, front->now.at), "#"))
        unsupported(front, expr->token, "'#INF'", "write asfloat(0x7f800000)");
    const char *rest;
    read_number(front, expr, &rest);
    for (size_t length; (length = strcspn(rest, ".")); rest += length + (rest[length] == '.'))
        expr = member(front, expr, expr->token, intern_bytes(front->context, rest, length));
    return expr;
}

static Expr *literal(Front *front, uint32_t token, Value *value)
{
    Expr *expr = node(front, EXPR_LITERAL, token, NULL, NULL);
    expr->value = value;
    return expr;
}

/* Whether the token is that word, and the file has not taken it for a name of its own. */
static bool is_keyword(Front *front, Word word)
{
    return peek(front) == word && !lookup(front, text_at(front, front->now.at), front->now.at);
}

static Expr *parse_sizeof(Front *front)
{
    uint32_t token = front->now.at++;
    expect(front, W_PAREN, "'(' after 'sizeof'");
    const Type *type = starts_type(front, front->now.at) ? parse_type(front) : NULL;
    if (!type || !type_is_numeric(innermost(type)) || scalar_bytes(innermost(type)->scalar) < sizeof(float))
        unsupported(front, token, "'sizeof' of anything but a type of 32- or 64-bit numbers", "write the size out");
    expect(front, W_CLOSE_PAREN, "')' after the type");
    return literal(front, token,
                   constant(front->module, type_scalar(front->types, SCALAR_UINT), (double)type_bytes(type)));
}

/* `S.name`, as Slang spells a static member, or `S.dzero`. */
static Expr *parse_type_member(Front *front, const Type *type)
{
    uint32_t token = front->now.at;
    Name name = expect_name(front, "the name of a member");
    Decl *decl = find_member(front, type, name);
    Value *known = decl || !file_uses_slang(front) ? NULL : constant_of_type(front, type, name);
    if (known) {
        note_habit(front, token);
        if (!strcmp(name, "getPi") && !(take(front, W_PAREN) && take(front, W_CLOSE_PAREN)))
            fail_expected(front, "'()' after 'getPi'");
        return literal(front, token, known);
    }
    Expr *expr = node(front, decl ? EXPR_NAME : EXPR_TYPE_MEMBER, token, NULL, NULL);
    if (!decl && expr->word != W_DZERO && expr->word != W_DADD)
        fail(front, token, "'%s' has no member '%s'", spell(front, type), name);
    expr->path = (Path){.decl = decl, .name = name, .token = token, .within = decl ? decl->scope : NULL};
    if (decl && decl->kind == DECL_FUNCTION && peek(front) == W_LESS)
        expr->path.arguments = parse_template_arguments(front);
    expr->type = type;
    return expr;
}

static Expr *parse_after_type(Front *front)
{
    uint32_t token = front->now.at;
    const Type *type = parse_type(front);
    if (take(front, W_DOT) || take(front, W_SCOPE))
        return parse_type_member(front, type);
    if (peek(front) != W_PAREN)
        fail(front, token, "expected an expression, found the type '%s'", spell(front, type));
    Expr *expr = node(front, EXPR_CONSTRUCT, token, NULL, NULL);
    expr->type = type;
    return parse_arguments(front, expr);
}

static Expr *parse_name(Front *front)
{
    bool takes_types = is_keyword(front, W_DIFF_PAIR) || is_keyword(front, W_CREATE_OBJECT);
    Path path = parse_path(front);
    takes_types |= !path.decl && file_uses_slang(front) && map_get(&front->language.functions, path.name);
    if (takes_types && peek(front) == W_LESS)
        path.arguments = parse_template_arguments(front);
    else if (!path.decl && front->hlsl && peek(front) == W_LESS && starts_type(front, front->now.at + 1) &&
             skip_angles(front, front->now.at) > front->now.at)
        fail_undeclared(front, &path, "name");
    Expr *expr = node(front, EXPR_NAME, path.token, NULL, NULL);
    expr->path = path;
    return expr;
}

static Expr *parse_member(Front *front, Expr *whole);

Expr *parse_callee(Front *front)
{
    if (starts_type(front, front->now.at))
        return parse_after_type(front);
    if (!is_keyword(front, W_FWD_DIFF) && !is_keyword(front, W_BWD_DIFF))
        return parse_name(front);
    descend(front);
    uint32_t token = front->now.at++;
    expect(front, W_PAREN, "'(' and the name of a function");
    Expr *expr = node(front, EXPR_DERIVATIVE, token, parse_callee(front), NULL);
    while (file_uses_slang(front) && take(front, W_DOT))
        expr->left = parse_member(front, expr->left);
    if (peek(front) == W_DOT)
        unsupported(front, front->now.at, "the derivative of a method that is bound to its object",
                    "name it as Type::method, and pass the object first");
    expect(front, W_CLOSE_PAREN, "')' after the name of the function");
    ascend(front);
    return expr;
}

static Expr *parse_primary(Front *front)
{
    uint32_t token = front->now.at;
    Word word = peek(front);
    if (word == W_NUMBER)
        return parse_number(front);
    if (take(front, W_TRUE) || take(front, W_FALSE))
        return literal(front, token, constant_bool(front->module, word == W_TRUE));
    if (take(front, W_THIS))
        return node(front, EXPR_THIS, token, NULL, NULL);
    if (word == W_SIZEOF)
        return parse_sizeof(front);
    if (word == W_STRING)
        unsupported(front, token, "a string", "move it to a function of its own, whose arguments need no gradient");
    if (word >= W_NAME || word == W_SCOPE)
        return parse_callee(front);
    expect(front, W_PAREN, "an expression");
    Expr *expr = parse_enclosed(front, parse_expression);
    expect(front, W_CLOSE_PAREN, "')'");
    return expr;
}

static bool is_method_template(Front *front, uint32_t token)
{
    Name name = text_at(front, token);
    if (word_at(front, token + 1) != W_LESS || word_at(front, skip_angles(front, token + 1)) != W_PAREN)
        return false;
    for (const Decl *decl = map_get(&front->namesakes, name); decl; decl = decl->namesake)
        if (decl->template_at && decl->scope->kind == SCOPE_MEMBERS)
            return true;
    return map_get(&front->language.methods, name) && starts_type(front, token + 2);
}

static Expr *parse_member(Front *front, Expr *whole)
{
    take(front, W_TEMPLATE);
    uint32_t token = front->now.at;
    if (file_uses_slang(front) && (take(front, W_FWD_DIFF) || take(front, W_BWD_DIFF)))
        return node(front, EXPR_DERIVATIVE, token, whole, NULL);
    Expr *expr = member(front, whole, token, expect_name(front, "the name of a member"));
    if (word_at(front, token) == W_OPERATOR) {
        front->now.at = skip_token(front, token + 1);
        expr->path.name = operator_name(front, token);
    }
    if (is_method_template(front, token))
        expr->path.arguments = parse_template_arguments(front);
    return expr;
}

static Expr *parse_postfix(Front *front)
{
    Expr *expr = parse_primary(front);
    for (;;) {
        uint32_t token = front->now.at;
        if (peek(front) == W_PAREN) {
            expr = parse_arguments(front, node(front, EXPR_CALL, expr->token, expr, NULL));
        } else if (take(front, W_BRACKET)) {
            expr = node(front, EXPR_INDEX, token, expr, parse_enclosed(front, parse_expression));
            expect(front, W_CLOSE_BRACKET, "']' after the index");
        } else if (take(front, W_DOT)) {
            expr = parse_member(front, expr);
        } else if (take(front, W_INCREMENT) || take(front, W_DECREMENT)) {
            expr = node(front, EXPR_POSTFIX, token, expr, NULL);
        } else {
            return expr;
        }
    }
}

static bool starts_cast(Front *front, uint32_t at)
{
    if (!front->hlsl || word_at(front, at) != W_PAREN)
        return false;
    uint32_t type_at = skip_qualifiers(front, at + 1, NULL);
    return skip_type(front, type_at) == front->partner[at] && is_whole_type(front, type_at);
}

/* It has been parsed from `first` up to the cursor. */
static Expr *spanning(const Front *front, uint32_t first, Expr *expr)
{
    expr->first = first;
    expr->end = front->now.at;
    return expr;
}

static Expr *parse_unary(Front *front)
{
    uint32_t token = front->now.at;
    Word word = peek(front);
    Expr *expr;
    descend(front);
    if (word == W_PLUS || word == W_MINUS || (word >= W_NOT && word <= W_DECREMENT) || is_keyword(front, W_NO_DIFF)) {
        front->now.at++;
        expr = node(front, EXPR_PREFIX, token, parse_unary(front), NULL);
        expr->left->no_diff = word == W_NO_DIFF;
    } else if (starts_cast(front, token)) {
        front->now.at = skip_qualifiers(front, token + 1, NULL);
        const Type *type = parse_type(front);
        expect(front, W_CLOSE_PAREN, "')' after the type");
        expr = node(front, EXPR_CAST, token, parse_unary(front), NULL);
        expr->type = type;
    } else {
        expr = parse_postfix(front);
    }
    ascend(front);
    return spanning(front, token, expr);
}

/* `value is Type`. */
static Expr *parse_type_test(Front *front, Expr *value)
{
    uint32_t token = front->now.at;
    if (!file_uses_slang(front) || peek(front) != W_NAME || !is_name(front, token + 1))
        return value;
    if (!strcmp(text_at(front, token), "as"))
        unsupported(front, token, "'as'", "test the value with 'is', and then cast it");
    if (strcmp(text_at(front, token), "is") != 0)
        return value;
    front->now.at++;
    Expr *expr = node(front, EXPR_IS, token, value, NULL);
    expr->type = parse_type_name(front);
    return expr;
}

static Expr *parse_binary(Front *front, int least)
{
    uint32_t first = front->now.at;
    Expr *left = parse_type_test(front, parse_unary(front));
    for (;;) {
        Word word = peek(front);
        if (binaries[word].precedence < least || (front->now.in_angles && (word == W_GREATER || word == W_SHIFT_RIGHT)))
            return left;
        uint32_t token = front->now.at++;
        left = node(front, EXPR_BINARY, token, left, parse_binary(front, binaries[word].precedence + 1));
        spanning(front, first, left);
    }
}

Expr *parse_assignment(Front *front)
{
    Expr *expr = parse_binary(front, 1);
    uint32_t token = front->now.at;
    Word word = peek(front);
    descend(front);
    if (take(front, W_QUESTION)) {
        Expr *condition = expr;
        expr = node(front, EXPR_CHOICE, token, NULL, NULL);
        add_item(front, expr, condition);
        add_item(front, expr, parse_enclosed(front, parse_expression));
        expect(front, W_COLON, "':' after the first choice");
        add_item(front, expr, parse_assignment(front));
    } else if (word >= W_BAR_ASSIGN && word <= W_ASSIGN) {
        front->now.at++;
        expr = node(front, EXPR_ASSIGN, token, expr, parse_initializer(front));
    }
    ascend(front);
    return expr;
}

Expr *parse_expression(Front *front)
{
    Expr *expr = parse_assignment(front);
    for (uint32_t token; token = front->now.at, take(front, W_COMMA);)
        expr = node(front, EXPR_BINARY, token, expr, parse_assignment(front));
    return expr;
}

Expr *parse_initializer(Front *front)
{
    if (peek(front) != W_BRACE)
        return parse_assignment(front);
    descend(front);
    Expr *list = node(front, EXPR_LIST, front->now.at++, NULL, NULL);
    for (bool more = true; more && peek(front) != W_CLOSE_BRACE; more = take(front, W_COMMA))
        add_item(front, list, parse_initializer(front));
    expect(front, W_CLOSE_BRACE, "',' or '}' in the list");
    ascend(front);
    return list;
}
