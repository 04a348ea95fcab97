/* Finds the loops that reduce an array of group memory to its first cell, in halving steps:
 *
 *     for (s = N / 2; s > 0; s >>= 1) { if (t < s) a[t] += a[t + s]; barrier(); }
 *
 * The operation may also be `min` or `max`, one loop may reduce several arrays, and the thread may keep its own cell's
 * value in a variable as well. */
#include "kernel/group/trees.h"

#include "analysis/conditions.h"
#include "analysis/range.h"

typedef struct TreeMatcher {
    Arena *arena;
    const Kernel *kernel;
    Tree *tree;
    const Value *reach; /* the carried `s` */
    size_t barriers;
} TreeMatcher;

bool is_thread_number(const Kernel *kernel, const Value *value)
{
    Lane lane = lane_source((Lane){value, 0});
    ThreadRole role = role_of(kernel, lane.value);
    return (role == ROLE_GROUP_INDEX || role == ROLE_GROUP_THREAD) &&
           !(axes_in_group(kernel) & ~axes_of_role(role, lane.index));
}

static bool is_reach(const TreeMatcher *matcher, const Value *value)
{
    return lane_source((Lane){value, 0}).value == matcher->reach;
}

/* Whether it is `t < s`, or that the other way round. */
static bool tests_thread(const TreeMatcher *matcher, const Value *condition)
{
    bool is_mirrored = defined_by(condition, OP_GREATER);
    if (!is_mirrored && !defined_by(condition, OP_LESS))
        return false;
    Value *const *x = condition->inst->operands.items;
    return is_thread_number(matcher->kernel, x[is_mirrored]) && is_reach(matcher, x[!is_mirrored]);
}

/* Whether it is `s > 0`, however that is said. */
static bool tests_reach(const TreeMatcher *matcher, const Value *condition)
{
    bool is_inclusive = defined_by(condition, OP_GREATER_EQUAL);
    if (!is_inclusive && !defined_by(condition, OP_GREATER) && !defined_by(condition, OP_NOT_EQUAL))
        return false;
    Value *const *x = condition->inst->operands.items;
    return x[0] == matcher->reach && is_number(x[1], is_inclusive);
}

typedef enum TripKind { TRIP_OF_WORKER, TRIP_OF_IDLER, TRIP_THAT_STOPS } TripKind;

/* What `value` is on that kind of trip. */
static const Value *value_on(const TreeMatcher *matcher, TripKind trip, const Value *value)
{
    for (;;) {
        const Inst *branch = defined_by(value, OP_IF);
        const Value *condition = branch ? branch->operands.items[0] : NULL;
        if (defined_by(value, OP_COPY))
            value = value->inst->operands.items[0];
        else if (branch && tests_reach(matcher, condition))
            value = branch->regions[trip == TRIP_THAT_STOPS]->yields.items[value->index];
        else if (branch && trip != TRIP_THAT_STOPS && tests_thread(matcher, condition))
            value = branch->regions[trip == TRIP_OF_IDLER]->yields.items[value->index];
        else
            return value;
    }
}

static bool is_half_of(const Value *half, const Value **whole)
{
    bool is_half = (defined_by(half, OP_DIV) && is_number(half->inst->operands.items[1], 2)) ||
                   (defined_by(half, OP_SHIFT_RIGHT) && is_number(half->inst->operands.items[1], 1));
    *whole = is_half ? half->inst->operands.items[0] : NULL;
    return is_half;
}

/* Whether each cell that the tree reads is some thread's. Notes whether it also reads every thread's. */
static bool starts_within_group(const TreeMatcher *matcher)
{
    const Kernel *kernel = matcher->kernel;
    double threads = coordinate_count(kernel, ROLE_GROUP_INDEX, 0);
    Lane first = lane_source((Lane){matcher->tree->first_reach, 0});
    const Value *whole = NULL;
    int64_t number = 0;
    bool is_half = is_half_of(first.value, &whole);
    Lane side = is_half ? lane_source((Lane){whole, 0}) : first;
    if (!number_in_lane(kernel, side, &number))
        return is_half && is_side_of_group(kernel, side.value);
    number /= is_half ? 2 : 1;
    matcher->tree->takes_all = (double)(2 * number) == threads && !(number & (number - 1));
    return number >= 0 && threads < UINT32_MAX && (double)(2 * number) <= threads;
}

/* The index at which `value` is loaded from the array, if it is that. */
static const Value *loaded_index(const TreeMatcher *matcher, const Value *value, const Global *array)
{
    const Inst *load = defined_by(value, OP_LOAD);
    Access access = load ? access_of(matcher->arena, load->operands.items[0]) : (Access){0};
    bool is_inside = load && region_within(load->parent, matcher->tree->loop->regions[0]);
    return is_inside && access.global == array && access.path.count == 1 ? access.path.items[0] : NULL;
}

static bool is_partner(const TreeMatcher *matcher, const Value *index)
{
    const Inst *sum = index ? defined_by(lane_source((Lane){index, 0}).value, OP_ADD) : NULL;
    for (int i = 0; sum && i < 2; i++)
        if (is_thread_number(matcher->kernel, sum->operands.items[i]) && is_reach(matcher, sum->operands.items[!i]))
            return true;
    return false;
}

/* Whether the thread's cell has that value as the loop starts. */
static bool was_just_stored(const TreeMatcher *matcher, const Global *array, const Value *value)
{
    for (const Inst *inst = matcher->tree->loop->previous; inst && !inst->regions[0]; inst = inst->previous)
        if (written_global(matcher->arena, inst) == array)
            return inst->op == OP_STORE && !inst->lanes.count &&
                   value_on(matcher, TRIP_THAT_STOPS, LAST(inst->operands)) ==
                       value_on(matcher, TRIP_THAT_STOPS, value);
    return false;
}

