#include "back/text/placement.h"

#include <string.h>

#include "back/layout/layout.h"
#include "back/text/repeats.h"
#include "ir/kernel.h"
#include "ir/parts.h"

enum {
    WIDEST_EXPRESSION = 480,
    WIDEST_REPEATED = 64, /* of one that is spelt more than once */
    MOST_REPETITION = 72, /* in characters, over all its further uses */
    MOST_REPETITION_OF_GRADIENT = 40,
    WIDEST_CHOICE = 200,
    WIDTH_OF_A_NAME = 12,
    MOST_DEFERRALS = 4,
    MOST_VERSIONS_FOLLOWED = 64,
    LONGEST_DELAY = 64, /* in instructions */
};

ValuePlacement *placement_of(Placements *placements, const Value *value)
{
    ValuePlacement *placement = table_get(&placements->values, value->serial);
    if (!placement) {
        placement = NEW(placements->arena, ValuePlacement);
        placement->standing = value->kind == VALUE_RESULT ? STANDING_SPELT : STANDING_PLACED;
        table_put(&placements->values, value->serial, placement);
    }
    return placement;
}

bool is_placed(Placements *placements, const Inst *inst)
{
    bool found = !inst->results.count;
    FOR_EACH (i, inst->results)
        found = found || placement_of(placements, inst->results.items[i])->standing == STANDING_PLACED;
    return found;
}

static void count_uses(Placements *placements, Values values)
{
    FOR_EACH (i, values)
        if (value_region(values.items[i]))
            placement_of(placements, values.items[i])->uses++;
}

static void forget_name(Value *value)
{
    value->named_by_user = false;
    value->name = NULL;
}

/* Whether `value` is only returned, and no backward step comes between. */
static bool is_returned_at_once(Placements *placements, const Value *value)
{
    if (value->kind != VALUE_RESULT || value->inst->regions[0] || placement_of(placements, value)->uses != 1 ||
        !is_expression(placements->emitter->dialect, value->inst))
        return false;
    for (const Inst *inst = value->inst->next; inst && value->inst->op != OP_COPY; inst = inst->next)
        if (inst->statement && inst->statement->is_reversed && inst->statement != value->inst->statement)
            return false;
    return value->name && !strcmp(value->name, "result");
}

static void free_results(Placements *placements, const Region *region, size_t index)
{
    Value *value = region->yields.items[index];
    if (value_region(value) != region)
        return;
    if (is_returned_at_once(placements, value))
        forget_name(value);
    for (int side = 0; side < 2 && defined_by(value, OP_IF); side++)
        free_results(placements, value->inst->regions[side], value->index);
}

/* A change in place keeps the name of what it changes. */
static void settle_names(const Inst *inst)
{
    FOR_EACH (i, inst->results) {
        Value *result = inst->results.items[i];
        const Value *changed = inst->regions[0] ? NULL : changed_operand(inst, i);
        if (changed && changed->named_by_user && (!result->name || result->name == changed->name))
            name_value(result, changed->name, true);
    }
}

static uint32_t width_of(Placements *placements, const Value *value)
{
    if (!value_region(value))
        return 3;
    const ValuePlacement *placement = placement_of(placements, value);
    bool is_spelt =
        placement->standing == STANDING_SPELT || (value->kind == VALUE_RESULT && !value->named_by_user &&
                                                  placement->uses == 1 && placement->width <= WIDEST_EXPRESSION);
    return is_spelt ? placement->width : value->name ? (uint32_t)strlen(value->name) : WIDTH_OF_A_NAME;
}

static uint32_t measure(Placements *placements, const Inst *inst)
{
    const char *function = inst->op == OP_CALL ? inst->callee->stem : built_in_name(placements->emitter->dialect, inst);
    uint32_t width = function                                             ? (uint32_t)strlen(function) + 2
                     : inst->op == OP_CONSTRUCT || inst->op == OP_CONVERT ? 8
                                                                          : 0;
    if (inst->op == OP_GLOBAL)
        return (uint32_t)strlen(inst->global->name);
    FOR_EACH (i, inst->operands)
        width += width_of(placements, inst->operands.items[i]) + (i ? 3 : 0);
    return width + inst->lanes.count;
}

