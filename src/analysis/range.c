#include "analysis/range.h"

#include <math.h>
#include <stdlib.h>

#include "ir/helper.h"

enum { DEEPEST_LOOK = 6 };

/* A Range, and whether it leaves out nothing. */
typedef struct Bounds {
    double low, high;
    bool is_never_nan;
} Bounds;

static const Bounds ANYTHING = {-INFINITY, INFINITY, false};
/* A GPU's sine, or a lane of its unit vector, may be a little more than 1. */
static const Bounds ABOUT_A_UNIT = {-1.0078125, 1.0078125, false};

static Bounds look(const Value *value, int depth);

static bool is_finite(Bounds range)
{
    return range.is_never_nan && isfinite(range.low) && isfinite(range.high);
}

static Bounds either(Bounds a, Bounds b)
{
    return (Bounds){fmin(a.low, b.low), fmax(a.high, b.high), a.is_never_nan && b.is_never_nan};
}

static Bounds negated(Bounds a)
{
    return (Bounds){-a.high, -a.low, a.is_never_nan};
}

/* Beside a NaN, the other operand is the result. */
static Bounds least(Bounds a, Bounds b)
{
    double high = fmax(a.is_never_nan ? -INFINITY : b.high, b.is_never_nan ? -INFINITY : a.high);
    return (Bounds){fmin(a.low, b.low), fmax(fmin(a.high, b.high), high), a.is_never_nan || b.is_never_nan};
}

static Bounds greatest(Bounds a, Bounds b)
{
    return negated(least(negated(a), negated(b)));
}

static Bounds absolute(Bounds a)
{
    return (Bounds){fmax(fmax(a.low, -a.high), 0), fmax(-a.low, a.high), a.is_never_nan};
}

static Bounds sum(Bounds a, Bounds b)
{
    return (Bounds){a.low + b.low, a.high + b.high, is_finite(a) && is_finite(b)};
}

static Bounds scaled(Bounds a, double factor)
{
    double low = a.low == 0 || factor == 0 ? 0 : a.low * factor,
           high = a.high == 0 || factor == 0 ? 0 : a.high * factor;
    return (Bounds){fmin(low, high), fmax(low, high), is_finite(a) && isfinite(factor)};
}

static Bounds product(Bounds a, Bounds b)
{
    Bounds range = either(scaled(a, b.low), scaled(a, b.high));
    range.is_never_nan &= b.is_never_nan;
    return range;
}

static Bounds reciprocal(Bounds a)
{
    return a.low > 0 || a.high < 0 ? (Bounds){1 / a.high, 1 / a.low, a.is_never_nan} : ANYTHING;
}

/* A GPU's quotients and roots are off in their last digits. */
static Bounds roughly(Bounds a)
{
    return product(a, (Bounds){1 - 0x1p-7, 1 + 0x1p-7, true});
}

/* All numbers of an integer type that has that many bits. */
static Bounds integers(Scalar scalar, int bits)
{
    double count = ldexp(1, bits);
    return scalar_is_unsigned(scalar) ? (Bounds){0, count - 1, true} : (Bounds){-count / 2, count / 2 - 1, true};
}

/* A 64-bit integer is followed only as far as a double counts exactly. */
static bool cannot_wrap(Scalar scalar, Bounds range)
{
    bool may_be_short = scalar == SCALAR_MIN16INT || scalar == SCALAR_MIN16UINT;
    Bounds held = integers(scalar, may_be_short ? 16 : (int)fmin(8 * scalar_bytes(scalar), 53));
    return range.low >= held.low && range.high <= held.high;
}

/* What the counter is inside the loop, until it wraps. */
static Bounds counted_range(const Inst *loop, int depth)
{
    if (loop->counter.test == OP_LOOP)
        return ANYTHING;
    Bounds start = look(loop->operands.items[LOOP_START], depth), end = look(loop->operands.items[LOOP_END], depth);
    if (loop->counter.step > 0)
        return (Bounds){start.low, end.high - (loop->counter.test == OP_LESS), true};
    return (Bounds){end.low + (loop->counter.test == OP_GREATER), start.high, true};
}

static bool steps_within_type(const Inst *loop, Bounds counted)
{
    Bounds stepped = sum(counted, (Bounds){loop->counter.step, loop->counter.step, true});
    return counted.high < counted.low || cannot_wrap(loop->operands.items[LOOP_START]->type->scalar, stepped);
}

