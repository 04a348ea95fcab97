#include "opt/hoist.h"

#include "analysis/range.h"
#include "ir/build.h"

typedef struct InvariantSearch {
    Inst *loop;
    Marks invariant, costly; /* values of the loop's body */
} InvariantSearch;

static bool is_inside(const InvariantSearch *search, const Value *value)
{
    return value_region(value) == search->loop->regions[0];
}

/* Whether it is the same on every trip, and does no harm where the loop would not have run it. */
static bool can_hoist(const InvariantSearch *search, const Inst *inst)
{
    bool divides_integers = (inst->op == OP_DIV || inst->op == OP_REM) && !type_is_float(inst->results.items[0]->type);
    if (!is_pure(inst) || inst->op == OP_CALL || inst->op == OP_INSERT || divides_integers)
        return false;
    FOR_EACH (i, inst->operands) {
        const Value *operand = inst->operands.items[i];
        bool is_step = inst->op == OP_EXTRACT || inst->op == OP_ELEMENT;
        bool may_lead_nowhere = is_step && (i ? operand->kind != VALUE_CONSTANT : operand->type->is_reference);
        if ((is_inside(search, operand) && !is_marked(&search->invariant, operand->serial)) ||
            (may_lead_nowhere && !runs_at_least_once(search->loop)))
            return false;
    }
    return true;
}

static bool is_costly(const InvariantSearch *search, const Inst *inst)
{
    FOR_EACH (i, inst->operands)
        if (is_marked(&search->costly, inst->operands.items[i]->serial) && !inst->operands.items[i]->named_by_user)
            return true;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_NEG: return inst->results.items[0]->type->kind == TYPE_MATRIX;
    case OP_DIV: return !constant_of(inst->operands.items[1]);
    case OP_CONSTRUCT: return !type_is_numeric(inst->results.items[0]->type);
    default: return inst->op > OP_ADD;
    }
}

static void hoist(const InvariantSearch *search, Inst *inst)
{
    FOR_EACH (i, inst->operands)
        if (is_inside(search, inst->operands.items[i]))
            hoist(search, inst->operands.items[i]->inst);
    /* Each statement reads a field for itself. Before the loop they become one, with one gradient to carry. */
    if (inst->op == OP_EXTRACT && inst->statement && !inst->results.items[0]->named_by_user)
        inst->statement = search->loop->statement;
    inst_unlink(inst);
    inst_link(inst, search->loop->parent, search->loop);
}

/* The gradient of what each trip adds to a carried value follows from the number of the trip. */
static void hoist_increments(const InvariantSearch *search)
{
    Values params = search->loop->regions[0]->params;
    for (size_t i = 1; i < params.count; i++) {
        const Inst *sum = defined_by(carried_next(params.items[i]), OP_ADD);
        const Value *increment = sum && sum->operands.items[0] == params.items[i] ? sum->operands.items[1] : NULL;
        if (increment && is_inside(search, increment) && is_marked(&search->invariant, increment->serial))
            hoist(search, increment->inst);
    }
}

void hoist_invariants(Arena *scratch, Inst *loop, bool is_differentiated)
{
    InvariantSearch search = {loop, marks_in(scratch), marks_in(scratch)};
    for (Inst *inst = loop->regions[0]->first, *next; inst; inst = next) {
        next = inst->next;
        if (!can_hoist(&search, inst))
            continue;
        const Value *result = inst->results.items[0];
        set_mark(&search.invariant, result->serial);
        if (is_differentiated && is_costly(&search, inst))
            set_mark(&search.costly, result->serial);
        /* A spread scalar comes along only when it must: as a scalar, its gradient is cheaper to carry. */
        bool stays = inst->op == OP_SPLAT ||
                     (inst->statement && belongs_to_statement(inst->op, result->type) &&
                      !is_marked(&search.costly, result->serial) && !(is_differentiated && inst->op == OP_EXTRACT));
        if (!stays)
            hoist(&search, inst);
    }
    if (is_differentiated)
        hoist_increments(&search);
}