static bool is_costly(Placements *placements, const Inst *inst)
{
    FOR_EACH (i, inst->operands) {
        const ValuePlacement *operand =
            value_region(inst->operands.items[i]) ? placement_of(placements, inst->operands.items[i]) : NULL;
        if (operand && operand->standing == STANDING_SPELT && operand->is_costly)
            return true;
    }
    if (inst->op == OP_ELEMENT)
        return inst->operands.items[1]->kind != VALUE_CONSTANT || inst->operands.items[0]->type->kind == TYPE_RESOURCE;
    return inst->op == OP_CALL || (inst->op == OP_DIV && !constant_of(inst->operands.items[1])) || inst->op > OP_CLAMP;
}

/* Spelt inside the test that a gradient is not 0, a backward kernel's load could start only once that gradient had
 * come. */
static bool is_early_load(Placements *placements, const Inst *inst)
{
    const Module *module = placements->emitter->module;
    const Inst *element = inst->op == OP_LOAD ? defined_by(inst->operands.items[0], OP_ELEMENT) : NULL;
    return element && value_region(element->operands.items[1]) && module->kernels.count &&
           is_backward_kernel(module->kernels.items[0]) && type_is_float(inst->results.items[0]->type) &&
           placement_of(placements, inst->results.items[0])->uses > 1;
}

/* A call may hold a loop, which no compiler merges with another, or need all the lanes of a quad. */
static bool must_be_placed(Placements *placements, const Inst *inst)
{
    const Value *result = inst->results.items[0];
    return !is_expression(placements->emitter->dialect, inst) || !is_pure(inst) || result->named_by_user ||
           needs_precise(result) || (inst->op == OP_CALL && !is_plain_arithmetic(inst->callee)) ||
           is_early_load(placements, inst);
}

static Standing standing_by_width(ValuePlacement *placement, const Inst *inst)
{
    /* These add next to nothing to what they are made of, and an integer may have to be a literal. */
    const Type *type = inst->results.items[0]->type;
    bool is_literal = inst->op == OP_CONSTRUCT && !type_is_float(type) && type_is_numeric(type) &&
                      placement->width < WIDEST_REPEATED / 2;
    if (is_literal || type_contains(type, TYPE_ARRAY) || is_place(inst->results.items[0]))
        return STANDING_SPELT;
    if (placement->width > WIDEST_EXPRESSION)
        return STANDING_PLACED;
    const Value *result = inst->results.items[0];
    uint32_t most = result->name && !strncmp(result->name, "d_", 2) ? MOST_REPETITION_OF_GRADIENT : MOST_REPETITION;
    bool is_long = placement->width > WIDEST_REPEATED ||
                   (placement->width > 2 * WIDTH_OF_A_NAME && (placement->uses - 1) * placement->width > most);
    bool is_short = inst->op == OP_SWIZZLE || inst->op == OP_SPLAT || inst->op == OP_EXTRACT || inst->op == OP_NEG ||
                    inst->op == OP_CONVERT;
    if (placement->uses < 2 || !(is_long || (!inst->statement && !is_short)))
        return STANDING_SPELT;
    return inst->statement && placement->deferrals < MOST_DEFERRALS ? STANDING_DEFERRED : STANDING_PLACED;
}