static Bounds binary_range(const Inst *inst, int depth)
{
    Value *const *x = inst->operands.items;
    Bounds a = look(x[0], depth), b = x[0] == x[1] ? a : look(x[1], depth);
    switch (inst->op) {
    case OP_ADD: return sum(a, b);
    case OP_SUB: return sum(a, negated(b));
    case OP_MUL: return x[0] == x[1] ? product(absolute(a), absolute(a)) : product(a, b);
    case OP_DOT: {
        Bounds term = x[0] == x[1] ? product(absolute(a), absolute(a)) : product(a, b);
        return roughly(scaled(term, (double)type_scalar_count(x[0]->type)));
    }
    case OP_DIV: return type_is_float(x[0]->type) ? roughly(product(a, reciprocal(b))) : ANYTHING;
    case OP_MIN: return least(a, b);
    case OP_MAX: return greatest(a, b);
    case OP_REM: return b.low > 0 ? (Bounds){a.low >= 0 ? 0 : 1 - b.high, b.high - 1, true} : ANYTHING;
    default: return b.low >= 0 ? (Bounds){0, b.high, true} : ANYTHING;
    }
}

static Bounds converted(Bounds range, const Type *to)
{
    if (type_is_float(to))
        return range;
    return range.is_never_nan ? (Bounds){trunc(range.low), trunc(range.high), true} : ANYTHING;
}

static Bounds result_range(const Value *value, int depth)
{
    const Inst *inst = value->inst;
    Value *const *x = inst->operands.items;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_DOT:
    case OP_DIV:
    case OP_MIN:
    case OP_MAX:
    case OP_REM:
    case OP_BIT_AND: return binary_range(inst, depth);
    case OP_NEG: return negated(look(x[0], depth));
    case OP_ABS: return absolute(look(x[0], depth));
    case OP_CLAMP: return least(greatest(look(x[0], depth), look(x[1], depth)), look(x[2], depth));
    case OP_SELECT: return either(look(x[1], depth), look(x[2], depth));
    case OP_IF:
        return either(look(inst->regions[0]->yields.items[value->index], depth),
                      look(inst->regions[1]->yields.items[value->index], depth));
    case OP_CONVERT: return converted(look(x[0], depth), value->type);
    case OP_SPLAT:
    case OP_SWIZZLE:
    case OP_DETACH: return look(x[0], depth);
    case OP_COPY: return look(x[0], depth + 1);
    case OP_SQRT: {
        Bounds square = look(x[0], depth);
        return roughly((Bounds){sqrt(fmax(square.low, 0)), sqrt(fmax(square.high, 0)), false});
    }
    case OP_EXP:
    case OP_EXP2:
    case OP_LENGTH:
    case OP_DISTANCE: return (Bounds){0, INFINITY, false};
    case OP_COSH: return roughly((Bounds){1, INFINITY, false});
    case OP_CONSTRUCT: {
        Bounds range = look(x[0], depth);
        for (size_t i = 1; i < inst->operands.count; i++)
            range = either(range, look(x[i], depth / 2));
        return range;
    }
    case OP_CALL: {
        if (!helper_of(inst) || !helper_of(inst)->is_finite)
            return ANYTHING;
        double largest = float_format(value->type->scalar).largest;
        return (Bounds){-largest, largest, true};
    }
    case OP_NORMALIZE:
    case OP_SIN:
    case OP_COS:
    case OP_TANH: return ABOUT_A_UNIT;
    case OP_SIGN: return (Bounds){-1, 1, true};
    case OP_FRAC: return (Bounds){0, 1, false};
    case OP_SATURATE:
    case OP_STEP:
    case OP_SMOOTHSTEP: return (Bounds){0, 1, true};
    default: return ANYTHING;
    }
}

/* The least that `bound` may become when it is rounded, flushed to 0, or overflows. */
static double rounded_down(double bound, FloatFormat format)
{
    if (!(bound >= -format.largest))
        return -INFINITY;
    if (fabs(bound) < format.smallest)
        return bound < 0 ? -format.smallest : 0;
    int exponent = 0;
    double fraction = frexp(fmin(bound, format.largest), &exponent);
    return ldexp(floor(ldexp(fraction, format.digits)), exponent - format.digits);
}

static Bounds as_held(Bounds range, Scalar scalar)
{
    if (scalar == SCALAR_BOOL)
        return (Bounds){0, 1, true};
    if (scalar_is_float(scalar)) {
        FloatFormat format = float_format(scalar);
        return (Bounds){rounded_down(range.low, format), -rounded_down(-range.high, format), range.is_never_nan};
    }
    /* An integer that may have wrapped can be anything that its type holds. */
    return cannot_wrap(scalar, range) ? (Bounds){range.low, range.high, true}
                                      : integers(scalar, 8 * (int)scalar_bytes(scalar));
}

static Bounds look(const Value *value, int depth)
{
    if (!type_is_numeric(value->type))
        return ANYTHING;
    const Value *known = constant_of(value);
    Bounds range = ANYTHING;
    if (known) {
        range = (Bounds){constant_real(known), constant_real(known), !isnan(constant_real(known))};
    } else if (depth && value->kind == VALUE_RESULT) {
        range = result_range(value, depth - 1);
    } else if (depth && value->kind == VALUE_PARAM && value->region->owner && !value->index) {
        Bounds counted = counted_range(value->region->owner, depth - 1);
        range = steps_within_type(value->region->owner, counted) ? counted : ANYTHING;
    }
    return as_held(range, value->type->scalar);
}

