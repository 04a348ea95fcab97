/* Lowers a function's body, statement by statement. After a statement that fails it goes on, to find more faults. */
#include "front/lower/limits.h"
#include "front/lower/operands.h"
#include "front/lower/quotes.h"
#include "front/lower/reach.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

enum { MOST_FAILURES = 20 };

void jump(Front *front, Op op, Inst *target)
{
    build_inst(front->now.builder, op, NO_VALUES)->target = target;
}

bool ends_in_jump(const Region *region)
{
    const Inst *last = region->last;
    return last && (last->op == OP_BREAK || last->op == OP_CONTINUE ||
                    (last->op == OP_IF && ends_in_jump(last->regions[0]) && ends_in_jump(last->regions[1])));
}

void lower_discard(Front *front)
{
    build_inst(front->now.builder, OP_DISCARD, NO_VALUES);
    if (front->now.body->exit && !front->module->discards_go_on)
        jump(front, OP_BREAK, front->now.body->exit);
}

Expr *parse_condition(Front *front)
{
    expect(front, W_PAREN, "'(' before the condition");
    if (starts_declaration(front, front->now.at))
        unsupported(front, front->now.at, "a declaration in a condition", "declare the variable before it");
    Expr *condition = parse_expression(front);
    expect(front, W_CLOSE_PAREN, "')' after the condition");
    return condition;
}

void lower_scoped_statement(Front *front)
{
    Scope *outer = front->now.scope;
    front->now.scope = scope_create(front, SCOPE_LOCAL, outer);
    lower_statement(front);
    front->now.scope = outer;
}

static void lower_if(Front *front)
{
    uint32_t token = front->now.at++;
    start_statement(front, token, token, NULL);
    Value *condition = as_condition(front, lower(front, parse_condition(front)));
    Builder *builder = builder_on(front, token);
    Inst *branch = build_inst(builder, OP_IF, VALUES(condition));
    for (int side = 0; side < 2 && (!side || take(front, W_ELSE)); side++) {
        builder_enter(builder, branch->regions[side]);
        lower_scoped_statement(front);
        builder_leave(builder);
    }
}

static void lower_block(Front *front)
{
    Scope *outer = front->now.scope;
    front->now.scope = scope_create(front, SCOPE_LOCAL, outer);
    front->now.at++;
    while (peek(front) != W_CLOSE_BRACE && peek(front) != W_END)
        lower_statement(front);
    expect(front, W_CLOSE_BRACE, "'}'");
    front->now.scope = outer;
}

static void lower_return(Front *front)
{
    Body *body = front->now.body;
    uint32_t token = front->now.at++;
    const Expr *expr = peek(front) == W_SEMICOLON ? NULL
                       : peek(front) == W_BRACE   ? parse_initializer(front)
                                                  : parse_expression(front);
    start_statement(front, token, front->now.at, body->result ? body->result->name : NULL);
    if (body->result && expr) {
        Value *value = lower_initializer(front, body->result->type, expr);
        build_store(builder_on(front, token), body->result, value);
    } else if ((body->result && body->result != body->object.place) ||
               (expr && lower(front, expr).type->kind != TYPE_VOID)) {
        fail(front, token, "'%s' returns '%s'", body->function->name, spell(front, body->function->result));
    }
    builder_on(front, token);
    jump(front, OP_BREAK, body->exit);
}

static void lower_jump(Front *front)
{
    uint32_t token = front->now.at++;
    bool breaks = word_at(front, token) == W_BREAK;
    Inst *target = breaks ? front->now.break_target : front->now.continue_target;
    if (!target)
        fail(front, token, "'%s' is not inside a loop%s", text_at(front, token), breaks ? " or a switch" : "");
    jump(front, breaks ? OP_BREAK : OP_CONTINUE, target);
}

void lower_simple_statement(Front *front)
{
    if (starts_declaration(front, front->now.at)) {
        lower_declaration(front);
        return;
    }
    /* GLSL's `precise x;` is left with names, which do nothing. */
    if (!front->hlsl && peek(front) == W_IDLE_QUALIFIER)
        front->now.at = skip_qualifiers(front, front->now.at, NULL);
    if (peek(front) != W_SEMICOLON)
        lower_expression_statement(front);
    expect(front, W_SEMICOLON, "';' after the expression");
}

