#include "diff/backward/shown.h"

#include "ir/build.h"
#include "ir/parts.h"

/* Those parts of a value show whenever that region runs. */
typedef struct Showing {
    Parts parts;
    const Region *region;
} Showing;

static void show(Shown *shown, const Value *value, Showing fact)
{
    if (!fact.parts || !value_region(value) || !has_few_parts(value->type))
        return;
    Showing *known = table_get(&shown->facts, value->serial);
    if (!known) {
        known = NEW(table_arena(&shown->facts), Showing);
        table_put(&shown->facts, value->serial, known);
    }
    if (known->region == fact.region)
        known->parts |= fact.parts;
    else if (!known->region || !region_within(fact.region, known->region))
        *known = fact;
}

/* The parts of an operand that make `parts` of the result not finite, if they are not. */
static Parts passed_parts(const Inst *inst, size_t operand, Parts parts)
{
    const Type *type = inst->operands.items[operand]->type;
    bool is_whole = parts == parts_of(inst->results.items[0]->type);
    switch (inst->op) {
    case OP_EXTRACT:
    case OP_INSERT:
        for (size_t i = inst->op == OP_INSERT ? 2 : 1; i < inst->operands.count; i++)
            if (inst->operands.items[i]->kind != VALUE_CONSTANT)
                return 0;
        return parts_taken(inst, operand, parts);
    case OP_CONSTRUCT:
    case OP_SPLAT:
    case OP_SWIZZLE:
    case OP_SET_LANES:
    case OP_COPY: return parts_taken(inst, operand, parts);
    case OP_DIV: return operand ? 0 : parts;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_NEG:
    case OP_ABS:
    case OP_MAD:
    case OP_LERP:
    case OP_SQRT:
    case OP_LOG:
    case OP_LOG2:
    case OP_SIN:
    case OP_COS: return parts;
    case OP_DOT:
    case OP_LENGTH:
    case OP_DISTANCE: return parts_of(type);
    case OP_NORMALIZE:
    case OP_CROSS:
    case OP_REFLECT:
    case OP_MATMUL:
    case OP_TRANSPOSE: return is_whole ? parts_of(type) : 0;
    default: return 0;
    }
}

/* What is known of a result wherever it is computed. */
static Parts shown_parts(const Shown *shown, const Value *result)
{
    const Showing *fact = table_get(&shown->facts, result->serial);
    return fact && fact->region == result->inst->parent ? fact->parts : 0;
}

static void walk(Shown *shown, const Region *region);

/* Whether `next` is the carried value plus other terms, which inner loops may add too. */
static bool only_adds_to(const Value *carried, const Value *next)
{
    if (defined_by(next, OP_LOOP)) {
        const Value *inner = next->inst->regions[0]->params.items[next->index + 1];
        return carried_first(inner) == carried && only_adds_to(inner, carried_next(inner));
    }
    return (defined_by(next, OP_ADD) || defined_by(next, OP_SUB)) && next->inst->operands.items[0] == carried;
}

/* A loop that takes each lane of a vector in turn shows them all. */
static void show_lanes_in_turn(Shown *shown, const Inst *loop)
{
    const Region *body = loop->regions[0];
    Value *const *x = loop->operands.items;
    if (loop->counter.test != OP_LESS || loop->counter.step != 1 || !is_number(x[LOOP_START], 0) ||
        !is_number(body->yields.items[0], 1))
        return;
    FOR_INSTS (inst, body) {
        const Value *whole =
            inst->op == OP_EXTRACT && inst->operands.items[1] == body->params.items[0] ? inst->operands.items[0] : NULL;
        if (whole && whole->type->kind == TYPE_VECTOR && is_number(x[LOOP_END], whole->type->count) &&
            !is_defined_in(whole, body) && shown_parts(shown, inst->results.items[0]))
            show(shown, whole, (Showing){parts_of(whole->type), loop->parent});
    }
}

/* A sum that is not finite stays so, whatever later trips add. */
static void walk_loop(Shown *shown, const Inst *loop)
{
    const Region *body = loop->regions[0];
    FOR_EACH (i, loop->results) {
        const Value *carried = body->params.items[i + 1], *next = carried_next(carried);
        if (only_adds_to(carried, next))
            show(shown, next, (Showing){shown_parts(shown, loop->results.items[i]), body});
    }
    walk(shown, body);
    show_lanes_in_turn(shown, loop);
}

static void walk(Shown *shown, const Region *region)
{
    FOR_INSTS_REVERSED (inst, region) {
        for (int side = 0; side < 2 && inst->op == OP_IF; side++) {
            FOR_EACH (i, inst->results)
                show(shown, inst->regions[side]->yields.items[i],
                     (Showing){shown_parts(shown, inst->results.items[i]), inst->regions[side]});
            walk(shown, inst->regions[side]);
        }
        if (inst->op == OP_LOOP)
            walk_loop(shown, inst);
        for (size_t i = 0; shown->counts_stores && inst->op == OP_CALL && inst->callee->access.stores_output &&
                           i < inst->operands.count;
             i++)
            if (type_is_float(inst->operands.items[i]->type) && !function_input(inst->callee, i)->is_tangent)
                show(shown, inst->operands.items[i], (Showing){parts_of(inst->operands.items[i]->type), region});
        const Showing *fact =
            inst->results.count && !inst->regions[0] ? table_get(&shown->facts, inst->results.items[0]->serial) : NULL;
        for (size_t i = 0; fact && i < inst->operands.count; i++)
            show(shown, inst->operands.items[i], (Showing){passed_parts(inst, i, fact->parts), fact->region});
    }
}

Shown find_shown(Arena *arena, const Region *body, Values outputs, bool counts_stores)
{
    Shown shown = {table_in(arena), counts_stores};
    FOR_EACH (i, outputs)
        show(&shown, outputs.items[i], (Showing){parts_of(outputs.items[i]->type), body});
    walk(&shown, body);
    return shown;
}

static bool are_shown(const Shown *shown, const Value *value, Parts parts, const Region *region)
{
    const Showing *fact = value_region(value) ? table_get(&shown->facts, value->serial) : NULL;
    if (fact && !(parts & ~fact->parts) && region_within(region, fact->region))
        return true;
    /* A rule's factor may be one short step away from what the function computes. */
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    if (!inst || value->named_by_user)
        return false;
    Value *const *x = inst->operands.items;
    if (inst->op == OP_SWIZZLE || inst->op == OP_EXTRACT || inst->op == OP_SPLAT)
        return has_few_parts(x[0]->type) && are_shown(shown, x[0], parts_taken(inst, 0, parts), region);
    if (inst->op == OP_NEG || inst->op == OP_SIN || inst->op == OP_COS || (inst->op == OP_SUB && is_number(x[0], 1)))
        return are_shown(shown, LAST(inst->operands), parts, region);
    return false;
}

bool is_shown(const Shown *shown, const Value *value, const Region *region)
{
    return are_shown(shown, value, parts_of(value->type), region);
}
