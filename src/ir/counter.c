/* Recognizes counted loops in source form: the body starts by testing an integer against a bound that the loop does
 * not change, and each trip adds a constant to it, once. */
#include "ir/fold.h"
#include "ir/source_form.h"

bool is_continued(const Inst *repeat)
{
    FOR_NESTED (inst, repeat->regions[0])
        if (inst->op == OP_CONTINUE && inst->target == repeat)
            return true;
    return false;
}

/* How many stores to `variable` the loop has, and the last of them. */
static size_t find_stores(const Inst *repeat, const Value *variable, const Inst **store)
{
    size_t count = 0;
    for (int i = 0; i < 2; i++)
        FOR_NESTED (inst, repeat->regions[i])
            if (inst->op == OP_STORE && place_root(inst->operands.items[0]) == variable) {
                *store = inst;
                count++;
            }
    return count;
}

enum { DEEPEST_BOUND = 8 };

static bool is_invariant(const Inst *repeat, Value *value, int depth)
{
    if (value_region(value) != repeat->regions[0])
        return true;
    const Inst *inst = value->inst, *store = NULL;
    Value *root = inst->op == OP_LOAD ? place_root(inst->operands.items[0]) : NULL;
    bool reads_variable = root && defined_by(root, OP_VARIABLE) && !root->type->writable;
    if (depth > DEEPEST_BOUND || (reads_variable ? find_stores(repeat, root, &store) > 0 : !is_pure(inst)))
        return false;
    FOR_EACH (i, inst->operands)
        if (!is_invariant(repeat, inst->operands.items[i], depth + 1))
            return false;
    return true;
}

static void hoist(Inst *repeat, const Value *value)
{
    if (value_region(value) != repeat->regions[0])
        return;
    FOR_EACH (i, value->inst->operands)
        hoist(repeat, value->inst->operands.items[i]);
    inst_unlink(value->inst);
    inst_link(value->inst, repeat->parent, repeat);
}

static Value *loaded_variable(const Value *value)
{
    const Inst *load = defined_by(value, OP_LOAD);
    return load && defined_by(load->operands.items[0], OP_VARIABLE) ? load->operands.items[0] : NULL;
}

/* What each trip adds to `variable`, or 0. */
static int32_t find_step(const Inst *repeat, const Value *variable)
{
    const Inst *store = NULL;
    if (find_stores(repeat, variable, &store) != 1)
        return 0;
    if (store->parent != repeat->regions[1] && (store->parent != repeat->regions[0] || is_continued(repeat)))
        return 0;
    const Value *next = store->operands.items[1];
    if (!defined_by(next, OP_ADD) && !defined_by(next, OP_SUB))
        return 0;
    const Value *base = next->inst->operands.items[0], *step = constant_of(next->inst->operands.items[1]);
    if (!step || loaded_variable(base) != variable || value_region(base) != store->parent ||
        step->number.integer < -INT16_MAX || step->number.integer > INT16_MAX)
        return 0;
    return (int32_t)step->number.integer * (next->inst->op == OP_ADD ? 1 : -1);
}

static bool only_breaks(const Region *region, const Inst *repeat)
{
    return region->first && region->first->op == OP_BREAK && region->first->target == repeat;
}

/* The comparison that keeps the loop going, of a leading `if (...) break`. */
static Op leading_test(const Inst *repeat, const Inst *branch)
{
    if (!branch || branch->op != OP_IF || branch->operands.items[0]->kind != VALUE_RESULT)
        return OP_COUNT;
    Op op = branch->operands.items[0]->inst->op;
    if (only_breaks(branch->regions[0], repeat) && !branch->regions[1]->first)
        return opposite_test(op);
    return only_breaks(branch->regions[1], repeat) && !branch->regions[0]->first ? op : OP_COUNT;
}

static bool ends_without_wrapping(Counter counter, const Value *end)
{
    if (counter.step > 0)
        return counter.test == OP_LESS || counter.test == OP_LESS_EQUAL;
    if (scalar_is_unsigned(end->type->scalar))
        return counter.step == -1 && counter.test == OP_GREATER;
    return counter.step < 0 && (counter.test == OP_GREATER || counter.test == OP_GREATER_EQUAL);
}

Value *take_counter(Inst *repeat, Counter *counter, Value **end)
{
    Inst *branch = repeat->regions[0]->first;
    while (branch && (branch->op == OP_LOAD || is_pure(branch)))
        branch = branch->next;
    Op test = leading_test(repeat, branch);
    if (test < OP_LESS || test > OP_GREATER_EQUAL)
        return NULL;
    Value **compared = branch->operands.items[0]->inst->operands.items;
    Value *variable = loaded_variable(compared[0]);
    if (!variable || value_region(compared[0]) != repeat->regions[0] ||
        (variable->type->scalar != SCALAR_INT && variable->type->scalar != SCALAR_UINT))
        return NULL;
    Counter found = {test, find_step(repeat, variable)};
    if (!ends_without_wrapping(found, compared[1]) || !is_invariant(repeat, compared[1], 0))
        return NULL;
    hoist(repeat, compared[1]);
    inst_unlink(branch);
    *counter = found;
    *end = compared[1];
    return variable;
}
