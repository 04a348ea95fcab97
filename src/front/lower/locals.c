/* Declarations inside functions. */
#include "front/lower/operands.h"
#include "front/lower/quotes.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/sema/unread.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static bool declares_type(Word word)
{
    return word == W_TYPEDEF || word == W_USING || word == W_PRECISION || word == W_TYPEALIAS;
}

bool starts_declaration(Front *front, uint32_t at)
{
    at = skip_qualifiers(front, at, NULL);
    Word word = word_at(front, at);
    if (declares_type(word) || word == W_STRUCT || word == W_ENUM)
        return true;
    return (word >= W_NAME || word == W_SCOPE) && is_name(front, skip_type(front, at)) &&
           !((word_at(front, at + 1) == W_LESS || file_uses_slang(front)) &&
             is_variable(lookup(front, text_at(front, at), at)) && !starts_let(front, at));
}

bool starts_let(Front *front, uint32_t at)
{
    if (word_at(front, at) != W_LET || !is_name(front, at + 1))
        return false;
    const Decl *decl = lookup(front, text_at(front, at), at);
    return !decl || is_variable(decl);
}

/* Enters any type that is declared at `type_at`, and gives the token of the first variable. */
static uint32_t skip_local_type(Front *front, uint32_t type_at)
{
    Word word = word_at(front, type_at);
    bool defines = (word == W_STRUCT || word == W_ENUM) && !is_name(front, skip_type(front, type_at));
    if (!defines && !declares_type(word))
        return skip_type(front, type_at);
    uint32_t resume = front->now.at;
    front->now.at = type_at;
    skim_local(front);
    uint32_t after = defines ? front->now.at : front->now.at - 1;
    front->now.at = resume;
    return after;
}

Decls declare_variables(Front *front, uint32_t at, bool is_parameter)
{
    Qualifiers qualifiers = 0;
    uint32_t first = at, type_at = skip_qualifiers(front, at, &qualifiers);
    bool is_let = starts_let(front, type_at);
    Decls decls = {0};
    at = skip_qualifiers(front, skip_local_type(front, type_at), &qualifiers);
    for (; is_name(front, at) && word_at(front, at + 1) != W_PAREN; at++) {
        Decl *decl = declare(front, front->now.scope, DECL_LOCAL, text_at(front, at), at);
        bool is_annotated = is_let && word_at(front, at + 1) == W_COLON;
        decl->first = first;
        decl->type_at = is_annotated ? at + 2 : type_at;
        decl->is_inferred = is_let && !is_annotated;
        decl->qualifiers = qualifiers | (is_let && *text_at(front, type_at) == 'l' ? QUALIFIER(W_CONST) : 0);
        decl->visible_from = at = skip_item(front, at);
        PUSH(front->arena, decls, decl);
        if (is_parameter || word_at(front, at) != W_COMMA)
            break;
    }
    front->now.at = at;
    return decls;
}

static Value *create_variable(Front *front, const Decl *decl)
{
    Inst *cases = decl->scope->cases;
    Builder before = builder_at(front->module, cases ? cases->parent : NULL, cases);
    return build_variable(cases ? &before : builder_on(front, decl->name_at), decl->type, decl->name);
}

static bool may_read_what_changes(Front *front, uint32_t function)
{
    NameUses uses = names_in_reach(front, (TokenRange){function, function + 1});
    FOR_EACH (i, uses) {
        Decl *decl = uses.items[i].decl;
        if (decl && decl->kind == DECL_GLOBAL && global_may_change(front, decl))
            return true;
    }
    return false;
}

static bool may_change(Front *front, Decl *used, uint32_t token)
{
    switch (used->kind) {
    case DECL_FUNCTION: return may_read_what_changes(front, token);
    case DECL_GLOBAL: return global_may_change(front, used);
    case DECL_LOCAL: return !used->constant && !is_qualified(used, W_STATIC);
    default: return used->kind == DECL_FIELD;
    }
}

/* A static local is read as a plain one, which is right while every call finds the same value in it. One that
 * changes is left to statics.c. */
static void refuse_changing_start(Front *front, const Decl *decl)
{
    for (uint32_t at = decl->name_at + 1; at < decl->visible_from; at++) {
        Decl *used =
            is_name(front, at) && word_at(front, at - 1) != W_DOT ? lookup(front, text_at(front, at), at) : NULL;
        if (used && may_change(front, used, at))
            unsupported(front, at, "a static local whose initializer can change",
                        "remove 'static', or declare it outside the function");
    }
}

static void lower_variable_declaration(Front *front, Decl *decl)
{
    const Type *type = decl->is_inferred ? NULL : decl_type(front, decl);
    uint32_t assign = find_initializer(front, decl->name_at);
    Value *value = NULL;
    start_statement(front, decl->name_at, decl->visible_from, decl->name);
    front->now.at = skip_attributes(front, decl->name_at + 1);
    if (assign && (assign == front->now.at || peek(front) == W_COLON)) {
        front->now.at = assign + 1;
        value = lower_initializer(front, type, parse_initializer(front));
        type = value->type;
    } else if (peek(front) == W_COLON) {
        front->now.at = decl->visible_from;
    }
    if (front->now.at != decl->visible_from)
        fail_expected(front, "';' after the declaration");
    if (!type || type->kind == TYPE_VOID || (type->kind == TYPE_ARRAY && !type->count))
        fail(front, decl->name_at, "'%s' needs an initializer or a complete type", decl->name);
    if (!value)
        value = implicit_value(front, type, decl->name_at);
    decl->type = type;
    decl->place = create_variable(front, decl);
    if (is_qualified(decl, W_STATIC)) {
        refuse_changing_start(front, decl);
        table_put(&front->statics.locals, decl->place->serial, decl);
        value = value ? value : zero(front->module, type);
    }
    if (value)
        build_store(builder_on(front, decl->name_at), decl->place, value);
    if (value && is_qualified(decl, W_CONST) && value->kind == VALUE_CONSTANT)
        decl->constant = value;
}

void lower_declaration(Front *front)
{
    Decls decls = declare_variables(front, front->now.at, false);
    uint32_t end = front->now.at;
    /* Where the declaration fails, each use of its names fails in silence. */
    FOR_EACH (i, decls)
        decls.items[i]->unreadable = true;
    FOR_EACH (i, decls) {
        const Statement *previous = front->now.builder->statement;
        lower_variable_declaration(front, decls.items[i]);
        if (i && front->now.builder->statement != previous)
            front->now.builder->statement->follows = previous;
        decls.items[i]->unreadable = false;
    }
    front->now.at = end;
    if (is_name(front, end) && word_at(front, end + 1) == W_PAREN) {
        if (word_at(front, end + 2) != W_CLOSE_PAREN && !starts_type(front, skip_qualifiers(front, end + 2, NULL)))
            unsupported(front, end + 1, "an initializer in parentheses", "write it after '='");
        front->now.at = skip_token(front, end + 1); /* a prototype */
    }
    expect(front, W_SEMICOLON, "';' after the declaration");
}
