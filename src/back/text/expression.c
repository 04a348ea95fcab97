/* Expressions, with the fewest parentheses that keep the order of evaluation. */
#include <math.h>

#include "back/text/printer.h"
#include "ir/fold.h"
#include "ir/kernel.h"

const Inst *inlined_inst(Layout *layout, const Value *value)
{
    return value->kind == VALUE_RESULT && (is_place(value) || slot_of(layout, value)->is_inlined) ? value->inst : NULL;
}

static const char *bracket(Arena *arena, Expression expression, Precedence least)
{
    return expression.precedence < least ? format_string(arena, "(%s)", expression.text) : expression.text;
}

static Expression expression_of(Layout *layout, const Value *value)
{
    if (!value_region(value))
        return print_constant(layout, value->type, value->number);
    const Inst *inst = inlined_inst(layout, value);
    return inst ? print_operation(layout, inst)
                : (Expression){slot_of(layout, value)->variable->name, PRECEDENCE_POSTFIX};
}

const char *print_value(Layout *layout, const Value *value, Precedence least)
{
    return bracket(layout->arena, expression_of(layout, value), least);
}

/* The scalar that is spelt where a spread `value` is narrowed, or NULL. */
static const Value *spread_scalar(Layout *layout, const Value *value)
{
    bool is_spelt = value->kind == VALUE_CONSTANT || inlined_inst(layout, value);
    return is_spelt && value->type->kind != TYPE_SCALAR ? uniform_scalar(emitter_of(layout)->module, (Value *)value)
                                                        : NULL;
}

/* A matrix variable that holds a spread scalar. `*` must have the scalar: with the matrix it is another product. */
static bool is_kept_spread(Layout *layout, const Value *value)
{
    return value->type->kind == TYPE_MATRIX && defined_by(value, OP_SPLAT) && !inlined_inst(layout, value);
}

const char *print_narrow(Layout *layout, const Value *value, Precedence least)
{
    if (is_kept_spread(layout, value))
        return format_string(layout->arena, "%s[0].x", print_value(layout, value, PRECEDENCE_POSTFIX));
    const Value *scalar = spread_scalar(layout, value);
    return print_value(layout, scalar ? scalar : value, least);
}

const char *print_list(Layout *layout, Values values)
{
    Text text = {.arena = layout->arena};
    FOR_EACH (i, values)
        text_format(&text, "%s%s", i ? ", " : "", print_value(layout, values.items[i], PRECEDENCE_CHOICE));
    return text_string(&text);
}

const char *print_lanes(Layout *layout, const Inst *inst)
{
    Text text = {.arena = layout->arena};
    const char *letters = inst->statement && inst->statement->letters ? inst->statement->letters : "xyzw";
    for (int i = 0; i < inst->lanes.count; i++)
        text_format(&text, "%s%c", i ? "" : ".", letters[inst->lanes.at[i]]);
    return text_string(&text);
}

const char *print_path(Layout *layout, const Type *type, Values path)
{
    Text text = {.arena = layout->arena};
    FOR_EACH (i, path) {
        const Value *step = path.items[i];
        uint32_t index = step->kind == VALUE_CONSTANT ? (uint32_t)step->number.integer : 0;
        if (type->kind == TYPE_STRUCT)
            text_format(&text, ".%s", type->fields[index].name);
        else if (type->kind == TYPE_VECTOR && step->kind == VALUE_CONSTANT && index < type->count)
            text_format(&text, ".%c", "xyzw"[index]);
        else if (!type->is_reference)
            text_format(&text, "[%s]", print_value(layout, step, PRECEDENCE_ANY));
        type = type_part(type, index);
    }
    return text_string(&text);
}

const char *print_changed_part(Layout *layout, const Inst *change)
{
    const Value *whole = change->results.items[0];
    bool is_cell = whole->type->kind == TYPE_MATRIX && change->lanes.count == 1;
    return format_string(layout->arena, "%s%s%s", slot_of(layout, whole)->variable->name,
                         print_path(layout, whole->type, values_from(change->operands, 2)),
                         is_cell ? format_string(layout->arena, "[%d]", change->lanes.at[0])
                                 : print_lanes(layout, change));
}

static Precedence precedence_of(Op op)
{
    switch (op) {
    case OP_MUL:
    case OP_DIV:
    case OP_REM: return PRECEDENCE_PRODUCT;
    case OP_ADD:
    case OP_SUB: return PRECEDENCE_SUM;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return PRECEDENCE_SHIFT;
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR: return PRECEDENCE_BITS;
    case OP_AND: return PRECEDENCE_AND;
    case OP_OR: return PRECEDENCE_OR;
    default: return PRECEDENCE_TEST;
    }
}

