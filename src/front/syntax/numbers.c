/* Numeric literals. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "front/lower/lower.h"

/* clang-format off */
static const struct {
    unsigned languages;
    Scalar scalar;
    const char *suffix;
} suffixes[] = {
    {BOTH, SCALAR_FLOAT, "f"}, {HLSL, SCALAR_HALF, "h"}, {BOTH, SCALAR_HALF, "hf"}, {HLSL, SCALAR_DOUBLE, "l"},
    {BOTH, SCALAR_DOUBLE, "lf"}, {BOTH, SCALAR_UINT, "u"}, {BOTH, SCALAR_INT64, "l"}, {HLSL, SCALAR_INT64, "ll"},
    {BOTH, SCALAR_UINT64, "ul"}, {HLSL, SCALAR_UINT64, "lu"}, {HLSL, SCALAR_UINT64, "ull"},
    {HLSL, SCALAR_UINT64, "llu"}, {GLSL, SCALAR_INT16, "s"}, {GLSL, SCALAR_UINT16, "us"},
};
/* clang-format on */

static Scalar scalar_of_suffix(Front *front, const Expr *literal, const char *suffix, size_t length, bool is_real)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        bool fits = scalar_is_float(suffixes[i].scalar) == is_real || (!is_real && suffixes[i].scalar == SCALAR_FLOAT);
        if (fits && speaks(front, suffixes[i].languages) && strlen(suffixes[i].suffix) == length &&
            !strncasecmp(suffix, suffixes[i].suffix, length))
            return suffixes[i].scalar;
    }
    fail(front, literal->token, "'%s' is not a number", text_at(front, literal->token));
}

static bool is_real(const char *text)
{
    const char *after = text + strspn(text, "0123456789");
    bool is_swizzle = *after == '.' && after[1] && !after[1 + strspn(after + 1, "xyzwrgba")];
    return (*after == '.' && !is_swizzle) || *after == 'e' || *after == 'E';
}

bool is_hexadecimal_real(const Front *front, uint32_t token)
{
    const char *text = text_at(front, token);
    return front->dialect.engine == ENGINE_SLANG && !strncasecmp(text, "0x", 2) && strpbrk(text, "pP");
}

static Scalar plain_integer(const Front *front, uint64_t number)
{
    if (number > UINT32_MAX)
        return number > INT64_MAX ? SCALAR_UINT64 : SCALAR_INT64;
    return front->hlsl && number > INT32_MAX ? SCALAR_UINT : SCALAR_INT;
}

Operand integer_literal(Front *front, const Value *wide, uint32_t token)
{
    int64_t number = wide->number.integer;
    bool is_negative = number < 0 && !scalar_is_unsigned(wide->type->scalar);
    Scalar scalar = !is_negative         ? plain_integer(front, (uint64_t)number)
                    : number < INT32_MIN ? SCALAR_INT64
                                         : SCALAR_INT;
    Value *value = constant_number(front->module, type_scalar(front->types, scalar), wide->number);
    return (Operand){.type = value->type, .value = value, .wide = value, .is_literal = true, .token = token};
}

void read_number(Front *front, Expr *literal, const char **rest)
{
    const char *text = text_at(front, literal->token);
    bool real = is_real(text) || is_hexadecimal_real(front, literal->token);
    char *suffix;
    errno = 0;
    double number = real ? strtod(text, &suffix) : 0;
    uint64_t integer = real ? 0 : strtoull(text, &suffix, 0);
    if (!real && errno)
        fail(front, literal->token, "'%s' does not fit in 64 bits", text);
    size_t length = strcspn(suffix, ".");
    Scalar scalar = length ? scalar_of_suffix(front, literal, suffix, length, real)
                    : real ? SCALAR_FLOAT
                           : plain_integer(front, integer);
    const Type *type = type_scalar(front->types, scalar);
    *rest = suffix + length + (suffix[length] == '.');
    literal->value = scalar_is_float(scalar)
                         ? constant(front->module, type, real ? number : (double)integer)
                         : constant_number(front->module, type, (Number){.integer = (int64_t)integer});
    if (front->hlsl && !length)
        literal->wide =
            real ? constant(front->module, type_scalar(front->types, SCALAR_DOUBLE), number) : literal->value;
}