static void lower_by_keyword(Front *front, uint32_t attributes)
{
    switch (peek(front)) {
    case W_BRACE: lower_block(front); return;
    case W_IF: lower_if(front); return;
    case W_FOR:
    case W_WHILE:
    case W_DO: lower_loop(front, attributes); return;
    case W_SWITCH: lower_switch(front); return;
    case W_CASE:
    case W_DEFAULT:
        unsupported(front, front->now.at, "a label that is not directly in its switch",
                    "move it out of the inner statement");
    case W_RETURN: lower_return(front); break;
    case W_BREAK:
    case W_CONTINUE: lower_jump(front); break;
    case W_DISCARD:
        front->now.at++;
        lower_discard(front);
        break;
    default: lower_simple_statement(front); return;
    }
    expect(front, W_SEMICOLON, "';' after the statement");
}

static void try_statement(Front *front, void *end)
{
    uint32_t attributes = front->now.at;
    front->now.at = skip_attributes(front, attributes);
    builder_on(front, front->now.at);
    lower_by_keyword(front, attributes);
    *(uint32_t *)end = front->now.at;
}

void lower_statement(Front *front)
{
    Builder *builder = front->now.builder;
    Region *region = builder->region;
    uint32_t end = 0;
    descend(front);
    if (!attempt(front, try_statement, &end)) {
        if (++front->now.body->failures >= MOST_FAILURES || front->now.quiet)
            give_up(front);
        builder_enter(builder, region);
        end = skip_statement(front, front->now.at);
        end += end == front->now.at && peek(front) != W_CLOSE_BRACE;
        end = end < front->end ? end : front->end; /* the tokens of the flags come after the file's */
    }
    front->now.at = end;
    ascend(front);
}

static Values bind_parameters(Front *front, const Decl *definition, Function *function)
{
    Builder *builder = front->now.builder;
    const Signature *signature = definition->signature;
    size_t first = function->params.count - signature->params.count, input = 0;
    Values places = {0};
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        Value *place = build_variable(builder, param->type, param->name);
        PUSH(front->arena, places, place);
        if (param->direction & DIRECTION_IN) {
            Value *value = function->body->params.items[input++];
            build_store(builder, place, param->no_diff ? detached(front, value) : value);
        }
        if (i < first) {
            front->now.body->object = of_place(place, param->type, definition->name_at);
        } else if (signature->names.items[i - first]) {
            Decl *decl = declare(front, front->now.scope, DECL_LOCAL, param->name, signature->names.items[i - first]);
            decl->type = param->type;
            decl->place = place;
        }
    }
    return places;
}

static void yield(Front *front, Value *place, bool no_diff)
{
    Value *value = build_load(front->now.builder, place);
    value = no_diff ? detached(front, value) : value;
    PUSH(front->arena, front->now.body->function->body->yields, value);
}

bool lower_body(Front *front, Decl *definition, Function *function)
{
    check_body_length(front, definition);
    obey_refusals(front, definition->first, definition->end);
    front->context->in_hand = function->span;
    State saved = visit(front, definition, definition->body_at);
    Builder builder = builder_for(front->module, function);
    builder.is_precise = is_precise_function(front, definition);
    Body body = {.function = function};
    front->now.builder = &builder;
    front->now.body = &body;
    front->now.break_target = front->now.continue_target = NULL;
    front->now.scope = scope_create(front, SCOPE_LOCAL, definition->scope);
    Values places = bind_parameters(front, definition, function);
    if (function_returns(function))
        body.result =
            name_value(build_variable(&builder, function->result, NULL), intern(front->context, "result"), false);
    if (definition->form == FORM_CONSTRUCTOR) {
        body.object = of_place(body.result, function->result, definition->name_at);
        build_store(&builder, body.result, field_defaults(front, function->result, definition->name_at));
    }
    body.exit = build_inst(&builder, OP_BLOCK, NO_VALUES);
    builder_enter(&builder, body.exit->regions[0]);
    pin_implementations(front, definition, places);
    if (dispatches(definition))
        lower_dispatch(front, definition, places);
    else
        lower_block(front);
    if (body.failures)
        give_up(front);
    builder_leave(&builder);
    builder.span = function->span;
    if (body.result)
        yield(front, body.result, function->no_diff_result);
    FOR_EACH (i, function->params)
        if (function->params.items[i].direction & DIRECTION_OUT)
            yield(front, places.items[i], function->params.items[i].no_diff);
    const Inst *too_deep = front->now.typing_only ? NULL : finish_source_form(front->module, function);
    if (too_deep)
        fail_too_deep(front, too_deep);
    front->now = saved;
    return body.writes_object;
}
