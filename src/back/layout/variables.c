/* Gives each value a variable, in one pass from the top. A value takes the variable that it would like if nothing in
 * that is still needed on the path in hand. The only forced writes are the copies at the ends of regions, and all that
 * was defined inside is dead there. */
#include "back/layout/layout.h"

typedef struct Assigner {
    Layout *layout;
    Map by_name;   /* the last variable that held a value of that name */
    Web **outputs; /* by output; NULL for the result */
} Assigner;

static Web *web_of(Layout *layout, const Value *value)
{
    Slot *slot = slot_of(layout, value);
    if (!slot->web)
        slot->web = NEW(layout->arena, Web);
    return slot->web;
}

static void hint(Layout *layout, const Value *value, Web *web)
{
    if (value_region(value) && !is_place(value) && !slot_of(layout, value)->web)
        slot_of(layout, value)->web = web;
}

static void find_webs(Assigner *assigner, const Region *region)
{
    Layout *layout = assigner->layout;
    FOR_EACH (i, region->yields) {
        const Value *target = yield_target(layout, region, i);
        if (target || !exit_region(layout, region)->owner)
            hint(layout, region->yields.items[i], target ? web_of(layout, target) : assigner->outputs[i]);
    }
    FOR_INSTS_REVERSED (inst, region) {
        FOR_EACH (i, inst->results) {
            Value *result = inst->results.items[i], *changed = changed_operand(inst, i);
            if (inst->op == OP_LOOP) {
                changed = inst->operands.items[LOOP_CARRIED + i];
                slot_of(layout, inst->regions[0]->params.items[i + 1])->web = web_of(layout, result);
            }
            if (changed)
                hint(layout, changed, web_of(layout, result));
        }
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            find_webs(assigner, inst->regions[i]);
    }
}

static bool is_on_other_side(const Layout *layout, const Region *region, uint32_t use)
{
    for (; region->owner; region = region->owner->parent) {
        const Region *other = region->owner->regions[1];
        if (other && other != region && use >= start_of(layout, other) && use <= end_of(layout, other))
            return true;
    }
    return false;
}

static bool is_needed_after(Layout *layout, const Value *value, const Region *region, uint32_t at)
{
    const Slot *slot = slot_of(layout, value);
    for (size_t i = slot->uses.count; slot->last_use > at && i--;)
        if (slot->uses.items[i].at > at && !is_on_other_side(layout, region, slot->uses.items[i].at))
            return true;
    return false;
}

/* The last value in `variable` that is defined on the way to that point, or NULL. */
static const Value *occupant(Layout *layout, Variable *variable, const Region *region, uint32_t at)
{
    while (variable->in_scope.count && !region_within(region, value_region(LAST(variable->in_scope))))
        variable->in_scope.count--;
    for (size_t i = variable->in_scope.count; i--;) {
        const Value *value = variable->in_scope.items[i];
        if (slot_of(layout, value)->defined_at <= at && region_within(region, value_region(value)))
            return value;
    }
    return NULL;
}

typedef struct Write {
    const Region *region;
    uint32_t free_at; /* nothing in the variable may be needed after this */
    uint32_t written_at;
} Write;

static bool can_take(Layout *layout, Variable *variable, const Value *value, Write write)
{
    if (!variable || variable->type != value->type || variable->is_counter || variable->taken_at == write.written_at)
        return false;
    bool is_anothers = value->named_by_user && variable->users_name && variable->users_name != value->name;
    if (layout->spelling.is_text && is_anothers && !type_contains(value->type, TYPE_ARRAY))
        return false;
    /* A parameter is declared already, so it cannot be made precise. */
    if (variable->is_declared && needs_precise(value))
        return false;
    const Value *held = occupant(layout, variable, write.region, write.written_at);
    return !held || !is_needed_after(layout, held, write.region, write.free_at);
}

static void note_write(Layout *layout, Variable *variable, const Region *region, uint32_t at)
{
    PUSH(layout->arena, variable->writes, at);
    for (size_t i = variable->writes.count - 1; i && variable->writes.items[i - 1] > at; i--) {
        variable->writes.items[i] = variable->writes.items[i - 1];
        variable->writes.items[i - 1] = at;
    }
    if (!variable->home)
        variable->home = region;
    while (!region_within(region, variable->home))
        variable->home = variable->home->owner->parent;
}

