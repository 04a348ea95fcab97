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

static Expression listed(Emitter *emitter, const Type *type, Number number)
{
    Text text = {.arena = emitter->arena};
    for (uint32_t i = 0; i < type->count; i++)
        text_format(&text, "%s%s", i ? ", " : "", print_constant(emitter, type_part(type, i), number).text);
    return converted(emitter, type, text_string(&text));
}

Expression print_constant(Emitter *emitter, const Type *type, Number number)
{
    if (type->kind == TYPE_SCALAR) {
        if (type->scalar == SCALAR_BOOL)
            return signed_literal(number.integer ? "true" : "false");
        return type_is_float(type) ? real_literal(emitter, type, number.real)
                                   : integer_literal(emitter, type, number.integer);
    }
    if (!type_is_numeric(type))
        return emitter->is_hlsl ? converted(emitter, type, "0") : listed(emitter, type, number);
    /* One number makes a diagonal matrix in GLSL, and no vector at all in HLSL. */
    if (emitter->is_hlsl ? type->kind == TYPE_VECTOR : type->kind == TYPE_MATRIX && number.integer)
        return listed(emitter, type, number);
    return converted(emitter, type,
                     print_constant(emitter, type_scalar(emitter->module->types, type->scalar), number).text);
}
