#include "back/layout/layout.h"

enum { MOST_MOVED_BEFORE_EXIT = 4 };

Slot *slot_of(Layout *layout, const Value *value)
{
    Slot *slot = table_get(&layout->slots, value->serial);
    if (!slot) {
        slot = NEW(layout->arena, Slot);
        table_put(&layout->slots, value->serial, slot);
    }
    return slot;
}

bool is_threaded(const Layout *layout, const Inst *inst)
{
    return inst && is_marked(&layout->threaded, inst->serial);
}

static void add_read(Arena *arena, Values *read, Value *value)
{
    if (!is_place(value)) {
        PUSH(arena, *read, value);
        return;
    }
    FOR_EACH (i, value->inst->operands)
        add_read(arena, read, value->inst->operands.items[i]);
}

Values values_read(Arena *arena, const Inst *inst)
{
    bool has_place = false;
    FOR_EACH (i, inst->operands)
        has_place |= is_place(inst->operands.items[i]);
    Values read = has_place ? NO_VALUES : inst->operands;
    for (size_t i = 0; i < inst->operands.count && has_place; i++)
        add_read(arena, &read, inst->operands.items[i]);
    return read;
}

Value *changed_operand(const Inst *inst, size_t index)
{
    if (inst->op == OP_INSERT || inst->op == OP_SET_LANES)
        return inst->operands.items[0];
    const Param *param = inst->op == OP_CALL ? function_output(inst->callee, index) : NULL;
    for (size_t i = 0; param && i < inst->operands.count; i++)
        if (function_input(inst->callee, i) == param)
            return inst->operands.items[i];
    return NULL;
}

bool is_dropped_result(Layout *layout, const Inst *inst, size_t index)
{
    return inst->op == OP_CALL && !index && function_returns(inst->callee) &&
           !slot_of(layout, inst->results.items[0])->uses.count;
}

const Region *exit_region(const Layout *layout, const Region *region)
{
    while (is_threaded(layout, region->owner))
        region = region->owner->parent;
    return region;
}

bool has_control_yield(const Layout *layout, const Region *region)
{
    const Inst *owner = exit_region(layout, region)->owner;
    return owner ? owner->op == OP_LOOP : function_returns(layout->function);
}

Value *yield_target(const Layout *layout, const Region *region, size_t index)
{
    const Region *exit = exit_region(layout, region);
    if (!exit->owner || (exit->owner->op == OP_LOOP && !index))
        return NULL;
    return exit->owner->op == OP_LOOP ? exit->params.items[index] : exit->owner->results.items[index];
}

Variable *yield_variable(Layout *layout, const Region *region, size_t index)
{
    const Value *target = yield_target(layout, region, index);
    if (target)
        return slot_of(layout, target)->variable;
    return exit_region(layout, region)->owner ? NULL : layout->outputs.items[index];
}

static bool uses_results_of(const Inst *inst, const Inst *other)
{
    FOR_EACH (i, inst->operands)
        if (inst->operands.items[i]->kind == VALUE_RESULT && inst->operands.items[i]->inst == other)
            return true;
    return false;
}

/* Makes `branch` the last of its region, if only a few things that do not need it follow. */
static bool move_to_end(Inst *branch)
{
    Region *region = branch->parent;
    size_t count = 0;
    for (const Inst *inst = branch->next; inst; inst = inst->next)
        if (++count > MOST_MOVED_BEFORE_EXIT || !is_pure(inst) || uses_results_of(inst, branch) ||
            inst->op == OP_INSERT)
            return false;
    inst_unlink(branch);
    inst_link(branch, region, NULL);
    return true;
}

static bool is_early_exit(const Inst *inst)
{
    return inst && inst->op == OP_IF && inst->branching >= BRANCH_THEN_LEAVES;
}

