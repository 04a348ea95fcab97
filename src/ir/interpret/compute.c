/* Operators and intrinsics. Each one that has a kink or a jump notes which side of it the operands lie on. */
#include <math.h>

#include "ir/evaluate.h"
#include "ir/interpret/state.h"

static const double pi = 3.14159265358979323846;

/* One instruction's operands and result. */
typedef struct Operation {
    Interpreter *interpreter;
    const Inst *inst;
    const Type *type; /* of the first operand */
    size_t lanes;     /* likewise */
    const Number *x[3];
    Number *result;
} Operation;

static double rounded(const Interpreter *interpreter, Scalar scalar, double real)
{
    if (!interpreter->run->rounds || !isfinite(real))
        return real;
    FloatFormat format = float_format(scalar);
    int exponent = 0;
    double fraction = frexp(real, &exponent);
    real = ldexp(nearbyint(ldexp(fraction, format.digits)), exponent - format.digits);
    return fabs(real) > format.largest ? real * INFINITY : fabs(real) < format.smallest ? real * 0 : real;
}

static double chosen(const Operation *operation, double choice)
{
    note_choice(operation->interpreter, operation->inst, choice);
    return choice;
}

/* -1, 0 or 1. */
static double side(const Operation *operation, double a, double b)
{
    return chosen(operation, (a > b) - (a < b));
}

static double clamped(const Operation *operation, double x, double low, double high)
{
    side(operation, x, low);
    side(operation, fmax(x, low), high);
    return fmin(fmax(x, low), high);
}

static double power(const Operation *operation, double base, double exponent)
{
    if (side(operation, base, 0) < 0 && exponent == trunc(exponent) && !constant_of(operation->inst->operands.items[1]))
        operation->interpreter->run->undefined = true;
    return pow(base, exponent);
}

static double smooth_step(double low, double high, double x)
{
    double t = fmin(fmax((x - low) / (high - low), 0), 1);
    return t * t * (3 - 2 * t);
}

static Number exact(const Operation *operation, Op op, Number a, Number b)
{
    Number result = {0};
    if (!evaluate_exact(op, operation->type->scalar, (Number[]){a, b}, &result))
        operation->interpreter->run->undefined = true;
    return result;
}

static Number reinterpreted(Scalar from, Scalar to, Number number)
{
    if (scalar_is_float(from) == scalar_is_float(to))
        return convert_number(from, to, number);
    if (from == SCALAR_DOUBLE || to == SCALAR_DOUBLE)
        return number;
    union {
        float real;
        uint32_t bits;
    } single;
    if (scalar_is_float(from)) {
        single.real = (float)number.real;
        return (Number){.integer = wrap_integer(to, single.bits)};
    }
    single.bits = (uint32_t)number.integer;
    return (Number){.real = single.real};
}

static Number real(double number)
{
    return (Number){.real = number};
}

static Number truth(bool holds)
{
    return (Number){.integer = holds};
}

static double capped(const Operation *operation, double a)
{
    double largest =
        float_format(operation->interpreter->run->rounds ? operation->type->scalar : SCALAR_DOUBLE).largest;
    return isinf(a) ? copysign(largest, a) : a;
}

static Number integer_sign(const Operation *operation, Number x)
{
    Number zero = {0};
    return (Number){.integer =
                        exact(operation, OP_GREATER, x, zero).integer - exact(operation, OP_LESS, x, zero).integer};
}

