#include "analysis/induction.h"

#include "ir/build.h"

enum { DEEPEST_ADDRESS = 10, DEEPEST_BRANCH = 8 };

static bool is_pure_slice(const Value *value, const Region *region, const Value *given, int depth)
{
    if (value == given || !is_defined_in(value, region))
        return true;
    if (!depth || value->kind != VALUE_RESULT || !is_pure(value->inst))
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!is_pure_slice(value->inst->operands.items[i], region, given, depth - 1))
            return false;
    return true;
}

bool can_copy_out(const Value *value, const Region *region, const Value *given)
{
    return is_pure_slice(value, region, given, DEEPEST_ADDRESS);
}

/* The region of `branch` that has run if the flag is true; NULL where that cannot be told. */
static const Region *side_where(const Value *flag, const Inst *branch)
{
    const Value *condition = branch->operands.items[0];
    if (flag == condition || (defined_by(flag, OP_NOT) && flag->inst->operands.items[0] == condition))
        return branch->regions[flag != condition];
    for (int side = 0; side < 2 && defined_by(flag, OP_IF) == branch; side++)
        if (is_number(branch->regions[!side]->yields.items[flag->index], 0))
            return branch->regions[side];
    return NULL;
}

const Inst *increment_of(const Value *carried)
{
    const Region *body = carried->region;
    const Value *next = carried_next(carried), *goes_on = body->yields.items[0];
    for (int depth = 0; depth < DEEPEST_BRANCH && defined_by(next, OP_IF); depth++) {
        const Region *side = side_where(goes_on, next->inst);
        if (!side)
            return NULL;
        goes_on = defined_by(goes_on, OP_IF) == next->inst ? side->yields.items[goes_on->index] : goes_on;
        next = side->yields.items[next->index];
    }
    const Inst *sum = defined_by(next, OP_ADD) ? next->inst : defined_by(next, OP_SUB);
    for (int i = 0; sum && i < (sum->op == OP_ADD ? 2 : 1) && !type_is_float(carried->type); i++)
        if (sum->operands.items[i] == carried && can_copy_out(sum->operands.items[!i], body, NULL))
            return sum;
    return NULL;
}