static Expression narrowed(Layout *layout, const Value *value, const Value *other)
{
    if (is_kept_spread(layout, value))
        return (Expression){print_narrow(layout, value, PRECEDENCE_POSTFIX), PRECEDENCE_POSTFIX};
    const Value *scalar = spread_scalar(layout, value);
    return expression_of(layout, scalar && !spread_scalar(layout, other) ? scalar : value);
}

/* Whether `factor * (a * b)` may be printed with no parentheses. Doubling and halving are exact wherever they are done,
 * short of the ends of the range, which a half is near. In a backward step, no order is the user's. */
static bool may_lead(const Value *factor, const Value *product, const Statement *statement)
{
    const Type *type = factor->type;
    double size = factor->kind == VALUE_CONSTANT ? fabs(constant_real(factor)) : 0;
    bool is_backward = statement && statement->is_reversed;
    bool is_exact = size == 2 || size == 4 || size == 0.5 || size == 0.25;
    while (defined_by(product, OP_SPLAT))
        product = product->inst->operands.items[0];
    return type_is_float(type) && !scalar_is_narrow(type->scalar) && type->kind != TYPE_MATRIX &&
           (defined_by(product, OP_MUL) || (defined_by(product, OP_DIV) && is_backward)) &&
           !product->inst->is_precise && (is_exact || (is_backward && size > 1e-4 && size < 1e4));
}

static Expression binary(Layout *layout, Op op, const Value *a, const Value *b)
{
    Precedence own = precedence_of(op), least = own;
    bool is_shift = own == PRECEDENCE_SHIFT;
    Expression left = is_shift ? expression_of(layout, a) : narrowed(layout, a, b), right = narrowed(layout, b, a);
    const Statement *statement = text_of(layout)->statement;
    if (op == OP_EQUAL && a->kind == VALUE_CONSTANT) {
        Expression moved = left;
        left = right;
        right = moved;
    }
    /* Few readers know where these stand, and compilers warn of them. */
    if (own == PRECEDENCE_BITS || is_shift)
        least = PRECEDENCE_PREFIX;
    else if (own == PRECEDENCE_TEST || (own == PRECEDENCE_OR && left.precedence == PRECEDENCE_AND))
        least = own == PRECEDENCE_TEST ? PRECEDENCE_SUM : PRECEDENCE_BITS;
    Precedence right_least = own == PRECEDENCE_OR ? PRECEDENCE_BITS : least > own ? least : own + 1;
    if (op == OP_MUL && may_lead(a, b, statement) && *right.text != '-')
        right_least = own;
    return (Expression){format_string(layout->arena, "%s %s %s", bracket(layout->arena, left, least),
                                      op_info(op)->symbol, bracket(layout->arena, right, right_least)),
                        own};
}

static Expression prefixed(Layout *layout, Op op, const Value *value)
{
    Expression operand = expression_of(layout, value);
    bool is_exact = op == OP_NEG && operand.precedence == PRECEDENCE_PRODUCT && type_is_float(value->type);
    Precedence least = *operand.text == '-' ? PRECEDENCE_POSTFIX + 1
                       : is_exact           ? PRECEDENCE_PRODUCT
                                            : PRECEDENCE_PREFIX;
    return (Expression){
        format_string(layout->arena, "%s%s", op_info(op)->symbol, bracket(layout->arena, operand, least)),
        least == PRECEDENCE_PRODUCT ? least : PRECEDENCE_PREFIX};
}

const char *print_negation(Layout *layout, const Value *condition)
{
    const Inst *inst = inlined_inst(layout, condition);
    if (inst && inst->op == OP_NOT)
        return print_value(layout, inst->operands.items[0], PRECEDENCE_ANY);
    bool has_opposite =
        inst && opposite_test(inst->op) != OP_COUNT &&
        (!type_is_float(inst->operands.items[0]->type) || inst->op == OP_EQUAL || inst->op == OP_NOT_EQUAL);
    if (has_opposite)
        return binary(layout, opposite_test(inst->op), inst->operands.items[0], inst->operands.items[1]).text;
    return prefixed(layout, OP_NOT, condition).text;
}

static Expression call(Layout *layout, const char *name, const char *arguments)
{
    return (Expression){format_string(layout->arena, "%s(%s)", name, arguments), PRECEDENCE_POSTFIX};
}

