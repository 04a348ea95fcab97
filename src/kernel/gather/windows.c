/* Each thread loads a window of a tile around its own place, `tile[y + j][x + k]`, as a blur does. Then the mate that
 * gives to a cell on some trip is the one whose place is that cell less the trip's offset. */
#include "analysis/range.h"
#include "kernel/access/access.h"
#include "kernel/gather/gather.h"
#include "kernel/inplace/uses.h"

/* A tile with more cells than that for each thread has few that the window comes to. */
enum { FEWEST_TRIPS = 4, MOST_CELLS_PER_THREAD = 3, DEEPEST_NEST = 3, DEEPEST_OFFSET = 10, NO_AXIS = AXES };

typedef struct TileWindow {
    Inst *call;
    const Inst *loops[DEEPEST_NEST]; /* around the call, the innermost first */
    size_t depth;
    Global *tile;
    uint32_t axes[DEEPEST_NEST]; /* for each index: the axis whose coordinate it adds, or NO_AXIS */
} TileWindow;

/* Whether it can be computed from the counters of the window's loops, and from the thread's coordinates. */
static bool follows_from_counters(const Gatherer *gatherer, const TileWindow *window, const Value *value, int depth)
{
    if (!is_defined_in(value, window->loops[window->depth - 1]->regions[0]))
        return follows_from_coordinates(&gatherer->uniformity, WHOLE_GROUP, value);
    if (value->kind == VALUE_PARAM || !depth)
        return value->kind == VALUE_PARAM && !value->index;
    FOR_EACH (i, value->inst->operands)
        if (!follows_from_counters(gatherer, window, value->inst->operands.items[i], depth - 1))
            return false;
    /* It is computed outside any condition around the call, and so must be safe there. */
    const Inst *inst = value->inst;
    return inst->parent->owner->op == OP_IF ? is_harmless(inst)
                                            : is_pure(inst) && inst->op != OP_LOAD && inst->op != OP_CALL;
}

/* Lists the loops from the call out to `outer`. Each must stand directly in the next, with bounds from outside them
 * all. */
static bool list_loops(const Gatherer *gatherer, TileWindow *window, const Inst *outer)
{
    double trips = 1;
    for (const Inst *loop = loop_around(window->call->parent); window->depth < DEEPEST_NEST;
         loop = loop->parent->owner) {
        if (loop->op != OP_LOOP || !is_run_by_all_alike(gatherer, loop) ||
            is_defined_in(loop->operands.items[LOOP_START], outer->regions[0]) ||
            is_defined_in(loop->operands.items[LOOP_END], outer->regions[0]))
            return false;
        window->loops[window->depth++] = loop;
        trips *= most_trips(loop);
        if (loop == outer)
            return trips >= FEWEST_TRIPS;
    }
    return false;
}

/* False unless the index is at most one of the thread's coordinates, plus what is the same for the whole group. */
static bool find_axis(const Gatherer *gatherer, const Value *index, uint32_t *axis)
{
    const Kernel *kernel = gatherer->group->kernel;
    DigitReader reader = {&gatherer->uniformity, gatherer->arena, .prefers_digits = true};
    Sum sum = sum_of(&reader, (Lane){index, 0});
    *axis = NO_AXIS;
    for (size_t i = 0; i < sum.count; i++) {
        const Summand *term = &sum.terms[i];
        unsigned axes = axes_of_digit(kernel, term);
        if (term->kind == DIGIT_ONE || variation_of(&gatherer->uniformity, term->digit.value) != VARIES)
            continue;
        if (*axis != NO_AXIS || term->factor != 1 || term->symbols[0].value || (axes & OF_GROUPS))
            return false;
        axes &= axes_in_group(kernel);
        for (*axis = 0; *axis < NO_AXIS && axes != 1U << *axis;)
            ++*axis;
        if (*axis == NO_AXIS)
            return false;
    }
    return !sum.has_failed;
}

static bool match_window(const Gatherer *gatherer, TileWindow *window, const Inst *loop)
{
    const Kernel *kernel = gatherer->group->kernel;
    if (!may_be_gathered(gatherer, loop, window->call) || !list_loops(gatherer, window, loop))
        return false;
    window->tile = accessor_behind(gatherer->kernels, window->call)->global;
    Values indices = indices_of(gatherer->kernels, window->call);
    const Type *type = window->tile->type;
    double cells = 1;
    unsigned axes = 0;
    FOR_EACH (i, indices) {
        if (i == DEEPEST_NEST || type->kind != TYPE_ARRAY || type->length ||
            !follows_from_counters(gatherer, window, indices.items[i], DEEPEST_OFFSET) ||
            !find_axis(gatherer, indices.items[i], &window->axes[i]) || (axes >> window->axes[i] & 1))
            return false;
        axes |= window->axes[i] == NO_AXIS ? 0 : 1U << window->axes[i];
        cells *= type->count;
        type = type->element;
    }
    return is_shared(window->tile) && type == LAST(window->call->operands)->type && axes == axes_in_group(kernel) &&
           accessor_behind(gatherer->kernels, window->call)->inputs.count == indices.count + 1 &&
           cells <= MOST_CELLS_PER_THREAD * coordinate_count(kernel, ROLE_GROUP_INDEX, 0);
}

/* Finds the mate that comes to `cell` on the trip in hand, and gives whether there is one. If not, a thread at the edge
 * stands in: with no branch, compilers can unroll the loops and start all their loads at once. */