Range range_of(const Value *value)
{
    Bounds bounds = look(value, DEEPEST_LOOK);
    return (Range){bounds.low, bounds.high};
}

bool is_always_finite(const Value *value)
{
    return is_finite(look(value, DEEPEST_LOOK));
}

bool has_length(const Value *value)
{
    bool found = false;
    for (size_t i = 0; defined_by(value, OP_CONSTRUCT) && i < value->inst->operands.count; i++) {
        Range range = range_of(value->inst->operands.items[i]);
        found = found || range.low > 0x1p-7 || range.high < -0x1p-7;
    }
    return found;
}

bool counter_may_wrap(const Inst *loop)
{
    /* With a step that is a power of two, the counter then meets the same numbers again, and passes its test forever.
     */
    int32_t step = abs(loop->counter.step);
    bool would_never_end = !(step & (step - 1)) && is_number(loop->regions[0]->yields.items[0], 1);
    return !would_never_end && !steps_within_type(loop, counted_range(loop, DEEPEST_LOOK));
}

double most_trips(const Inst *loop)
{
    Bounds range = counted_range(loop, DEEPEST_LOOK);
    if (counter_may_wrap(loop))
        return INFINITY;
    return range.high < range.low ? 0 : floor((range.high - range.low) / abs(loop->counter.step)) + 1;
}

/* What `step` multiplies `value` by, or divides it by, if that is a constant of 2 or more; else 0. */
static double scaling(const Value *step, const Value *value, Op by_factor, Op by_shift)
{
    const Inst *inst = defined_by(step, by_factor) ? step->inst : defined_by(step, by_shift);
    bool is_swapped = inst && inst->op == OP_MUL && inst->operands.items[1] == value;
    if (!inst || inst->operands.items[is_swapped] != value || inst->operands.items[!is_swapped]->kind != VALUE_CONSTANT)
        return 0;
    double amount = (double)inst->operands.items[!is_swapped]->number.integer;
    if (inst->op == by_shift)
        return amount >= 1 && amount < 32 ? exp2(amount) : 0;
    return amount >= 2 ? amount : 0;
}

double most_halvings(const Inst *loop)
{
    const Region *body = loop->regions[0];
    const Value *goes_on = body->yields.items[0];
    const Inst *branch = defined_by(goes_on, OP_IF);
    const Value *condition = branch ? branch->operands.items[0] : NULL;
    if (!branch || !is_number(branch->regions[1]->yields.items[goes_on->index], 0) || condition->kind != VALUE_RESULT ||
        condition->inst->operands.count != 2)
        return INFINITY;
    Op test = condition->inst->op;
    const Value *carried = condition->inst->operands.items[0];
    if (carried->kind != VALUE_PARAM || carried->region != body || !carried->index ||
        (carried->type->scalar != SCALAR_INT && carried->type->scalar != SCALAR_UINT) ||
        carried->type->kind != TYPE_SCALAR || defined_by(carried_next(carried), OP_IF) != branch)
        return INFINITY;
    const Value *next = branch->regions[0]->yields.items[carried_next(carried)->index];
    Range first = range_of(carried_first(carried)), limit = range_of(condition->inst->operands.items[1]);
    bool stops_at_zero = (test == OP_GREATER && limit.low >= 0) || (test == OP_GREATER_EQUAL && limit.low >= 1) ||
                         (test == OP_NOT_EQUAL && limit.low == 0 && limit.high == 0 && first.low >= 0);
    if (stops_at_zero && scaling(next, carried, OP_DIV, OP_SHIFT_RIGHT) > 0)
        return floor(log2(fmax(fmin(first.high, UINT32_MAX), 1))) + 2;
    double factor = scaling(next, carried, OP_MUL, OP_SHIFT_LEFT);
    if ((test == OP_LESS || test == OP_LESS_EQUAL) && factor > 0 && first.low >= 1 && limit.high * factor <= INT32_MAX)
        return floor(log2(fmax(limit.high, 1))) + 2;
    return INFINITY;
}

bool runs_at_least_once(const Inst *loop)
{
    Range start = range_of(loop->operands.items[LOOP_START]), end = range_of(loop->operands.items[LOOP_END]);
    switch (loop->counter.test) {
    case OP_LESS: return start.high < end.low;
    case OP_LESS_EQUAL: return start.high <= end.low;
    case OP_GREATER: return start.low > end.high;
    case OP_GREATER_EQUAL: return start.low >= end.high;
    default: return true;
    }
}
