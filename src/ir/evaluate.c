#include "ir/evaluate.h"

#include <math.h>

int64_t wrap_integer(Scalar scalar, int64_t integer)
{
    if (scalar == SCALAR_BOOL)
        return integer != 0;
    if (scalar_bytes(scalar) == sizeof(int64_t))
        return integer;
    int64_t range = INT64_C(1) << (8 * scalar_bytes(scalar));
    int64_t low_bits = integer & (range - 1);
    return scalar_is_unsigned(scalar) || low_bits < range / 2 ? low_bits : low_bits - range;
}

Number convert_number(Scalar from, Scalar to, Number number)
{
    if (scalar_is_float(to)) {
        if (scalar_is_float(from))
            return number;
        return (Number){.real = from == SCALAR_UINT64 ? (double)(uint64_t)number.integer : (double)number.integer};
    }
    if (!scalar_is_float(from))
        return (Number){.integer = wrap_integer(to, number.integer)};
    if (to == SCALAR_BOOL)
        return (Number){.integer = number.real != 0};
    return (Number){.integer = fabs(number.real) < 0x1p63 ? wrap_integer(to, (int64_t)number.real) : 0};
}

static bool evaluate_real(Op op, const Number *x, double *result)
{
    switch (op) {
    case OP_ADD: *result = x[0].real + x[1].real; return true;
    case OP_SUB: *result = x[0].real - x[1].real; return true;
    case OP_MUL: *result = x[0].real * x[1].real; return true;
    case OP_DIV: *result = x[0].real / x[1].real; return true;
    case OP_NEG: *result = -x[0].real; return true;
    case OP_ABS: *result = fabs(x[0].real); return true;
    case OP_MIN: *result = fmin(x[0].real, x[1].real); return true;
    case OP_MAX: *result = fmax(x[0].real, x[1].real); return true;
    case OP_FLOOR: *result = floor(x[0].real); return true;
    case OP_CEIL: *result = ceil(x[0].real); return true;
    case OP_TRUNC: *result = trunc(x[0].real); return true;
    default: return false;
    }
}

static bool is_less(Scalar scalar, Number a, Number b)
{
    if (scalar_is_float(scalar))
        return a.real < b.real;
    return scalar == SCALAR_UINT64 ? (uint64_t)a.integer < (uint64_t)b.integer : a.integer < b.integer;
}

static bool is_equal(Scalar scalar, Number a, Number b)
{
    return scalar_is_float(scalar) ? a.real == b.real : a.integer == b.integer;
}

static bool evaluate_test(Op op, Scalar scalar, const Number *x, int64_t *result)
{
    switch (op) {
    case OP_EQUAL: *result = is_equal(scalar, x[0], x[1]); return true;
    case OP_NOT_EQUAL: *result = !is_equal(scalar, x[0], x[1]); return true;
    case OP_LESS: *result = is_less(scalar, x[0], x[1]); return true;
    case OP_GREATER: *result = is_less(scalar, x[1], x[0]); return true;
    case OP_LESS_EQUAL: *result = is_less(scalar, x[0], x[1]) || is_equal(scalar, x[0], x[1]); return true;
    case OP_GREATER_EQUAL: *result = is_less(scalar, x[1], x[0]) || is_equal(scalar, x[0], x[1]); return true;
    default: return false;
    }
}

static bool divide(Op op, Scalar scalar, int64_t a, int64_t b, uint64_t *result)
{
    if (b == 0)
        return false;
    if (scalar_is_unsigned(scalar))
        *result = op == OP_DIV ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
    else if (b == -1)
        *result = op == OP_DIV ? 0 - (uint64_t)a : 0;
    else
        *result = (uint64_t)(op == OP_DIV ? a / b : a % b);
    return true;
}

static bool evaluate_integer(Op op, Scalar scalar, const Number *x, uint64_t *result)
{
    uint64_t a = (uint64_t)x[0].integer, b = op_info(op)->arity > 1 ? (uint64_t)x[1].integer : 0;
    uint64_t shift = b & (8 * scalar_bytes(scalar) - 1);
    bool negative = !scalar_is_unsigned(scalar) && x[0].integer < 0;
    switch (op) {
    case OP_ADD: *result = a + b; return true;
    case OP_SUB: *result = a - b; return true;
    case OP_MUL: *result = a * b; return true;
    case OP_DIV:
    case OP_REM: return divide(op, scalar, x[0].integer, x[1].integer, result);
    case OP_NEG: *result = 0 - a; return true;
    case OP_ABS: *result = negative ? 0 - a : a; return true;
    case OP_MIN: *result = is_less(scalar, x[0], x[1]) ? a : b; return true;
    case OP_MAX: *result = is_less(scalar, x[0], x[1]) ? b : a; return true;
    case OP_AND:
    case OP_BIT_AND: *result = a & b; return true;
    case OP_OR:
    case OP_BIT_OR: *result = a | b; return true;
    case OP_BIT_XOR: *result = a ^ b; return true;
    case OP_NOT: *result = !a; return true;
    case OP_BIT_NOT: *result = ~a; return true;
    case OP_SHIFT_LEFT: *result = a << shift; return true;
    case OP_SHIFT_RIGHT: *result = negative ? ~(~a >> shift) : a >> shift; return true;
    default: return false;
    }
}

bool evaluate_exact(Op op, Scalar scalar, const Number *operands, Number *result)
{
    if (op_info(op)->shape == SHAPE_TEST)
        return evaluate_test(op, scalar, operands, &result->integer);
    if (scalar_is_float(scalar))
        return evaluate_real(op, operands, &result->real);
    uint64_t bits = 0;
    if (!evaluate_integer(op, scalar, operands, &bits))
        return false;
    result->integer = wrap_integer(scalar, (int64_t)bits);
    return true;
}