/* Whether all of it can be spelt inside one side of a `?:`. */
static bool is_one_expression(Placements *placements, const Inst *branch, const Region *side)
{
    FOR_INSTS (inst, side) {
        const Value *result = inst->results.count == 1 ? inst->results.items[0] : NULL;
        if (inst->op == OP_IF ? !is_marked(&placements->choices, inst->serial)
                              : !result || !is_expression(placements->emitter->dialect, inst) || needs_precise(result))
            return false;
        FOR_EACH (i, inst->results) {
            const Value *value = inst->results.items[i];
            const ValuePlacement *placement = placement_of(placements, value);
            bool is_final = false;
            FOR_EACH (k, side->yields)
                is_final |= side->yields.items[k] == value && branch->results.items[k]->name == value->name;
            if (placement->standing != STANDING_SPELT && (placement->uses > 1 || (value->named_by_user && !is_final)))
                return false;
            if (inst->op == OP_CALL && !is_plain_arithmetic(inst->callee) && branch->results.count > 1)
                return false;
        }
    }
    return true;
}

static uint32_t width_of_choice(Placements *placements, const Inst *branch, size_t index)
{
    uint32_t width = width_of(placements, branch->operands.items[0]);
    for (int side = 0; side < 2; side++) {
        const Value *yield = branch->regions[side]->yields.items[index];
        width += 3 + (value_region(yield) == branch->regions[side] ? placement_of(placements, yield)->width
                                                                   : width_of(placements, yield));
    }
    return width;
}

static bool reads_as_choice(Placements *placements, const Inst *branch)
{
    bool is_backward = branch->statement && branch->statement->is_reversed;
    /* A variable may be needed to raise the precision of a side. */
    if (branch->branching != BRANCH_CHOICE || placements->emitter->has_precisions || !branch->results.count ||
        branch->results.count > (is_backward ? 1 : 2))
        return false;
    FOR_EACH (i, branch->results) {
        const Value *result = branch->results.items[i];
        if (!type_is_numeric(result->type) || result->type->name || result->type->kind == TYPE_MATRIX ||
            width_of_choice(placements, branch, i) > WIDEST_CHOICE)
            return false;
        /* `if (c) d_x += a;` reads better. */
        for (int side = 0; side < 2 && is_backward; side++)
            if (branch->regions[side]->yields.items[i]->name == result->name &&
                value_region(branch->regions[side]->yields.items[i]) != branch->regions[side])
                return false;
    }
    return is_one_expression(placements, branch, branch->regions[0]) &&
           is_one_expression(placements, branch, branch->regions[1]);
}

static void place_choice(Placements *placements, const Inst *branch)
{
    bool has_effects = false;
    set_mark(&placements->choices, branch->serial);
    for (int side = 0; side < 2; side++)
        FOR_NESTED (inst, branch->regions[side])
            FOR_EACH (i, inst->results) {
                has_effects |= inst->op == OP_CALL ? !is_plain_arithmetic(inst->callee) : inst_effects(inst) != 0;
                placement_of(placements, inst->results.items[i])->standing = STANDING_SPELT;
                forget_name(inst->results.items[i]);
            }
    FOR_EACH (i, branch->results) {
        ValuePlacement *placement = placement_of(placements, branch->results.items[i]);
        placement->width = width_of_choice(placements, branch, i);
        placement->is_costly = true;
        placement->standing = has_effects || branch->results.items[i]->named_by_user || placement->uses > 1
                                  ? STANDING_PLACED
                                  : STANDING_SPELT;
    }
}