static Number lane(const Operation *operation, Number x, Number y, Number z)
{
    Op op = operation->inst->op;
    bool is_float = scalar_is_float(operation->type->scalar);
    double a = x.real, b = y.real, c = z.real;
    switch ((LaneOp)op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_DIV:
    case OP_REM:
    case OP_NEG:
    case OP_AND:
    case OP_OR:
    case OP_NOT:
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_BIT_NOT:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL: break;
    case OP_ABS:
    case OP_MIN:
    case OP_MAX:
        if (is_float)
            side(operation, a, op == OP_ABS ? 0 : b);
        break;
    case OP_SIGN: return is_float ? real(side(operation, a, 0)) : integer_sign(operation, x);
    case OP_CLAMP:
        return is_float ? real(clamped(operation, a, b, c))
                        : exact(operation, OP_MIN, exact(operation, OP_MAX, x, y), z);
    case OP_MAD: return is_float ? real(a * b + c) : exact(operation, OP_ADD, exact(operation, OP_MUL, x, y), z);
    case OP_FLOOR: return real(chosen(operation, floor(a)));
    case OP_CEIL: return real(chosen(operation, ceil(a)));
    case OP_TRUNC: return real(chosen(operation, trunc(a)));
    case OP_ROUND:
    case OP_ROUND_EVEN: return real(chosen(operation, nearbyint(a)));
    case OP_FRAC: return real(a - chosen(operation, floor(a)));
    case OP_FMOD: return real(a - b * chosen(operation, trunc(a / b)));
    case OP_MOD: return real(a - b * chosen(operation, floor(a / b)));
    case OP_SATURATE: return real(clamped(operation, a, 0, 1));
    case OP_STEP: return real(chosen(operation, b >= a));
    case OP_SQRT: side(operation, a, 0); return real(sqrt(a));
    case OP_POW: return real(power(operation, a, b));
    case OP_ASIN: side(operation, fabs(a), 1); return real(asin(a));
    case OP_ACOS: side(operation, fabs(a), 1); return real(acos(a));
    case OP_ACOSH: side(operation, a, 1); return real(acosh(a));
    case OP_SMOOTHSTEP: return real(smooth_step(a, b, c));
    case OP_LERP: return real(a + c * (b - a));
    case OP_RCP: return real(1 / a);
    case OP_RSQRT: return real(1 / sqrt(a));
    case OP_EXP: return real(exp(a));
    case OP_EXP2: return real(exp2(a));
    case OP_LOG: return real(log(a));
    case OP_LOG2: return real(log2(a));
    case OP_LOG10: return real(log10(a));
    case OP_RADIANS: return real(a * pi / 180);
    case OP_DEGREES: return real(a * 180 / pi);
    case OP_SIN: return real(sin(a));
    case OP_COS: return real(cos(a));
    case OP_TAN: return real(tan(a));
    case OP_ATAN: return real(atan(a));
    case OP_SINH: return real(sinh(a));
    case OP_COSH: return real(cosh(a));
    case OP_TANH: return real(tanh(a));
    case OP_ASINH: return real(asinh(a));
    case OP_ATANH: return real(atanh(a));
    case OP_GUARD: return real(a == 0 ? 0 : b);
    case OP_ATAN2: side(operation, b > 0 ? 1 : a, 0); return real(atan2(a, b));
    case OP_WITH_SLOPE: return real(a);
    case OP_CAP: return real(capped(operation, a));
    case OP_IS_NAN: return truth(isnan(a));
    case OP_IS_INF: return truth(isinf(a));
    case OP_IS_FINITE: return truth(isfinite(a));
    }
    return exact(operation, op, x, y);
}

static Number any_lane(const Operation *operation, Scalar to, Number a, Number b, Number c)
{
    Scalar from = operation->type->scalar;
    Op op = operation->inst->op;
    return op == OP_CONVERT   ? convert_number(from, to, a)
           : op == OP_BITCAST ? reinterpreted(from, to, a)
                              : lane(operation, a, b, c);
}

static void compute_lanes(const Operation *operation)
{
    Scalar to = operation->inst->results.items[0]->type->scalar;
    bool leaves_floats = scalar_is_float(operation->type->scalar) && !scalar_is_float(to);
    for (size_t i = 0; i < operation->lanes; i++) {
        operation->result[i] = any_lane(operation, to, operation->x[0][i], operation->x[1][i], operation->x[2][i]);
        if (leaves_floats)
            chosen(operation, (double)operation->result[i].integer);
    }
}