static Variable *new_variable(Layout *layout, const Type *type)
{
    Variable *variable = NEW(layout->arena, Variable);
    variable->type = type;
    PUSH(layout->arena, layout->variables, variable);
    return variable;
}

static void place_in(Assigner *assigner, Value *value, Variable *variable, Write write)
{
    Layout *layout = assigner->layout;
    Slot *slot = slot_of(layout, value);
    slot->variable = variable;
    if (!variable->users_name && value->named_by_user)
        variable->users_name = value->name;
    variable->is_precise = variable->is_precise || needs_precise(value);
    PUSH(layout->arena, variable->values, value);
    PUSH(layout->arena, variable->in_scope, value);
    variable->taken_at = write.written_at;
    note_write(layout, variable, write.region, write.written_at);
    if (slot->web && !slot->web->variable)
        slot->web->variable = variable;
    if (value->name && (slot->wants_statement || slot->web))
        map_put(&assigner->by_name, value->name, variable);
}

static Variable *choose_variable(Assigner *assigner, const Value *value, Write write)
{
    Layout *layout = assigner->layout;
    const Slot *slot = slot_of(layout, value);
    if (slot->web && can_take(layout, slot->web->variable, value, write))
        return slot->web->variable;
    Variable *namesake = value->name && (slot->wants_statement || (slot->web && value->named_by_user))
                             ? map_get(&assigner->by_name, value->name)
                             : NULL;
    if (can_take(layout, namesake, value, write) && occupant(layout, namesake, write.region, write.written_at))
        return namesake;
    return new_variable(layout, value->type);
}

static Variable *variable_of(Layout *layout, const Value *value)
{
    return value && value_region(value) ? slot_of(layout, value)->variable : NULL;
}

static size_t times_passed(const Inst *inst, const Value *value)
{
    size_t count = 0;
    FOR_EACH (i, inst->operands)
        count += inst->operands.items[i] == value;
    return count;
}

static void assign_result(Assigner *assigner, const Inst *inst, size_t index)
{
    Layout *layout = assigner->layout;
    uint32_t at = start_of(layout, inst);
    Value *result = inst->results.items[index], *changed = changed_operand(inst, index);
    const Value *first = inst->operands.count ? inst->operands.items[0] : NULL;
    const Slot *slot = slot_of(layout, result);
    bool updates = first && result->name && first->name == result->name && slot->wants_statement && !slot->web &&
                   (first->kind == VALUE_PARAM || slot_of(layout, first)->wants_statement);
    Variable *in_place = variable_of(layout, changed ? changed : updates && inst->op != OP_CALL ? first : NULL);
    Write write = {inst->parent, at, at};
    if (can_take(layout, in_place, result, write) && (inst->op != OP_CALL || times_passed(inst, changed) == 1)) {
        place_in(assigner, result, in_place, write);
        return;
    }
    if (changed || (inst->op == OP_CALL && function_output(inst->callee, index)))
        write.free_at = at - COPY_READS;
    Variable *variable = choose_variable(assigner, result, write);
    place_in(assigner, result, variable, write);
    if (changed)
        note_write(layout, variable, inst->parent, at - COPY_WRITES);
}

static void assign_region(Assigner *assigner, const Region *region);

static void note_copies(Layout *layout, const Region *region)
{
    FOR_EACH (i, region->yields) {
        Variable *variable = yield_variable(layout, region, i);
        if (variable && variable != variable_of(layout, region->yields.items[i]))
            note_write(layout, variable, region, end_of(layout, region) - 1);
    }
}