static Expression cast(Layout *layout, const Type *type, const Value *value)
{
    Emitter *emitter = emitter_of(layout);
    bool is_constructor = !emitter->is_hlsl || (!type->name && !value->type->name && type->kind != TYPE_MATRIX &&
                                                type->kind == value->type->kind);
    if (is_constructor)
        return call(layout, type_name(emitter, type), print_value(layout, value, PRECEDENCE_CHOICE));
    return (Expression){
        format_string(layout->arena, "(%s)%s", type_name(emitter, type), print_value(layout, value, PRECEDENCE_PREFIX)),
        PRECEDENCE_PREFIX};
}

/* One scalar would make a diagonal matrix in GLSL. */
static Expression spread_matrix(Layout *layout, const Type *type, const Value *scalar)
{
    Text rows = {.arena = layout->arena};
    for (uint32_t row = 0; row < type->count; row++)
        text_format(&rows, "%s%s", row ? ", " : "", cast(layout, type->element, scalar).text);
    return call(layout, type_name(emitter_of(layout), type), text_string(&rows));
}

/* The operands of a built-in that may be scalars beside vectors, if all of them are. */
static unsigned scalar_operands(Layout *layout, const Inst *inst)
{
    unsigned spread = 0;
    FOR_EACH (i, inst->operands)
        spread |= spread_scalar(layout, inst->operands.items[i]) ? 1U << i : 0;
    unsigned allowed = 0;
    switch (inst->op) {
    case OP_MIN:
    case OP_MAX:
    case OP_MOD: allowed = 2; break;
    case OP_POW: allowed = emitter_of(layout)->is_hlsl ? 2 : 0; break;
    case OP_CLAMP: allowed = 6; break;
    case OP_LERP: allowed = 4; break;
    case OP_STEP: allowed = 1; break;
    case OP_SMOOTHSTEP: allowed = 3; break;
    default: break;
    }
    return (spread & allowed) == allowed ? allowed : 0;
}

static Expression built_in(Layout *layout, const Inst *inst, const char *name)
{
    Value *const *x = inst->operands.items;
    if (inst->op == OP_SELECT)
        return call(layout, name, print_list(layout, VALUES(x[2], x[1], x[0])));
    if (inst->op == OP_OUTER)
        return call(layout, name, print_list(layout, VALUES(x[1], x[0])));
    unsigned scalars = scalar_operands(layout, inst);
    Text arguments = {.arena = layout->arena};
    FOR_EACH (i, inst->operands)
        text_format(&arguments, "%s%s", i ? ", " : "",
                    (scalars >> i & 1 ? print_narrow : print_value)(layout, x[i], PRECEDENCE_CHOICE));
    Expression result = call(layout, name, text_string(&arguments));
    bool gives_int = inst->op == OP_SIGN && emitter_of(layout)->is_hlsl && x[0]->type->scalar != SCALAR_INT;
    return gives_int ? call(layout, type_name(emitter_of(layout), x[0]->type), result.text) : result;
}

static Expression user_call(Layout *layout, const Inst *inst)
{
    const Function *callee = inst->callee;
    Text object = {.arena = layout->arena}, arguments = {.arena = layout->arena};
    size_t input = 0, output = function_returns(callee);
    FOR_EACH (i, callee->params) {
        Direction direction = callee->params.items[i].direction;
        bool is_object = callee->is_method && i == 0;
        const Value *value = direction & DIRECTION_OUT ? inst->results.items[output++] : inst->operands.items[input];
        const Inst *change =
            direction & DIRECTION_OUT ? table_get(&text_of(layout)->written_back, value->serial) : NULL;
        const char *text = change ? print_changed_part(layout, change)
                                  : print_value(layout, value, is_object ? PRECEDENCE_POSTFIX : PRECEDENCE_CHOICE);
        input += (direction & DIRECTION_IN) != 0;
        if (is_object)
            text_format(&object, "%s.", text);
        else
            text_format(&arguments, "%s%s", arguments.length ? ", " : "", text);
    }
    text_add(&object, function_name(emitter_of(layout), callee));
    return call(layout, text_string(&object), text_string(&arguments));
}

static Expression choice(Layout *layout, Value *const *x)
{
    bool narrows = emitter_of(layout)->is_hlsl && x[1]->type->kind == TYPE_VECTOR;
    const char *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] =
            bracket(layout->arena, narrows ? narrowed(layout, x[1 + i], x[2 - i]) : expression_of(layout, x[1 + i]),
                    i ? PRECEDENCE_CHOICE : PRECEDENCE_OR);
    return (Expression){
        format_string(layout->arena, "%s ? %s : %s", print_value(layout, x[0], PRECEDENCE_OR), sides[0], sides[1]),
        PRECEDENCE_CHOICE};
}

static Expression postfix(Layout *layout, const Value *base, const char *suffix)
{
    return (Expression){format_string(layout->arena, "%s%s", print_value(layout, base, PRECEDENCE_POSTFIX), suffix),
                        PRECEDENCE_POSTFIX};
}