/* Of `count` lanes of `a`, and of every `stride`th of `b`. */
static Number inner_product(const Operation *operation, const Number *a, const Number *b, size_t count, size_t stride)
{
    Number sum = {0};
    bool is_float = scalar_is_float(operation->type->scalar);
    for (size_t i = 0; i < count; i++)
        sum = is_float ? (Number){.real = sum.real + a[i].real * b[i * stride].real}
                       : exact(operation, OP_ADD, sum, exact(operation, OP_MUL, a[i], b[i * stride]));
    return sum;
}

static double dot(const Operation *operation, const Number *a, const Number *b)
{
    return rounded(operation->interpreter, operation->type->scalar,
                   inner_product(operation, a, b, operation->lanes, 1).real);
}

static double length(const Operation *operation, const Number *a)
{
    double squared = dot(operation, a, a);
    side(operation, squared, 0);
    return sqrt(squared);
}

static Number folded(const Operation *operation, Op op)
{
    Number result = operation->x[0][0];
    for (size_t i = 1; i < operation->lanes; i++)
        result = exact(operation, op, result, operation->x[0][i]);
    return result;
}

/* p a + q b, of the first two operands. */
static void combine(const Operation *operation, double p, double q, Number *result)
{
    for (size_t i = 0; i < operation->lanes; i++)
        result[i].real = p * operation->x[0][i].real + q * operation->x[1][i].real;
}

static void refract(const Operation *operation)
{
    double cosine = dot(operation, operation->x[0], operation->x[1]), ratio = operation->x[2]->real;
    double radicand = 1 - ratio * ratio * (1 - cosine * cosine);
    if (side(operation, radicand, 0) < 0)
        combine(operation, 0, 0, operation->result);
    else
        combine(operation, ratio, -(ratio * cosine + sqrt(radicand)), operation->result);
}

static void compute_geometry(const Operation *operation)
{
    const Number *a = operation->x[0], *b = operation->x[1];
    Number *result = operation->result, difference[4] = {0};
    switch ((VectorOp)operation->inst->op) {
    case OP_ANY: *result = folded(operation, OP_OR); break;
    case OP_ALL: *result = folded(operation, OP_AND); break;
    case OP_SUM: *result = folded(operation, OP_ADD); break;
    case OP_DOT: *result = inner_product(operation, a, b, operation->lanes, 1); break;
    case OP_LENGTH: result->real = length(operation, a); break;
    case OP_DISTANCE:
        combine(operation, 1, -1, difference);
        result->real = length(operation, difference);
        break;
    case OP_CROSS:
        for (size_t i = 0; i < 3; i++)
            result[i].real = a[(i + 1) % 3].real * b[(i + 2) % 3].real - a[(i + 2) % 3].real * b[(i + 1) % 3].real;
        break;
    case OP_NORMALIZE: combine(operation, 1 / length(operation, a), 0, result); break;
    case OP_REFLECT: combine(operation, 1, -2 * dot(operation, a, b), result); break;
    case OP_REFRACT: refract(operation); break;
    case OP_FACEFORWARD:
        combine(operation, side(operation, dot(operation, b, operation->x[2]), 0) < 0 ? 1 : -1, 0, result);
        break;
    }
}

static double determinant(const Number *matrix, size_t size);

static double cofactor(const Number *matrix, size_t size, size_t row, size_t column)
{
    Number minor[9] = {0}, *next = minor;
    for (size_t i = 0; i < size * size; i++)
        if (i / size != row && i % size != column)
            *next++ = matrix[i];
    return ((row + column) % 2 ? -1 : 1) * determinant(minor, size - 1);
}

static double determinant(const Number *matrix, size_t size)
{
    double sum = size ? 0 : 1;
    for (size_t column = 0; column < size; column++)
        sum += matrix[column].real * cofactor(matrix, size, 0, column);
    return sum;
}

