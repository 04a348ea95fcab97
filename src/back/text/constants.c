/* Literals. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "back/text/printer.h"

/* The fewest digits that read back as the same number. */
static const char *digits(Arena *arena, double real, bool is_double)
{
    const char *text = "";
    int precision = 1;
    for (; precision <= 17; precision++) {
        text = format_string(arena, "%.*e", precision - 1, real);
        if (is_double ? strtod(text, NULL) == real : strtof(text, NULL) == (float)real)
            break;
    }
    const char *mark = strchr(text, 'e');
    long exponent = strtol(mark + 1, NULL, 10);
    if (exponent < -4 || exponent > 8)
        return format_string(arena, "%.*se%ld", (int)(mark - text), text, exponent);
    long decimals = precision - 1 - exponent;
    return format_string(arena, "%.*f", decimals > 1 ? (int)decimals : 1, real);
}

static Expression signed_literal(const char *text)
{
    return (Expression){text, *text == '-' ? PRECEDENCE_PREFIX : PRECEDENCE_POSTFIX};
}

static Expression converted(Emitter *emitter, const Type *type, const char *text)
{
    if (emitter->is_hlsl && (type->name || type->kind == TYPE_MATRIX))
        return (Expression){format_string(emitter->arena, "(%s)%s", type_name(emitter, type), text), PRECEDENCE_PREFIX};
    return (Expression){format_string(emitter->arena, "%s(%s)", type_name(emitter, type), text), PRECEDENCE_POSTFIX};
}

static Expression real_literal(Emitter *emitter, const Type *type, double real)
{
    Arena *arena = emitter->arena;
    if (!isfinite(real))
        return converted(emitter, type, isnan(real) ? "0.0 / 0.0" : real > 0 ? "1.0 / 0.0" : "-1.0 / 0.0");
    const char *text = digits(arena, real, type->scalar == SCALAR_DOUBLE);
    if (type->scalar == SCALAR_DOUBLE)
        return signed_literal(format_string(arena, "%s%s", text, emitter->is_hlsl ? "L" : "lf"));
    return type->scalar == SCALAR_FLOAT ? signed_literal(text) : converted(emitter, type, text);
}

static Expression integer_literal(Emitter *emitter, const Type *type, int64_t integer)
{
    Arena *arena = emitter->arena;
    bool is_wide = scalar_bytes(type->scalar) == 8, is_unsigned = scalar_is_unsigned(type->scalar);
    const char *suffix = !is_wide ? "" : emitter->is_hlsl ? "ll" : "l";
    if (integer == INT32_MIN && !is_wide)
        return converted(emitter, type, "0x80000000u");
    const char *text = is_unsigned ? format_string(arena, "%" PRIu64 "u%s", (uint64_t)integer, suffix)
                                   : format_string(arena, "%" PRId64 "%s", integer, suffix);
    bool has_literals = !type->name && (type->scalar == SCALAR_INT || type->scalar == SCALAR_UINT || is_wide);
    return has_literals ? signed_literal(text) : converted(emitter, type, text);
}

Expression print_number(Emitter *emitter, const Type *type, Number number)
{
    if (type->scalar == SCALAR_BOOL)
        return signed_literal(number.integer ? "true" : "false");
    return type_is_float(type) ? real_literal(emitter, type, number.real)
                               : integer_literal(emitter, type, number.integer);
}

/* Whether the function has that variable, or can have it. */
static bool can_declare(TextLayout *text, const Literal *literal)
{
    FOR_EACH (i, text->literals)
        if (text->literals.items[i]->text == literal->text)
            return text->literals.items[i]->value == literal->value;
    if (map_number(&text->variable_names, literal->text) || is_global_name(text->emitter, literal->text))
        return false;
    PUSH(text->layout.arena, text->literals, literal);
    return true;
}

/* How the user wrote that number, in whichever type; NULL for a plain number. */
static const Literal *find_literal(TextLayout *text, const Type *type, Number number)
{
    static const Scalar written[] = {SCALAR_FLOAT, SCALAR_INT, SCALAR_UINT};
    const Statement *statement = text->statement;
    Module *module = text->emitter->module;
    const Value *value = constant_number(module, type, number);
    double real = constant_real(value);
    /* Rules and schedules have such numbers of their own. */
    bool is_common =
        real == 0 || fabs(real) == 1 || (statement && statement->is_reversed && (fabs(real) == 2 || fabs(real) == 0.5));
    if (!statement || type_is_bool(type) || type->name ||
        (is_common && (statement->is_reversed || !text->is_in_operation)))
        return NULL;
    const Map *literals = text->is_in_operation ? statement->literals : statement->of_function;
    const Literal *literal = literals ? literal_for(literals, value) : NULL;
    for (size_t i = 0; i < COUNT_OF(written) && literals && !literal && type->scalar != SCALAR_DOUBLE; i++) {
        const Value *same = constant(module, type_scalar(module->types, written[i]), real);
        literal = constant_real(same) == real && (type_is_float(type) || i) ? literal_for(literals, same) : NULL;
    }
    return literal && literal->text && (!literal->is_local || can_declare(text, literal)) ? literal : NULL;
}

static Expression print_scalar(Layout *layout, const Type *type, Number number)
{
    static const Precedence precedences[] = {PRECEDENCE_CHOICE, PRECEDENCE_PRODUCT, PRECEDENCE_PREFIX,
                                             PRECEDENCE_POSTFIX};
    Emitter *emitter = emitter_of(layout);
    const Literal *literal = find_literal(text_of(layout), type, number);
    if (!literal)
        return print_number(emitter, type, number);
    if (literal->value->type != type)
        return converted(emitter, type, literal->text);
    return (Expression){literal->text, precedences[literal->grip]};
}

static Expression listed(Layout *layout, const Type *type, Number number)
{
    Text text = {.arena = layout->arena};
    for (uint32_t i = 0; i < type->count; i++)
        text_format(&text, "%s%s", i ? ", " : "", print_constant(layout, type_part(type, i), number).text);
    return converted(emitter_of(layout), type, text_string(&text));
}

Expression print_constant(Layout *layout, const Type *type, Number number)
{
    Emitter *emitter = emitter_of(layout);
    if (type->kind == TYPE_SCALAR)
        return print_scalar(layout, type, number);
    if (!type_is_numeric(type))
        return emitter->is_hlsl ? converted(emitter, type, "0") : listed(layout, type, number);
    /* One number makes a diagonal matrix in GLSL, and no vector at all in HLSL. */
    if (emitter->is_hlsl ? type->kind == TYPE_VECTOR : type->kind == TYPE_MATRIX && number.integer)
        return listed(layout, type, number);
    Expression scalar = print_scalar(layout, type_scalar(emitter->module->types, type->scalar), number);
    bool is_cast = emitter->is_hlsl && scalar.precedence < PRECEDENCE_PREFIX;
    return converted(emitter, type, is_cast ? format_string(layout->arena, "(%s)", scalar.text) : scalar.text);
}