static bool is_own_cell(const TreeMatcher *matcher, TreeArray *array, const Value *own, const Value *stored)
{
    const Value *index = loaded_index(matcher, own, array->global);
    if (index)
        return is_thread_number(matcher->kernel, index);
    if (own->kind != VALUE_PARAM || own->region != matcher->tree->loop->regions[0] || !own->index)
        return false;
    array->variable = own;
    return value_on(matcher, TRIP_OF_WORKER, carried_next(own)) == stored &&
           value_on(matcher, TRIP_OF_IDLER, carried_next(own)) == own &&
           value_on(matcher, TRIP_THAT_STOPS, carried_next(own)) == own &&
           was_just_stored(matcher, array->global, carried_first(own));
}

static bool match_store(TreeMatcher *matcher, const Inst *store)
{
    Access access = access_of(matcher->arena, store->operands.items[0]);
    const Value *stored = value_on(matcher, TRIP_OF_WORKER, LAST(store->operands));
    const Type *type = stored->type;
    TreeArray array = {access.global, .op = stored->kind == VALUE_RESULT ? stored->inst->op : OP_COUNT};
    if (!is_shared(access.global) || access.path.count != 1 ||
        !is_thread_number(matcher->kernel, access.path.items[0]) || store->lanes.count ||
        (array.op != OP_ADD && array.op != OP_MIN && array.op != OP_MAX) || stored->inst->is_precise ||
        type->scalar != SCALAR_FLOAT || type->kind == TYPE_MATRIX)
        return false;
    FOR_EACH (i, matcher->tree->arrays)
        if (matcher->tree->arrays.items[i].global == array.global)
            return false;
    const Value *x[2] = {value_on(matcher, TRIP_OF_WORKER, stored->inst->operands.items[0]),
                         value_on(matcher, TRIP_OF_WORKER, stored->inst->operands.items[1])};
    bool is_swapped = is_partner(matcher, loaded_index(matcher, x[0], array.global));
    if (!is_partner(matcher, loaded_index(matcher, x[!is_swapped], array.global)) ||
        !is_own_cell(matcher, &array, x[is_swapped], stored))
        return false;
    PUSH(matcher->arena, matcher->tree->arrays, array);
    return true;
}

/* Whether the region does only what that kind of trip may. A region that `is_for_workers` is left to those alone. */
static bool match_region(TreeMatcher *matcher, const Region *region, TripKind trip, bool is_for_workers)
{
    FOR_INSTS (inst, region) {
        const Value *condition = inst->op == OP_IF ? inst->operands.items[0] : NULL;
        bool fits = !(inst_effects(inst) & ~(unsigned)EFFECT_READS) && !inst->regions[0];
        if (condition && !region->owner->regions[1] && tests_reach(matcher, condition))
            fits = match_region(matcher, inst->regions[0], TRIP_OF_WORKER, false) &&
                   match_region(matcher, inst->regions[1], TRIP_THAT_STOPS, false);
        else if (condition && trip == TRIP_OF_WORKER && tests_thread(matcher, condition))
            fits = match_region(matcher, inst->regions[0], TRIP_OF_WORKER, true) &&
                   match_region(matcher, inst->regions[1], TRIP_OF_IDLER, false);
        else if (inst->op == OP_STORE)
            fits = is_for_workers && match_store(matcher, inst);
        else if (synchronizes(inst))
            fits = trip == TRIP_OF_WORKER && !is_for_workers;
        if (!fits)
            return false;
        matcher->barriers += is_barrier(inst);
    }
    return true;
}

static bool carries_only_cells(const TreeMatcher *matcher)
{
    size_t variables = 0;
    FOR_EACH (i, matcher->tree->arrays)
        variables += matcher->tree->arrays.items[i].variable != NULL;
    return matcher->tree->loop->results.count == 1 + variables;
}

Tree *match_tree(Arena *arena, const Kernel *kernel, const Inst *loop)
{
    const Inst *test = loop->op == OP_LOOP && loop->counter.test == OP_LOOP
                           ? defined_by(loop->regions[0]->yields.items[0], OP_IF)
                           : NULL;
    if (!test || most_halvings(loop) > UINT32_MAX)
        return NULL;
    const Value *reach = test->operands.items[0]->inst->operands.items[0], *goes_on = loop->regions[0]->yields.items[0],
                *whole = NULL;
    Tree *tree = NEW(arena, Tree);
    *tree = (Tree){loop, .first_reach = carried_first(reach)};
    TreeMatcher matcher = {arena, kernel, .tree = tree, .reach = reach};
    bool fits = tests_reach(&matcher, test->operands.items[0]) &&
                is_number(value_on(&matcher, TRIP_OF_WORKER, goes_on), 1) &&
                is_number(value_on(&matcher, TRIP_OF_IDLER, goes_on), 1) &&
                value_on(&matcher, TRIP_OF_WORKER, carried_next(reach)) ==
                    value_on(&matcher, TRIP_OF_IDLER, carried_next(reach)) &&
                value_on(&matcher, TRIP_THAT_STOPS, carried_next(reach)) == reach &&
                is_half_of(value_on(&matcher, TRIP_OF_WORKER, carried_next(reach)), &whole) && whole == reach &&
                starts_within_group(&matcher) && match_region(&matcher, loop->regions[0], TRIP_THAT_STOPS, false);
    return fits && matcher.barriers && tree->arrays.count && carries_only_cells(&matcher) ? tree : NULL;
}