static void assign_loop(Assigner *assigner, const Inst *loop)
{
    Layout *layout = assigner->layout;
    const Region *body = loop->regions[0];
    uint32_t at = start_of(layout, loop);
    Write entry = {loop->parent, at - COPY_READS, at - COPY_WRITES};
    /* Those that stay where their first value is come first, before another takes that variable. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 1; i < body->params.count; i++) {
            Value *carried = body->params.items[i];
            Variable *first = variable_of(layout, carried_first(carried));
            bool stays = can_take(layout, first, carried, entry);
            if (slot_of(layout, carried)->variable || (!stays && !pass))
                continue;
            web_of(layout, carried)->variable = stays ? first : choose_variable(assigner, carried, entry);
            place_in(assigner, carried, web_of(layout, carried)->variable, entry);
        }
    Variable *counter = new_variable(layout, body->params.items[0]->type);
    place_in(assigner, body->params.items[0], counter, (Write){body, at, at});
    counter->is_counter = true;
    assign_region(assigner, body);
    uint32_t end = end_of(layout, loop);
    FOR_EACH (i, loop->results)
        place_in(assigner, loop->results.items[i], variable_of(layout, body->params.items[i + 1]),
                 (Write){loop->parent, end, end});
}

/* `float r = 0.0; if (c) r = ...;` in place of an `else` that only copies. */
static bool preset_from(Layout *layout, const Inst *branch, const Region *idle)
{
    uint32_t at = start_of(layout, branch);
    Write write = {branch->parent, at - COPY_READS, at - COPY_WRITES};
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (i, idle->yields) {
            Variable *variable = variable_of(layout, branch->results.items[i]);
            if (variable == variable_of(layout, idle->yields.items[i]))
                continue;
            if (pass)
                note_write(layout, variable, branch->parent, write.written_at);
            else if (!can_take(layout, variable, branch->results.items[i], write))
                return false;
        }
    table_put(&layout->preset, branch->serial, idle);
    return true;
}

static void assign_if(Assigner *assigner, const Inst *branch)
{
    Layout *layout = assigner->layout;
    uint32_t end = end_of(layout, branch);
    Write after = {branch->parent, end, end};
    FOR_EACH (i, branch->results)
        for (int side = 0; side < 2; side++) {
            Value *result = branch->results.items[i];
            Variable *outer = variable_of(layout, branch->regions[side]->yields.items[i]);
            Web *web = web_of(layout, result);
            if (can_take(layout, outer, result, after) && !can_take(layout, web->variable, result, after))
                web->variable = outer;
        }
    for (int side = 0; side < 2; side++)
        assign_region(assigner, branch->regions[side]);
    if (is_threaded(layout, branch))
        return;
    FOR_EACH (i, branch->results)
        place_in(assigner, branch->results.items[i], choose_variable(assigner, branch->results.items[i], after), after);
    const Region *idle = branch->regions[branch->regions[1]->first ? 0 : 1];
    bool is_preset = !idle->first && preset_from(layout, branch, idle);
    for (int side = 0; side < 2; side++)
        if (!is_preset || branch->regions[side] != idle)
            note_copies(layout, branch->regions[side]);
}

static void assign_region(Assigner *assigner, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (inst->op == OP_LOOP)
            assign_loop(assigner, inst);
        else if (inst->op == OP_IF)
            assign_if(assigner, inst);
        for (size_t i = 0; i < inst->results.count && !inst->regions[0]; i++)
            if (!is_place(inst->results.items[i]) && !is_dropped_result(assigner->layout, inst, i))
                assign_result(assigner, inst, i);
    }
    const Inst *owner = exit_region(assigner->layout, region)->owner;
    if (!owner || owner->op == OP_LOOP)
        note_copies(assigner->layout, region);
}

void assign_variables(Layout *layout)
{
    Assigner assigner = {
        layout, {.arena = layout->arena}, NEW_ARRAY(layout->arena, Web *, layout->function->params.count + 1)};
    const Function *function = layout->function;
    Value **input = function->body->params.items;
    if (function_returns(function))
        PUSH(layout->arena, layout->outputs, NULL);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        Variable *variable = new_variable(layout, param->type);
        *variable = (Variable){.type = param->type,
                               .home = function->body,
                               .name = param->name,
                               .users_name = param->name,
                               .is_declared = true};
        map_put(&assigner.by_name, param->name, variable);
        if (param->direction & DIRECTION_IN)
            place_in(&assigner, *input++, variable, (Write){function->body, 0, 0});
        if (param->direction & DIRECTION_OUT) {
            Web *web = assigner.outputs[layout->outputs.count] = NEW(layout->arena, Web);
            web->variable = variable;
            PUSH(layout->arena, layout->outputs, variable);
        }
    }
    find_webs(&assigner, function->body);
    assign_region(&assigner, function->body);
}