static void choose_standings(Placements *placements, const Region *region)
{
    FOR_INSTS (inst, region) {
        settle_names(inst);
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            choose_standings(placements, inst->regions[side]);
        if (inst->op == OP_IF && reads_as_choice(placements, inst)) {
            place_choice(placements, inst);
            continue;
        }
        FOR_EACH (i, inst->results) {
            ValuePlacement *placement = placement_of(placements, inst->results.items[i]);
            placement->width =
                is_expression(placements->emitter->dialect, inst) ? measure(placements, inst) : WIDTH_OF_A_NAME;
            FOR_EACH (k, inst->operands) {
                const ValuePlacement *operand =
                    value_region(inst->operands.items[k]) ? placement_of(placements, inst->operands.items[k]) : NULL;
                uint8_t deferrals = operand && operand->standing != STANDING_PLACED
                                        ? operand->deferrals + (operand->standing == STANDING_DEFERRED)
                                        : 0;
                placement->deferrals = deferrals > placement->deferrals ? deferrals : placement->deferrals;
            }
            bool is_spelt_place = is_place(inst->results.items[i]) && is_pure(inst);
            placement->standing = !is_spelt_place && must_be_placed(placements, inst)
                                      ? STANDING_PLACED
                                      : standing_by_width(placement, inst);
            placement->is_costly = is_costly(placements, inst);
        }
    }
}

static uint32_t number(Placements *placements, const Region *region, uint32_t at)
{
    FOR_INSTS (inst, region) {
        table_put_number(&placements->starts, inst->serial, ++at);
        FOR_EACH (i, inst->results)
            placement_of(placements, inst->results.items[i])->last_use = 0;
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            at = number(placements, inst->regions[side], at);
        table_put_number(&placements->ends, inst->serial, at);
    }
    FOR_EACH (i, region->params)
        placement_of(placements, region->params.items[i])->last_use = 0;
    table_put_number(&placements->ends, region->serial, ++at);
    return at;
}

/* A callee's variable that has come inline is not the caller's, whatever their names. */
static uint32_t function_of(const Placements *placements, const Value *value)
{
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : value->region->owner;
    return (inst && inst->statement ? inst->statement->site : &placements->function->output.site)->first;
}

bool is_same_variable(const Placements *placements, const Value *earlier, const Value *later)
{
    return earlier && earlier->named_by_user && later->named_by_user && earlier->name == later->name &&
           earlier->type == later->type &&
           (function_of(placements, earlier) == function_of(placements, later) || !strncmp(later->name, "d_", 2));
}

typedef VEC(const Value *) Hidden;

static void note_assignment(Placements *placements, Map *current, Hidden *hidden, const Value *value, uint32_t at)
{
    const Value *earlier = value->named_by_user ? map_get(current, value->name) : NULL;
    if (!value->named_by_user)
        return;
    if (is_same_variable(placements, earlier, value)) {
        ValuePlacement *placement = placement_of(placements, earlier);
        if (!placement->changed_at && value_region(earlier) == value_region(value))
            placement->successor = value;
        if (value_region(earlier) != value_region(value))
            placement_of(placements, value)->outer = earlier;
        placement->changed_at = placement->changed_at && placement->changed_at < at ? placement->changed_at : at;
    }
    PUSH(placements->arena, *hidden, value);
    PUSH(placements->arena, *hidden, earlier);
    map_put(current, value->name, value);
}

static void find_changes(Placements *placements, Map *current, const Region *region)
{
    Hidden hidden = {0};
    FOR_EACH (i, region->params)
        note_assignment(placements, current, &hidden, region->params.items[i],
                        region->owner ? position_of(placements, region->owner) : 0);
    FOR_INSTS (inst, region) {
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            find_changes(placements, current, inst->regions[side]);
        FOR_EACH (i, inst->results)
            note_assignment(placements, current, &hidden, inst->results.items[i], position_of(placements, inst));
    }
    for (size_t i = hidden.count; i; i -= 2)
        map_put(current, hidden.items[i - 2]->name, hidden.items[i - 1]);
}

const Value *latest_whole(Placements *placements, const Inst *read, uint32_t position)
{
    const Value *whole = read->operands.items[0];
    Parts parts = parts_taken(read, 0, parts_of(read->results.items[0]->type));
    for (int i = 0; i < MOST_VERSIONS_FOLLOWED && value_region(whole); i++) {
        const Value *next = placement_of(placements, whole)->successor;
        if (!next || (!defined_by(next, OP_INSERT) && !defined_by(next, OP_SET_LANES)) ||
            next->inst->operands.items[0] != whole || position_of(placements, next->inst) >= position ||
            parts_taken(next->inst, 1, parts))
            break;
        whole = next;
    }
    return whole;
}

