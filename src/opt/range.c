#include "opt/range.h"

#include <math.h>

enum { DEEPEST_LOOK = 6 };

static const Range ANYTHING = {-INFINITY, INFINITY};

static Range look(const Value *value, int depth);

static Range either(Range a, Range b)
{
    return (Range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static Range least(Range a, Range b)
{
    return (Range){fmin(a.low, b.low), fmin(a.high, b.high)};
}

static Range greatest(Range a, Range b)
{
    return (Range){fmax(a.low, b.low), fmax(a.high, b.high)};
}

static Range scaled(Range a, double factor)
{
    if (factor == 0)
        return (Range){0, 0};
    double low = a.low == 0 ? 0 : a.low * factor, high = a.high == 0 ? 0 : a.high * factor;
    return (Range){fmin(low, high), fmax(low, high)};
}

static Range counter_range(const Inst *loop, int depth)
{
    if (loop->counter.test == OP_LOOP)
        return ANYTHING;
    Range start = look(loop->operands.items[LOOP_START], depth), end = look(loop->operands.items[LOOP_END], depth);
    if (loop->counter.step > 0)
        return (Range){start.low, end.high - (loop->counter.test == OP_LESS)};
    return (Range){end.low + (loop->counter.test == OP_GREATER), start.high};
}

static Range binary_range(const Inst *inst, int depth)
{
    Value *const *x = inst->operands.items;
    Range a = look(x[0], depth), b = look(x[1], depth);
    switch (inst->op) {
    case OP_ADD: return (Range){a.low + b.low, a.high + b.high};
    case OP_SUB: return (Range){a.low - b.high, a.high - b.low};
    case OP_MUL:
        return greatest(either(scaled(a, b.low), scaled(a, b.high)), (Range){x[0] == x[1] ? 0 : -INFINITY, -INFINITY});
    case OP_MIN: return least(a, b);
    case OP_MAX: return greatest(a, b);
    case OP_REM: return b.low > 0 ? (Range){a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : ANYTHING;
    default: return b.low >= 0 ? (Range){0, b.high} : ANYTHING;
    }
}

static Range result_range(const Value *value, int depth)
{
    const Inst *inst = value->inst;
    Value *const *x = inst->operands.items;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_MIN:
    case OP_MAX:
    case OP_REM:
    case OP_BIT_AND: return binary_range(inst, depth);
    case OP_NEG: return scaled(look(x[0], depth), -1);
    case OP_CLAMP: return least(greatest(look(x[0], depth), look(x[1], depth)), look(x[2], depth));
    case OP_SELECT: return either(look(x[1], depth), look(x[2], depth));
    case OP_IF:
        return either(look(inst->regions[0]->yields.items[value->index], depth),
                      look(inst->regions[1]->yields.items[value->index], depth));
    case OP_CONVERT: {
        Range range = look(x[0], depth);
        return type_is_bool(value->type) ? (Range){0, 1} : (Range){floor(range.low), ceil(range.high)};
    }
    case OP_SPLAT:
    case OP_SWIZZLE:
    case OP_DETACH: return look(x[0], depth);
    case OP_DOT: return x[0] == x[1] ? (Range){0, INFINITY} : ANYTHING;
    case OP_SQRT: return (Range){sqrt(fmax(look(x[0], depth).low, 0)), INFINITY};
    case OP_ABS:
    case OP_EXP:
    case OP_EXP2:
    case OP_LENGTH:
    case OP_DISTANCE: return (Range){0, INFINITY};
    case OP_CONSTRUCT: {
        Range range = look(x[0], depth);
        for (size_t i = 1; i < inst->operands.count; i++)
            range = either(range, look(x[i], depth / 2));
        return range;
    }
    case OP_SIGN: return (Range){-1, 1};
    case OP_SATURATE:
    case OP_STEP:
    case OP_SMOOTHSTEP: return (Range){0, 1};
    default: return ANYTHING;
    }
}

static Range look(const Value *value, int depth)
{
    const Value *known = constant_of(value);
    if (!type_is_numeric(value->type) || (!known && !depth))
        return ANYTHING;
    if (known)
        return (Range){constant_real(known), constant_real(known)};
    Range range = ANYTHING;
    if (value->kind == VALUE_RESULT)
        range = result_range(value, depth - 1);
    else if (value->kind == VALUE_PARAM && value->region->owner && !value->index)
        range = counter_range(value->region->owner, depth - 1);
    if (type_is_float(value->type))
        return range;
    /* An integer that may have wrapped can be anything that its type holds. */
    bool is_unsigned = scalar_is_unsigned(value->type->scalar);
    double most = ldexp(1, (int)scalar_bytes(value->type->scalar) * 8 - !is_unsigned);
    Range held = {is_unsigned ? 0 : -most, most - 1};
    return range.low < held.low || range.high > held.high ? held : range;
}

Range range_of(const Value *value)
{
    return look(value, DEEPEST_LOOK);
}

double most_trips(const Inst *loop)
{
    Range range = counter_range(loop, DEEPEST_LOOK);
    return range.high < range.low ? 0 : floor((range.high - range.low) / fabs((double)loop->counter.step)) + 1;
}

bool runs_at_least_once(const Inst *loop)
{
    Range start = range_of(loop->operands.items[LOOP_START]), end = range_of(loop->operands.items[LOOP_END]);
    return loop->counter.test == OP_LOOP || (loop->counter.step > 0 ? start.high < end.low : start.low > end.high);
}