/* Where an IF decides what is returned, or whether a loop goes on, each of its sides gets the `return` or `break`. */
static void thread_exits(Layout *layout, Region *region)
{
    Inst *branch = has_control_yield(layout, region) ? defined_by(region->yields.items[0], OP_IF) : NULL;
    const Inst *owner = exit_region(layout, region)->owner;
    if (layout->spelling.is_text && is_early_exit(region->last) && (!owner || owner->op == OP_LOOP))
        branch = region->last;
    if (branch && branch->parent == region && move_to_end(branch)) {
        for (int side = 0; side < 2; side++) {
            Values yields = values_copy(region->arena, region->yields);
            FOR_EACH (i, yields)
                if (defined_by(yields.items[i], OP_IF) == branch)
                    yields.items[i] = branch->regions[side]->yields.items[yields.items[i]->index];
            branch->regions[side]->yields = yields;
        }
        branch->results.count = 0;
        region->yields.count = 0;
        set_mark(&layout->threaded, branch->serial);
    }
    FOR_INSTS (inst, region)
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            thread_exits(layout, inst->regions[i]);
}

static void define_all(Layout *layout, Values values, uint32_t at)
{
    FOR_EACH (i, values)
        slot_of(layout, values.items[i])->defined_at = at;
}

static uint32_t number(Layout *layout, const Region *region, uint32_t at)
{
    table_put_number(&layout->starts, region->serial, at);
    define_all(layout, region->params, at);
    FOR_INSTS (inst, region) {
        at += POSITION_STEP;
        table_put_number(&layout->starts, inst->serial, at);
        if (inst_effects(inst) & EFFECT_WRITES)
            PUSH(layout->arena, layout->memory_writes, at);
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            at = number(layout, inst->regions[i], at + POSITION_STEP) + POSITION_STEP;
        table_put_number(&layout->ends, inst->serial, at);
        define_all(layout, inst->results, at);
    }
    table_put_number(&layout->ends, region->serial, at + POSITION_STEP);
    return at + POSITION_STEP;
}

static void add_use(Layout *layout, Value *value, Use use)
{
    if (is_place(value)) {
        FOR_EACH (i, value->inst->operands)
            add_use(layout, value->inst->operands.items[i], use);
        return;
    }
    if (!value_region(value))
        return;
    for (const Region *region = use.region; region != value_region(value); region = region->owner->parent)
        if (region->owner->op == OP_LOOP)
            use.at = end_of(layout, region->owner) - 1;
    Slot *slot = slot_of(layout, value);
    PUSH(layout->arena, slot->uses, use);
    slot->last_use = use.at > slot->last_use ? use.at : slot->last_use;
}

static uint32_t read_position(const Layout *layout, const Inst *inst, size_t operand)
{
    if (inst->op != OP_LOOP || operand == LOOP_START)
        return start_of(layout, inst);
    return operand == LOOP_END ? end_of(layout, inst) - 1 : start_of(layout, inst) - COPY_READS;
}

static void find_uses(Layout *layout, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (inst->results.count == 1 && is_place(inst->results.items[0]))
            continue;
        FOR_EACH (i, inst->operands)
            if (inst->op != OP_LOOP || i != LOOP_END || inst->counter.test != OP_LOOP)
                add_use(layout, inst->operands.items[i],
                        (Use){read_position(layout, inst, i), (uint32_t)i, region, inst});
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            find_uses(layout, inst->regions[i]);
    }
    FOR_EACH (i, region->yields)
        add_use(layout, region->yields.items[i], (Use){end_of(layout, region), (uint32_t)i, region, NULL});
}

Layout lay_out(Arena *arena, Spelling spelling, Function *function)
{
    Table empty = table_in(arena);
    Layout layout = {spelling, arena, function, empty, empty, empty, marks_in(arena), .preset = empty};
    thread_exits(&layout, function->body);
    number(&layout, function->body, 0);
    find_uses(&layout, function->body);
    choose_statements(&layout);
    assign_variables(&layout);
    inline_values(&layout);
    return layout;
}
