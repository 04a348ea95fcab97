#include "analysis/live.h"

#include "ir/build.h"

Liveness liveness_in(Arena *arena, const Region *top)
{
    return (Liveness){.top = top, .marks = marks_in(arena)};
}

static void need(Liveness *liveness, Value *value)
{
    if (value_region(value) && set_mark(&liveness->marks, value->serial) && is_defined_in(value, liveness->top))
        PUSH(liveness->marks.words.arena, liveness->pending, value);
}

static bool is_detached(const Inst *inst, size_t operand)
{
    if (inst->op == OP_CALL)
        return inst->callee->no_diff || function_input(inst->callee, operand)->no_diff;
    return inst->op == OP_DETACH;
}

static void need_inst(Liveness *liveness, const Inst *inst)
{
    while (inst && set_mark(&liveness->marks, inst->serial)) {
        size_t count = inst->op == OP_LOOP ? LOOP_CARRIED : inst->operands.count;
        for (size_t i = 0; i < count; i++)
            if (!liveness->stops_at_detach || !is_detached(inst, i))
                need(liveness, inst->operands.items[i]);
        if (inst->op == OP_LOOP)
            need(liveness, inst->regions[0]->yields.items[0]);
        inst = inst->parent == liveness->top || liveness->ignores_control ? NULL : inst->parent->owner;
    }
}

static void follow(Liveness *liveness, Value *value)
{
    if (value->kind == VALUE_PARAM) {
        if (value->region == liveness->top)
            return;
        need_inst(liveness, value->region->owner);
        if (value->index) {
            need(liveness, carried_first(value));
            need(liveness, carried_next(value));
        }
        return;
    }
    const Inst *inst = value->inst;
    need_inst(liveness, inst);
    if (inst->op == OP_LOOP)
        need(liveness, inst->regions[0]->params.items[value->index + 1]);
    for (int side = 0; side < 2 && inst->op == OP_IF; side++)
        need(liveness, inst->regions[side]->yields.items[value->index]);
}

void mark_live(Liveness *liveness, Values values)
{
    FOR_EACH (i, values)
        need(liveness, values.items[i]);
    while (liveness->pending.count)
        follow(liveness, liveness->pending.items[--liveness->pending.count]);
}

void mark_inst(Liveness *liveness, const Inst *inst)
{
    need_inst(liveness, inst);
    mark_live(liveness, NO_VALUES);
}

void mark_effects(Liveness *liveness, unsigned effects)
{
    FOR_NESTED (inst, liveness->top)
        if (inst_effects(inst) & effects)
            mark_inst(liveness, inst);
}

static void move_item(Values *values, size_t offset, size_t from, size_t to)
{
    values->items[offset + to] = values->items[offset + from];
}

static void drop_dead_results(const Liveness *liveness, Inst *inst)
{
    Region *first = inst->regions[0];
    bool is_loop = inst->op == OP_LOOP;
    uint32_t kept = 0;
    FOR_EACH (i, inst->results) {
        if (!is_live(liveness, is_loop ? first->params.items[i + 1] : inst->results.items[i]))
            continue;
        move_item(&inst->results, 0, i, kept);
        inst->results.items[kept]->index = kept;
        move_item(&first->yields, is_loop, i, kept);
        if (is_loop) {
            move_item(&inst->operands, LOOP_CARRIED, i, kept);
            move_item(&first->params, 1, i, kept);
            first->params.items[kept + 1]->index = kept + 1;
        } else {
            move_item(&inst->regions[1]->yields, 0, i, kept);
        }
        kept++;
    }
    inst->results.count = kept;
    first->yields.count = kept + is_loop;
    if (is_loop) {
        inst->operands.count = kept + LOOP_CARRIED;
        first->params.count = kept + 1;
    } else {
        inst->regions[1]->yields.count = kept;
    }
}

static size_t sweep(const Liveness *liveness, Region *region)
{
    size_t count = 0;
    for (Inst *inst = region->last, *previous; inst; inst = previous) {
        previous = inst->previous;
        if (inst->op == OP_NOTE ? !inst->next : !is_live(liveness, inst)) {
            inst_unlink(inst);
            continue;
        }
        count++;
        if (inst->regions[0])
            drop_dead_results(liveness, inst);
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            count += sweep(liveness, inst->regions[i]);
    }
    return count;
}

size_t remove_dead(const Module *module, Region *region, unsigned effects)
{
    Arena *scratch = arena_create_under(module->arena);
    Liveness liveness = liveness_in(scratch, region);
    mark_live(&liveness, region->yields);
    mark_effects(&liveness, effects);
    size_t count = sweep(&liveness, region);
    arena_destroy(scratch);
    return count;
}