/* Compilers lose the mark on its way through variables and parameters, so it stands where the descriptor is chosen,
 * and again where GLSL pairs that with a sampler. */
static Expression marked_nonuniform(Layout *layout, const Inst *inst)
{
    const char *mark = emitter_of(layout)->is_hlsl ? "NonUniformResourceIndex" : "nonuniformEXT";
    if (inst->op == OP_CALL)
        return call(layout, mark, user_call(layout, inst).text);
    const char *index = print_value(layout, inst->operands.items[1], PRECEDENCE_CHOICE);
    return postfix(layout, inst->operands.items[0], format_string(layout->arena, "[%s(%s)]", mark, index));
}

/* `m[0][1]`. */
static Expression print_swizzle(Layout *layout, const Inst *inst)
{
    const Value *whole = inst->operands.items[0];
    const Inst *row = inlined_inst(layout, whole);
    bool is_cell = inst->lanes.count == 1 && row && row->op == OP_EXTRACT && row->operands.count == 2 &&
                   row->operands.items[0]->type->kind == TYPE_MATRIX;
    return postfix(layout, whole,
                   is_cell ? format_string(layout->arena, "[%d]", inst->lanes.at[0]) : print_lanes(layout, inst));
}

/* A matrix whose rows are all spelt out lists its cells. */
static const char *print_parts(Layout *layout, const Inst *inst)
{
    Values cells = {0};
    const Type *type = inst->results.items[0]->type;
    for (size_t i = 0; i < inst->operands.count && type->kind == TYPE_MATRIX; i++) {
        Value *row = inst->operands.items[i];
        const Inst *construct = inlined_inst(layout, row);
        for (uint32_t k = 0; k < row->type->count && row->kind == VALUE_CONSTANT; k++)
            PUSH(layout->arena, cells, uniform_scalar(emitter_of(layout)->module, row));
        for (size_t k = 0; construct && construct->op == OP_CONSTRUCT && k < construct->operands.count; k++)
            PUSH(layout->arena, cells, construct->operands.items[k]);
        if (row->kind != VALUE_CONSTANT && (!construct || construct->op != OP_CONSTRUCT))
            return print_list(layout, inst->operands);
    }
    return print_list(layout, cells.count ? cells : inst->operands);
}

static Expression spell_operation(Layout *layout, const Inst *inst)
{
    Emitter *emitter = emitter_of(layout);
    Value *const *x = inst->operands.items;
    const char *name = built_in_name(emitter->dialect, inst);
    if (is_nonuniform(emitter->module, inst))
        return marked_nonuniform(layout, inst);
    if (inst->op == OP_CALL)
        return user_call(layout, inst);
    if (name)
        return built_in(layout, inst, name);
    const Type *type = inst->results.items[0]->type;
    switch (inst->op) {
    case OP_GLOBAL: return (Expression){inst->global->name, PRECEDENCE_POSTFIX};
    case OP_COPY:
    case OP_LOAD: return expression_of(layout, x[0]);
    case OP_ELEMENT:
    case OP_EXTRACT: return postfix(layout, x[0], print_path(layout, x[0]->type, values_from(inst->operands, 1)));
    case OP_SWIZZLE: return print_swizzle(layout, inst);
    case OP_CONSTRUCT: return call(layout, type_name(emitter, type), print_parts(layout, inst));
    case OP_SPLAT:
        return type->kind == TYPE_MATRIX && !emitter->is_hlsl ? spread_matrix(layout, type, x[0])
                                                              : cast(layout, type, x[0]);
    case OP_CONVERT:
    case OP_BITCAST: return cast(layout, type, x[0]);
    case OP_SELECT: return choice(layout, x);
    case OP_MATMUL:
        return (Expression){format_string(layout->arena, "%s * %s", print_value(layout, x[1], PRECEDENCE_PRODUCT),
                                          print_value(layout, x[0], PRECEDENCE_PREFIX)),
                            PRECEDENCE_PRODUCT};
    default: return inst->operands.count == 1 ? prefixed(layout, inst->op, x[0]) : binary(layout, inst->op, x[0], x[1]);
    }
}

Expression print_operation(Layout *layout, const Inst *inst)
{
    TextLayout *text = text_of(layout);
    const Statement *outer = text->statement;
    bool was_in_operation = text->is_in_operation;
    text->statement = inst->statement;
    text->is_in_operation = true;
    Expression expression = spell_operation(layout, inst);
    text->statement = outer;
    text->is_in_operation = was_in_operation;
    return expression;
}