/* A vector is a row on the left, and a column on the right. */
static Number product_cell(const Operation *operation, size_t cell)
{
    const Type *right = operation->inst->operands.items[1]->type;
    size_t inner = right->count, columns = right->kind == TYPE_MATRIX ? right->element->count : 1;
    return inner_product(operation, operation->x[0] + cell / columns * inner, operation->x[1] + cell % columns, inner,
                         columns);
}

static Number matrix_cell(const Operation *operation, size_t cell)
{
    const Number *a = operation->x[0];
    size_t rows = operation->type->count, last_lanes = LAST(operation->inst->operands)->type->count;
    switch ((MatrixOp)operation->inst->op) {
    case OP_MATMUL: return product_cell(operation, cell);
    case OP_OUTER: return (Number){.real = a[cell / last_lanes].real * operation->x[1][cell % last_lanes].real};
    case OP_TRANSPOSE: return a[cell % rows * operation->type->element->count + cell / rows];
    case OP_DETERMINANT: return (Number){.real = determinant(a, rows)};
    case OP_INVERSE: return (Number){.real = cofactor(a, rows, cell % rows, cell / rows) / determinant(a, rows)};
    }
    return (Number){0};
}

static void compute_cells(const Operation *operation, size_t count)
{
    for (size_t cell = count; cell--;)
        operation->result[cell] = matrix_cell(operation, cell);
}

/* Equal results stay equal, and one that a float holds exactly is taken to be exact. */
static void jitter(Number *cells, size_t count, uint64_t seed)
{
    const Seeding few_bits = {seed, -0x1p-50, 0x1p-50, 0};
    for (size_t i = 0; i < count; i++)
        if (isfinite(cells[i].real) && cells[i].real != (float)cells[i].real)
            cells[i].real *= 1 + seeded_number(&few_bits, (uint64_t)cells[i].integer, SCALAR_DOUBLE).real;
}

/* Whether it may round, and does not just pass one of its operands on. */
static bool may_round(Op op)
{
    return op != OP_CONVERT && op != OP_NEG && op != OP_ABS && op != OP_MIN && op != OP_MAX && op != OP_CLAMP &&
           op != OP_SATURATE && op != OP_TRANSPOSE && op != OP_GUARD && op != OP_CAP;
}

static void compute_arithmetic(const Step *step)
{
    const Number *a = step->operands[0].at, *b = step->operands[1].at;
    Op op = step->inst->op;
    for (size_t i = 0; i < step->results->count; i++)
        step->results->at[i].real = op == OP_MUL   ? a[i].real * b[i].real
                                    : op == OP_ADD ? a[i].real + b[i].real
                                                   : a[i].real - b[i].real;
}

static void compute_other(Interpreter *interpreter, const Step *step)
{
    const Inst *inst = step->inst;
    Operation operation = {interpreter, inst, inst->operands.items[0]->type, step->operands->count,
                           .result = step->results->at};
    /* The first operand stands in for those that are missing. */
    for (size_t i = 0; i < COUNT_OF(operation.x); i++)
        operation.x[i] = step->operands[i < inst->operands.count ? i : 0].at;
    /* clang-format off */
    switch (inst->op) {
    CASES_OF(VECTOR) compute_geometry(&operation); break;
    CASES_OF(MATRIX) compute_cells(&operation, step->results->count); break;
    default: compute_lanes(&operation); break;
    }
    /* clang-format on */
}

void compute(Interpreter *interpreter, const Step *step)
{
    if (step->is_arithmetic)
        compute_arithmetic(step);
    else
        compute_other(interpreter, step);
    const Type *type = step->inst->results.items[0]->type;
    if (interpreter->run->jitter && type_is_float(type) && may_round(step->inst->op))
        jitter(step->results->at, step->results->count, interpreter->run->jitter);
    for (size_t i = 0; interpreter->run->rounds && type_is_float(type) && i < step->results->count; i++)
        step->results->at[i].real = rounded(interpreter, type->scalar, step->results->at[i].real);
}