static Value *build_has_mate(Gather *gather, const TileWindow *window, Values cell, Mate *mate)
{
    Builder *builder = gather->cloner.builder;
    const Kernel *kernel = gather->gatherer->group->kernel;
    /* The index that the group's first thread has is the trip's offset. */
    Cloner copier = cloner_for(builder), outside = cloner_for(builder);
    Mate first = *mate;
    first.cloner = &outside;
    for (uint32_t axis = 0; axis < AXES; axis++)
        first.other[axis] = first.own[axis] ? zero(builder->module, first.own[axis]->type) : NULL;
    Values used = free_values(gather->gatherer->arena, gather->loop);
    FOR_EACH (i, used)
        if (!is_place(used.items[i]) && follows_from_coordinates(first.uniformity, WHOLE_GROUP, used.items[i]))
            bind_for_mate(&first, used.items[i]);
    for (size_t i = 0; i < window->depth; i++) {
        Value *counter = window->loops[i]->regions[0]->params.items[0];
        bind_unnamed(&copier, counter, cloned(&gather->cloner, counter));
    }
    Value *has_mate = constant_bool(builder->module, true);
    Values indices = indices_of(gather->gatherer->kernels, window->call);
    FOR_EACH (i, indices) {
        uint32_t axis = window->axes[i];
        Value *index = copy_out(&copier, &outside, indices.items[i], gather->loop->regions[0]);
        builder->statement = NULL;
        Value *distance = build2(builder, OP_SUB, cell.items[i], as_scalar(builder, SCALAR_UINT, index));
        Value *count = constant(builder->module, distance->type, axis == NO_AXIS ? 1 : kernel->size[axis]);
        if (axis != NO_AXIS)
            mate->other[axis] =
                build2(builder, OP_MIN,
                       name_value(distance, intern_format(builder->module->context, "other_%c", "xyz"[axis]), true),
                       constant(builder->module, distance->type, kernel->size[axis] - 1));
        has_mate = build2(builder, OP_AND, has_mate, build2(builder, OP_LESS, distance, count));
    }
    return has_mate;
}

static void sum_over_window(Gather *gather, const TileWindow *window, Values cell, Mate mate)
{
    Cloner *cloner = &gather->cloner;
    Builder *builder = cloner->builder;
    for (size_t i = window->depth; i--;) {
        Inst *copy = clone_loop_head(cloner, window->loops[i]);
        Values carried = values_from(window->loops[i]->regions[0]->params, 1);
        FOR_EACH (k, carried)
            bind_unnamed(cloner, carried.items[k], zero(builder->module, carried.items[k]->type));
        copy->hints = NULL;
        copy->statement = NULL;
        builder_enter(builder, copy->regions[0]);
        set_mark(&gather->done, window->loops[i]->serial);
    }
    gather->counts = build_has_mate(gather, window, cell, &mate);
    become_mate(gather, &mate);
    for (size_t i = window->depth; i--;)
        for (Inst *inst = window->loops[i]->regions[0]->first; inst && !is_marked(&gather->done, inst->serial);
             inst = inst->next)
            cloner->visit(cloner, inst);
    for (size_t i = 0; i < window->depth; i++)
        builder_leave(builder);
    builder->statement = NULL;
}

static bool invert_window(Gatherer *gatherer, const TileWindow *window, Inst *loop)
{
    Kernels *kernels = gatherer->kernels;
    const Kernel *kernel = gatherer->group->kernel;
    Gather gather = empty_gather(gatherer, loop, WHOLE_GROUP);
    PUSH(gatherer->arena, gather.calls, window->call);
    Builder builder;
    if (!open_gather(&gather, &builder))
        return false;
    Mate mate = {&gather.cloner, &gatherer->uniformity, .row = WHOLE_GROUP};
    for (uint32_t axis = 0; axis < AXES; axis++)
        if (axes_in_group(kernel) >> axis & 1)
            mate.own[axis] = build_place_in_row(&builder, kernel, (ThreadRow){axis, 1, kernel->size[axis]}, loop);
    build_barrier(&builder);
    build_inst(&builder, OP_NOTE, NO_VALUES)->note =
        format_string(kernels->arena, "Each thread takes cells of %s, and sums what the threads around give to them.",
                      window->tile->stem);
    Share share = open_share(kernels, &builder, kernel, window->tile, build_thread_number(&builder, kernel));
    declare_sums(&gather);
    sum_over_window(&gather, window, share.access.path, mate);
    Value *sum = build_load(&builder, table_get(&gather.sums, window->call->serial));
    add_with_sharing(kernels, &builder, accessor_behind(kernels, window->call),
                     operands_like(kernels, window->call, share.access.path, sum), SHARING_NONE);
    close_share(&builder);
    build_barrier(&builder);
    inst_unlink(window->call);
    return true;
}

bool invert_windows(Gatherer *gatherer, Inst *loop)
{
    VEC(TileWindow) windows = {0};
    FOR_NESTED (inst, loop->regions[0]) {
        TileWindow window = {.call = inst};
        if (match_window(gatherer, &window, loop))
            PUSH(gatherer->arena, windows, window);
    }
    bool has_changed = false;
    FOR_EACH (i, windows)
        has_changed |= invert_window(gatherer, &windows.items[i], loop);
    return has_changed;
}
