/* Loops and switches. */
#include "front/lower/operands.h"
#include "front/lower/quotes.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"

static const LoopHints *read_hints(Front *front, uint32_t first, uint32_t end)
{
    if (first == end)
        return NULL;
    LoopHints *hints = NEW(front->arena, LoopHints);
    if (find_attribute(front, first, end, W_UNROLL) || find_attribute(front, first, end, W_FORCE_UNROLL))
        hints->unrolling = UNROLL_ALWAYS;
    else if (find_attribute(front, first, end, W_LOOP))
        hints->unrolling = UNROLL_NEVER;
    hints->is_rolled_in_source = hints->unrolling == UNROLL_NEVER;
    uint32_t bound = find_attribute(front, first, end, W_MAX_ITERS);
    if (bound) {
        front->now.at = bound + 1;
        expect(front, W_PAREN, "'(' after 'MaxIters'");
        int64_t trips = parse_constant(front, "a bound")->number.integer;
        hints->max_iters = trips > 0 && trips <= UINT32_MAX ? (uint32_t)trips : 0;
        front->now.at = end;
    }
    return hints;
}

/* Each side of an `&&` gets a test of its own, so that a counter's stands alone. */
static void break_unless(Front *front, const Expr *condition, Inst *loop)
{
    VEC(const Expr *) tests = {0};
    for (; condition->kind == EXPR_BINARY && condition->word == W_AND &&
           (short_circuits(front) || !condition->right->may_write);
         condition = condition->left)
        PUSH(front->arena, tests, condition->right);
    PUSH(front->arena, tests, condition);
    while (tests.count) {
        const Expr *test = tests.items[--tests.count];
        Value *goes_on = as_condition(front, lower(front, test));
        Builder *builder = builder_on(front, test->token);
        if (is_number(goes_on, 1))
            continue;
        builder_enter(builder, build_inst(builder, OP_IF, VALUES(goes_on))->regions[1]);
        jump(front, OP_BREAK, loop);
        builder_leave(builder);
    }
}

static void lower_loop_body(Front *front, Inst *loop)
{
    Inst *break_target = front->now.break_target, *continue_target = front->now.continue_target;
    front->now.break_target = front->now.continue_target = loop;
    builder_enter(front->now.builder, loop->regions[0]);
    lower_scoped_statement(front);
    front->now.break_target = break_target;
    front->now.continue_target = continue_target;
}

static void lower_for_header(Front *front, Inst *loop)
{
    if (peek(front) != W_SEMICOLON)
        break_unless(front, parse_expression(front), loop);
    expect(front, W_SEMICOLON, "';' after the loop's condition");
    builder_enter(front->now.builder, loop->regions[1]);
    if (peek(front) != W_CLOSE_PAREN)
        lower_expression_statement(front);
    expect(front, W_CLOSE_PAREN, "')' after the loop's step");
}

void lower_loop(Front *front, uint32_t attributes)
{
    uint32_t token = front->now.at;
    const LoopHints *hints = read_hints(front, attributes, token);
    Word word = word_at(front, front->now.at++);
    Scope *outer = front->now.scope;
    if (word == W_FOR) {
        /* Before HLSL 2021, what a `for` declares outlives it. */
        if (!front->hlsl || front->dialect.version >= 2021)
            front->now.scope = scope_create(front, SCOPE_LOCAL, outer);
        expect(front, W_PAREN, "'(' after 'for'");
        lower_simple_statement(front);
    }
    start_statement(front, token, token, NULL);
    Builder *builder = builder_on(front, token);
    Inst *loop = build_inst(builder, OP_REPEAT, NO_VALUES);
    loop->hints = hints;
    builder_enter(builder, loop->regions[0]);
    if (word == W_FOR)
        lower_for_header(front, loop);
    else if (word == W_WHILE)
        break_unless(front, parse_condition(front), loop);
    lower_loop_body(front, loop);
    if (word == W_DO) {
        expect(front, W_WHILE, "'while' after the body of 'do'");
        builder_enter(builder, loop->regions[1]);
        start_statement(front, token, token, NULL);
        break_unless(front, parse_condition(front), loop);
        expect(front, W_SEMICOLON, "';' after the loop");
    }
    builder_leave(builder);
    front->now.scope = outer;
}

static bool is_label(Word word)
{
    return word == W_CASE || word == W_DEFAULT;
}

/* At a `case`. */
static Value *matches_case(Front *front, Value *selector)
{
    uint32_t token = front->now.at++;
    Value *label = constant_number(front->module, selector->type, parse_constant(front, "a case")->number);
    return build2(builder_on(front, token), OP_EQUAL, selector, label);
}

/* The cases above have left the switch or fall through, so only those below can keep the default from running. */
static Value *matches_no_later_case(Front *front, Value *selector)
{
    uint32_t resume = front->now.at;
    Value *matches = constant_bool(front->module, false);
    while (peek(front) != W_CLOSE_BRACE && peek(front) != W_END)
        if (peek(front) == W_CASE)
            matches = build2(front->now.builder, OP_OR, matches, matches_case(front, selector));
        else
            front->now.at = skip_token(front, front->now.at);
    front->now.at = resume;
    return build1(front->now.builder, OP_NOT, matches);
}

static Value *lower_labels(Front *front, Value *selector, Value *runs)
{
    bool is_default = false;
    while (is_label(peek(front))) {
        if (take(front, W_DEFAULT))
            is_default = true;
        else
            runs = build2(front->now.builder, OP_OR, runs, matches_case(front, selector));
        expect(front, W_COLON, "':' after the label");
    }
    return is_default ? matches_no_later_case(front, selector) : runs;
}

void lower_switch(Front *front)
{
    uint32_t token = front->now.at++;
    start_statement(front, token, token, NULL);
    Operand operand = lower(front, parse_condition(front));
    if (operand.type->kind != TYPE_SCALAR)
        fail(front, operand.token, "expected an integer to switch on, found '%s'", spell(front, operand.type));
    bool is_integer = !type_is_float(operand.type) && !type_is_bool(operand.type);
    Value *selector = convert_scalar(front, operand, is_integer ? operand.type->scalar : SCALAR_INT);
    Builder *builder = builder_on(front, token);
    Scope *outer = front->now.scope;
    Inst *break_target = front->now.break_target, *block = build_inst(builder, OP_BLOCK, NO_VALUES);
    front->now.scope = scope_create(front, SCOPE_LOCAL, outer);
    front->now.scope->cases = front->now.break_target = block;
    builder_enter(builder, block->regions[0]);
    expect(front, W_BRACE, "'{' before the cases");
    for (Value *falls = constant_bool(front->module, false); peek(front) != W_CLOSE_BRACE && peek(front) != W_END;) {
        start_statement(front, token, token, NULL);
        Value *runs = lower_labels(front, selector, falls);
        Region *region = build_inst(builder, OP_IF, VALUES(runs))->regions[0];
        builder_enter(builder, region);
        while (!is_label(peek(front)) && peek(front) != W_CLOSE_BRACE && peek(front) != W_END)
            lower_statement(front);
        builder_leave(builder);
        falls = ends_in_jump(region) ? constant_bool(front->module, false) : runs;
    }
    expect(front, W_CLOSE_BRACE, "'}' after the cases");
    builder_leave(builder);
    front->now.scope = outer;
    front->now.break_target = break_target;
}