typedef struct ReadPoint {
    uint32_t at;
    uint8_t loops;
} ReadPoint;

static void read_values(Placements *placements, Values values, ReadPoint reader)
{
    FOR_EACH (i, values) {
        ValuePlacement *placement = value_region(values.items[i]) ? placement_of(placements, values.items[i]) : NULL;
        if (placement && reader.at > placement->last_use)
            placement->last_use = reader.at;
        if (placement && reader.loops > placement->deepest_use)
            placement->deepest_use = reader.loops;
    }
}

/* Whether it would have to be read from a copy of a whole array or struct, were it spelt where it is used. */
static bool outlasts_its_whole(Placements *placements, const Inst *inst, uint32_t last_use)
{
    const Value *whole = inst->op == OP_EXTRACT ? latest_whole(placements, inst, last_use) : NULL;
    uint32_t changed_at =
        whole && value_region(whole) && !type_is_numeric(whole->type) ? placement_of(placements, whole)->changed_at : 0;
    return changed_at && changed_at < last_use;
}

/* Where the operands of an instruction are read. With `may_place`, it stays where it is if it should not go to its
 * uses. */
static ReadPoint reader_of(Placements *placements, const Inst *inst, uint8_t loops, bool may_place)
{
    ReadPoint reader = {position_of(placements, inst), loops};
    if (is_placed(placements, inst))
        return reader;
    FOR_EACH (i, inst->results) {
        ValuePlacement *placement = placement_of(placements, inst->results.items[i]);
        bool enters_loop =
            placement->deepest_use > loops && (placement->is_costly || placement->standing == STANDING_DEFERRED);
        if (may_place && !is_place(inst->results.items[i]) &&
            (enters_loop || outlasts_its_whole(placements, inst, placement->last_use))) {
            placement->standing = STANDING_PLACED;
            continue;
        }
        reader.at = placement->last_use > reader.at ? placement->last_use : reader.at;
        reader.loops = placement->deepest_use > reader.loops ? placement->deepest_use : reader.loops;
    }
    return reader;
}

/* Inside a choice, `outer` is where that is spelt, and nothing else can be placed. */
static void find_last_uses(Placements *placements, const Region *region, uint8_t loops, const ReadPoint *outer,
                           bool may_place)
{
    read_values(placements, region->yields, outer ? *outer : (ReadPoint){end_position(placements, region), loops});
    FOR_INSTS_REVERSED (inst, region) {
        ReadPoint reader = outer ? *outer : reader_of(placements, inst, loops, may_place);
        bool is_choice = is_marked(&placements->choices, inst->serial);
        read_values(placements, inst->operands, reader);
        if (inst->op == OP_LOOP)
            read_values(placements, VALUES(inst->operands.items[LOOP_END]),
                        (ReadPoint){end_position(placements, inst), loops + 1});
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            find_last_uses(placements, inst->regions[side], loops + (inst->op == OP_LOOP), is_choice ? &reader : NULL,
                           may_place);
    }
}

static bool uses_value(Placements *placements, const Inst *inst, const Value *value)
{
    Values used = inst->regions[0] ? free_values(placements->arena, inst) : inst->operands;
    FOR_EACH (i, used)
        if (used.items[i] == value)
            return true;
    return false;
}

/* Whether `value` stands in the text of `inst`. */
static bool spells_value(Placements *placements, Marks *seen, const Inst *inst, const Value *value)
{
    Values used = inst->regions[0] ? free_values(placements->arena, inst) : inst->operands;
    FOR_EACH (i, used) {
        const Value *operand = used.items[i];
        if (operand == value ||
            (operand->kind == VALUE_RESULT && !is_placed(placements, operand->inst) &&
             set_mark(seen, operand->serial) && spells_value(placements, seen, operand->inst, value)))
            return true;
    }
    return false;
}

/* The position of the last read of `old` in the rest of the statement of `inst`; else 0. */
static uint32_t last_use_in_statement(Placements *placements, const Inst *inst, const Value *old)
{
    uint32_t at = 0;
    size_t count = 0;
    for (const Inst *next = inst->next; next && next->statement == inst->statement && count++ < LONGEST_DELAY;
         next = next->next) {
        Marks seen = marks_in(placements->arena);
        if (is_placed(placements, next) && spells_value(placements, &seen, next, old))
            at = end_position(placements, next);
    }
    return at;
}

/* `x *= by` goes after `d_x = d_x * by + x * d_by`, so that the old value needs no copy. */
static void delay_assignment(Placements *placements, const Value *old, const Value *value)
{
    Inst *inst = value && value->kind == VALUE_RESULT ? value->inst : NULL, *last = NULL;
    if (!inst || inst->results.count != 1 || !(is_pure(inst) || is_marked(&placements->choices, inst->serial)))
        return;
    /* What reads an outer variable later may be on the other side of a branch. */
    uint32_t last_use = value_region(old) == inst->parent ? placement_of(placements, old)->last_use
                                                          : last_use_in_statement(placements, inst, old);
    for (Inst *next = inst->next; next && position_of(placements, next) <= last_use; next = next->next) {
        bool is_other = next->statement != inst->statement && is_placed(placements, next);
        if (is_other || uses_value(placements, next, value))
            return;
        last = next;
    }
    if (!last || end_position(placements, last) < last_use)
        return;
    inst_unlink(inst);
    inst_link(inst, last->parent, last->next);
}

static void delay_assignments(Placements *placements, const Region *body)
{
    Values changed = {0};
    FOR_EACH (i, body->params)
        PUSH(placements->arena, changed, body->params.items[i]);
    FOR_NESTED (inst, body) {
        Values values = inst->op == OP_LOOP ? inst->regions[0]->params : NO_VALUES;
        FOR_EACH (i, values)
            PUSH(placements->arena, changed, values.items[i]);
        FOR_EACH (i, inst->results)
            if (placement_of(placements, inst->results.items[i])->changed_at ||
                placement_of(placements, inst->results.items[i])->outer)
                PUSH(placements->arena, changed, inst->results.items[i]);
    }
    FOR_EACH (i, changed) {
        const ValuePlacement *placement = placement_of(placements, changed.items[i]);
        if (placement->outer)
            delay_assignment(placements, placement->outer, changed.items[i]);
        delay_assignment(placements, changed.items[i], placement->successor);
    }
    FOR_EACH (i, changed)
        placement_of(placements, changed.items[i])->changed_at = 0;
}

Placements find_placements(const Emitter *emitter, Arena *arena, Function *function)
{
    Region *body = function->body;
    Placements placements = {emitter,         function,        arena,          table_in(arena),
                             table_in(arena), table_in(arena), marks_in(arena)};
    count_uses(&placements, body->yields);
    FOR_NESTED (inst, body) {
        count_uses(&placements, inst->operands);
        /* A counter's start is no value of the counter. */
        Value *start = inst->op == OP_LOOP ? inst->operands.items[LOOP_START] : NULL;
        if (start && start->kind == VALUE_RESULT && start->name == inst->regions[0]->params.items[0]->name)
            forget_name(start);
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            count_uses(&placements, inst->regions[side]->yields);
    }
    if (function_returns(function))
        free_results(&placements, body, 0);
    choose_standings(&placements, body);
    for (int pass = 0; pass < 2; pass++) {
        number(&placements, body, 0);
        find_changes(&placements, &(Map){.arena = arena}, body);
        find_last_uses(&placements, body, 0, NULL, pass);
        if (!pass)
            delay_assignments(&placements, body);
    }
    return placements;
}
