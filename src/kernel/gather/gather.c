/* Gathers in place of atomics.
 *
 * Where a row of threads all load `tile[k]` for each k in turn, their gradients for one cell would meet in atomics. So
 * the threads swap roles: each takes one k, goes through the threads of its row, and works out what each of them gives
 * to that cell. The few values of theirs that it needs for that pass through group memory. */
#include <math.h>
#include <stdlib.h>

#include "analysis/live.h"
#include "analysis/range.h"
#include "ir/formula.h"
#include "ir/source_form.h"
#include "kernel/access/access.h"
#include "kernel/gather/rows.h"
#include "kernel/group/group.h"
#include "kernel/inplace/uses.h"
#include "kernel/reduce/sums.h"

enum { SHORTEST_ROW = 8, MOST_SHOWN_NUMBERS = 16, LARGEST_START = 1 << 30, MOST_THREADS = 2048 };
/* The trip is worked out a second time, which must cost less than the sums across the wave that it saves. */
enum { FREE_INSTRUCTIONS = 24, INSTRUCTIONS_PER_SUM = 12 };
/* Every device has the first for a group, and one that must have more than that has the second. */
enum { SURE_GROUP_BYTES = 16384, USUAL_GROUP_BYTES = 32768 };

typedef struct Gatherer {
    Kernels *kernels;
    const Group *group;
    Arena *arena;
    Uniformity uniformity;
    Table shown; /* value → the array in which each thread shows it to the others */
    size_t bytes_left;
} Gatherer;

/* The sums of one loop that the same rows of threads make. */
typedef struct Gather {
    Cloner cloner;
    Gatherer *gatherer;
    Inst *loop;
    ThreadRow row;
    VEC(Inst *) calls;
    Liveness needed;
    Values outside; /* what they need from outside the loop, and threads of a row differ in */
    Table sums;     /* call → the VARIABLE that sums its gradients */
    Marks done;     /* before the loop over the row */
} Gather;

/* What it costs to run `inst` for another thread. That is infinite unless it gives the same there as here. */
static double cost_for_mate(Gatherer *gatherer, const Inst *inst)
{
    const Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    if (inst->op == OP_LOOP ||
        (!inst->regions[0] && !(callee && callee->body) && own_variation(&gatherer->uniformity, inst) == VARIES))
        return INFINITY;
    if (!callee || !callee->body)
        return inst->op > OP_SELECT && inst->op != OP_GLOBAL && inst->op != OP_ELEMENT;
    double cost = 0;
    FOR_NESTED (inner, callee->body)
        if (inner->op != OP_NOTE && (cost += cost_for_mate(gatherer, inner)) > FREE_INSTRUCTIONS * MOST_SHOWN_NUMBERS)
            return INFINITY;
    return fmax(cost, 1);
}

static bool is_snapshot(const Group *group, const Value *value)
{
    FOR_EACH (i, group->arrays)
        if (group->arrays.items[i]->snapshot == value->type)
            return true;
    return false;
}

static bool is_own_call(const Gather *gather, const Inst *inst)
{
    FOR_EACH (i, gather->calls)
        if (gather->calls.items[i] == inst)
            return true;
    return false;
}

static bool is_cheap_to_repeat(Gather *gather)
{
    const Region *body = gather->loop->regions[0];
    double allowed = FREE_INSTRUCTIONS;
    FOR_EACH (i, gather->calls) {
        mark_inst(&gather->needed, gather->calls.items[i]);
        allowed += INSTRUCTIONS_PER_SUM * (double)type_scalar_count(LAST(gather->calls.items[i]->operands)->type);
    }
    for (size_t i = 1; i < body->params.count; i++)
        if (is_live(&gather->needed, body->params.items[i]))
            return false;
    FOR_NESTED (inst, body)
        if (allowed >= 0 && is_live(&gather->needed, inst) && !is_own_call(gather, inst))
            allowed -= cost_for_mate(gather->gatherer, inst);
    return allowed >= 0;
}

/* The most that a device may need for it, where a vector of three lies as one of four. */
static size_t padded_bytes(const Type *type)
{
    size_t bytes = 0;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        bytes += padded_bytes(type->fields[i].type);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX)
        return type->count * padded_bytes(type->element);
    return type->kind == TYPE_STRUCT
               ? bytes
               : (type->count == 3 ? 4 : type->count) * (size_t)fmax(scalar_bytes(type->scalar), sizeof(float));
}

/* Whether a thread can have all that it needs of the others. If so, this sets the group memory for that aside. */
static bool can_know_mates(Gather *gather)
{
    Gatherer *gatherer = gather->gatherer;
    Values used = free_values(gatherer->arena, gather->loop);
    size_t numbers = 0, bytes = 0;
    FOR_EACH (i, used) {
        Value *value = used.items[i];
        if (!is_live(&gather->needed, value) || is_snapshot(gatherer->group, value) ||
            !differs_in_row(&gatherer->uniformity, gather->row, value))
            continue;
        PUSH(gatherer->arena, gather->outside, value);
        if (follows_from_coordinates(&gatherer->uniformity, gather->row, value))
            continue;
        const Type *type = value->type;
        if (is_place(value) || (type->kind != TYPE_SCALAR && type->kind != TYPE_VECTOR) ||
            (!type_is_bool(type) && scalar_bytes(type->scalar) != scalar_bytes(SCALAR_FLOAT)))
            return false;
        numbers += type->count;
        bytes += table_get(&gatherer->shown, value->serial)
                     ? 0
                     : (size_t)gatherer->group->kernel->threads->usual * padded_bytes(type);
    }
    if (numbers > MOST_SHOWN_NUMBERS || bytes > gatherer->bytes_left)
        return false;
    gatherer->bytes_left -= bytes;
    return true;
}

/* Has each thread store it once, outside the loops that it does not change in. */
static Global *show_to_mates(Gatherer *gatherer, Value *value, const Inst *loop)
{
    Kernels *kernels = gatherer->kernels;
    const Kernel *kernel = gatherer->group->kernel;
    Global *array = table_get(&gatherer->shown, value->serial);
    if (array)
        return array;
    const char *stem = format_string(gatherer->arena, "%s_by_thread", value->name ? value->name : "value");
    array = declare_group_array(kernels, kernel, stem, value->type, kernel->threads);
    table_put(&gatherer->shown, value->serial, array);
    Builder builder = builder_at(kernels->module, value_region(value), (Inst *)holder_in(value_region(value), loop));
    builder.span = loop->span;
    build_barrier(&builder);
    build_store(&builder, build_place(&builder, (Access){array, VALUES(build_thread_number(&builder, kernel))}), value);
    build_barrier(&builder);
    return array;
}

static void clone_for_mate(Cloner *cloner, Inst *inst)
{
    Gather *gather = (Gather *)cloner;
    Builder *builder = cloner->builder;
    Value *sum = table_get(&gather->sums, inst->serial);
    if (is_marked(&gather->done, inst->serial))
        return;
    if (sum)
        build_store(builder, sum,
                    build2(builder, OP_ADD, build_load(builder, sum), cloned(cloner, LAST(inst->operands))));
    else if (is_live(&gather->needed, inst))
        clone_inst(cloner, inst);
    else
        FOR_EACH (i, inst->results)
            if (!is_place(inst->results.items[i]))
                bind_unnamed(cloner, inst->results.items[i], zero(builder->module, inst->results.items[i]->type));
}

static Value *enter_count(Builder *builder, double count, const char *name)
{
    const Type *type = type_scalar(builder->module->types, SCALAR_UINT);
    Region *body =
        build_loop(builder, zero(builder->module, type), (Counter){OP_LESS, 1}, constant(builder->module, type, count))
            ->regions[0];
    builder_enter(builder, body);
    return name_value(body->params.items[0], intern(builder->module->context, name), true);
}

/* Does once what is the same for the whole row. That has the load of the cell itself, which no compiler may move. */
static void clone_common_work(Gather *gather, Value *counter)
{
    const Region *body = gather->loop->regions[0];
    Marks differing = marks_in(gather->gatherer->arena);
    mark_all(&differing, gather->outside);
    FOR_EACH (i, body->params)
        bind_unnamed(&gather->cloner, body->params.items[i], i ? carried_first(body->params.items[i]) : counter);
    FOR_INSTS (inst, body)
        if (inst->regions[0] || is_own_call(gather, inst) || any_marked(&differing, inst->operands)) {
            mark_all(&differing, inst->results);
        } else {
            clone_for_mate(&gather->cloner, inst);
            set_mark(&gather->done, inst->serial);
        }
    gather->cloner.builder->statement = NULL;
}

/* Gives the loop over the row. */
static Inst *sum_over_row(Gather *gather, Value *own, Value *counter)
{
    Gatherer *gatherer = gather->gatherer;
    Cloner *cloner = &gather->cloner;
    Builder *builder = cloner->builder;
    Context *context = builder->module->context;
    FOR_EACH (i, gather->calls) {
        const Inst *call = gather->calls.items[i];
        const char *name =
            format_string(gatherer->arena, "d_%s_sum", accessor_behind(gatherer->kernels, call)->global->stem);
        table_put(&gather->sums, call->serial, build_zeroed_variable(builder, LAST(call->operands)->type, name));
    }
    clone_common_work(gather, counter);
    RowMate mate = {cloner, &gatherer->uniformity, gather->row, own, enter_count(builder, gather->row.count, "other")};
    FOR_EACH (i, gather->outside) {
        Value *value = gather->outside.items[i];
        Global *array = table_get(&gatherer->shown, value->serial);
        if (follows_from_coordinates(mate.uniformity, mate.row, value)) {
            bind_for_mate(&mate, value);
            continue;
        }
        Value *shown = build_load(builder, build_place(builder, (Access){array, VALUES(build_mate_number(&mate))}));
        bind_unnamed(cloner, value,
                     name_value(shown, intern_format(context, "other_%s", value->name ? value->name : "value"), true));
    }
    clone_region(cloner, gather->loop->regions[0], NO_VALUES);
    builder_leave(builder);
    builder->statement = NULL;
    return mate.other->region->owner;
}

/* One call's sum, and where it is to be added. */
typedef struct RowSum {
    const Accessor *accessor;
    Region *region;
    Values operands;
    IndexedUse use;
} RowSum;

static RowSum place_sum(const Gather *gather, const Inst *call, Value *counter, const Inst *row_loop)
{
    Kernels *kernels = gather->gatherer->kernels;
    Builder *builder = gather->cloner.builder;
    const Region *body = gather->loop->regions[0];
    Value *sum = build_load(builder, table_get(&gather->sums, call->serial));
    /* A condition around the call may be all that keeps its index in range. */
    Value *has_sum = call->parent == body ? constant_bool(builder->module, true)
                                          : build2(builder, OP_NOT_EQUAL, sum, zero(builder->module, sum->type));
    Region *region =
        build_inst(builder, OP_IF, VALUES(has_sum->type->count > 1 ? build1(builder, OP_ANY, has_sum) : has_sum))
            ->regions[0];
    builder_enter(builder, region);
    Cloner copier = cloner_for(builder), unchanged = cloner_for(builder);
    bind_unnamed(&copier, body->params.items[0], counter);
    Values indices = values_copy(gather->gatherer->arena, indices_of(kernels, call));
    FOR_EACH (i, indices)
        indices.items[i] = copy_out(&copier, &unchanged, indices.items[i], body);
    builder_leave(builder);
    builder->statement = NULL;
    return (RowSum){
        accessor_behind(kernels, call), region, operands_like(kernels, call, indices, sum), {row_loop, indices, 0}};
}

/* Gives whether some sum is added with no atomic, since no two threads come to one cell of its array. */
static bool add_sums(const Gather *gather, Value *counter, const Inst *row_loop)
{
    const Gatherer *gatherer = gather->gatherer;
    VEC(RowSum) sums = {0};
    FOR_EACH (i, gather->calls) {
        RowSum sum = place_sum(gather, gather->calls.items[i], counter, row_loop);
        PUSH(gatherer->arena, sums, sum);
    }
    bool has_plain_sum = false;
    FOR_EACH (i, sums) {
        const RowSum *sum = &sums.items[i];
        IndexedUses uses = {0};
        FOR_EACH (k, sums)
            if (sums.items[k].accessor->global == sum->accessor->global)
                PUSH(gatherer->arena, uses, sums.items[k].use);
        bool is_alone = is_shared(sum->accessor->global) &&
                        !(axes_in_group(gatherer->group->kernel) & ~axes_told_apart(&gatherer->uniformity, uses));
        Builder builder = builder_at(gatherer->kernels->module, sum->region, NULL);
        builder.span = gather->loop->span;
        add_with_sharing(gatherer->kernels, &builder, sum->accessor, sum->operands,
                         is_alone ? SHARING_NONE : SHARING_SOME);
        has_plain_sum |= is_alone;
    }
    return has_plain_sum;
}

static void build_gather(Gather *gather)
{
    Gatherer *gatherer = gather->gatherer;
    Module *module = gatherer->kernels->module;
    Inst *loop = gather->loop;
    FOR_EACH (i, gather->outside)
        if (!follows_from_coordinates(&gatherer->uniformity, gather->row, gather->outside.items[i]))
            show_to_mates(gatherer, gather->outside.items[i], loop);
    Builder builder = builder_at(module, loop->parent, loop);
    builder.span = loop->span;
    builder.scratch = gatherer->arena;
    gather->cloner = cloner_for(&builder);
    gather->cloner.visit = clone_for_mate;
    Value *start = loop->operands.items[LOOP_START], *end = loop->operands.items[LOOP_END];
    Name name = loop->regions[0]->params.items[0]->name;
    Value *own = build_place_in_row(&builder, gatherer->group->kernel, gather->row, loop);
    Inst *note = build_inst(&builder, OP_NOTE, NO_VALUES);
    note->note =
        format_string(module->arena, "Each thread takes one %s, and sums what a row of %u threads gives to its cell.",
                      name ? name : "trip", gather->row.count);
    double trips = most_trips(loop);
    Value *turn = enter_count(&builder, ceil(trips / gather->row.count), "turn");
    Value *trip =
        build2(&builder, OP_ADD, build2(&builder, OP_MUL, turn, constant(module, turn->type, gather->row.count)), own);
    trip = build2(&builder, OP_MUL, build_convert(&builder, start->type, trip),
                  constant(module, start->type, abs(loop->counter.step)));
    Value *counter = name_value(build2(&builder, loop->counter.step > 0 ? OP_ADD : OP_SUB, start, trip), name, false);
    bool fills_rows = constant_of(start) && constant_of(end) && !fmod(trips, gather->row.count);
    Value *is_taken = fills_rows ? constant_bool(module, true) : build2(&builder, loop->counter.test, counter, end);
    builder_enter(&builder, build_inst(&builder, OP_IF, VALUES(is_taken))->regions[0]);
    const Inst *row_loop = sum_over_row(gather, own, counter);
    bool has_plain_sum = add_sums(gather, counter, row_loop);
    builder_leave(&builder);
    builder_leave(&builder);
    if (has_plain_sum) {
        build_barrier(&builder);
        builder = builder_at(module, loop->parent, note);
        build_barrier(&builder);
    }
    FOR_EACH (i, gather->calls)
        inst_unlink(gather->calls.items[i]);
}

static bool is_run_by_all_alike(const Gatherer *gatherer, const Inst *loop)
{
    const Value *start = loop->operands.items[LOOP_START];
    Range range = range_of(start);
    return loop->counter.test != OP_LOOP && is_number(loop->regions[0]->yields.items[0], 1) &&
           most_trips(loop) * abs(loop->counter.step) * MOST_THREADS < LARGEST_START &&
           fmax(-range.low, range.high) < LARGEST_START &&
           (loop->counter.step > 0 || start->type->scalar == SCALAR_INT) &&
           scalar_bytes(start->type->scalar) == sizeof(uint32_t) &&
           variation_of_control(&gatherer->uniformity, loop) != VARIES &&
           is_reached_together(&gatherer->uniformity, loop);
}

/* The row that would gather for that call; its count is 0 where none can. */
static ThreadRow row_for(Gatherer *gatherer, const Inst *loop, const Inst *call)
{
    Kernels *kernels = gatherer->kernels;
    if (loop_around(call->parent) != loop ||
        !(adds_gradient(kernels, call, SHARING_SOME) || adds_gradient(kernels, call, SHARING_PERHAPS_ALL)) ||
        accessor_behind(kernels, call)->global->memory->rank)
        return (ThreadRow){0};
    Values indices = indices_of(kernels, call);
    FOR_EACH (i, indices)
        if (type_is_float(indices.items[i]->type) || !type_is_numeric(indices.items[i]->type) ||
            !can_copy_out(indices.items[i], loop->regions[0], loop->regions[0]->params.items[0]))
            return (ThreadRow){0};
    ThreadRow row = longest_row(&gatherer->uniformity, indices, most_trips(loop));
    return row.count >= SHORTEST_ROW && !must_follow(kernels, loop, call) ? row : (ThreadRow){0};
}

static bool is_same_row(ThreadRow a, ThreadRow b)
{
    return a.axis == b.axis && a.stride == b.stride && a.count == b.count;
}

static bool gather_in_loop(Gatherer *gatherer, Inst *loop)
{
    Arena *arena = gatherer->arena;
    VEC(Gather) gathers = {0};
    FOR_NESTED (inst, loop->regions[0]) {
        ThreadRow row = row_for(gatherer, loop, inst);
        size_t at = 0;
        while (at < gathers.count && !is_same_row(gathers.items[at].row, row))
            at++;
        if (row.count && at == gathers.count)
            PUSH(arena, gathers,
                 (Gather){.gatherer = gatherer,
                          loop,
                          row,
                          .needed = liveness_in(arena, loop->regions[0]),
                          .sums = table_in(arena),
                          marks_in(arena)});
        if (row.count)
            PUSH(arena, gathers.items[at].calls, inst);
    }
    bool has_changed = false;
    FOR_EACH (i, gathers)
        if (is_cheap_to_repeat(&gathers.items[i]) && can_know_mates(&gathers.items[i])) {
            build_gather(&gathers.items[i]);
            has_changed = true;
        }
    return has_changed;
}

/* How much more group memory the kernel may take, and still run on each device that it would have run on. */
static size_t spare_bytes(Gatherer *gatherer)
{
    Effects effects = effects_of(gatherer->arena, gatherer->group->kernel->replacement, EDGES_AS_WRITTEN);
    size_t least = 0, most = 0;
    /* The source's own arrays are still behind markers, so only their twins are among these. */
    FOR_EACH (i, effects.named)
        if (is_shared(effects.named.items[i]) && !group_array(gatherer->group, effects.named.items[i])) {
            least += type_bytes(effects.named.items[i]->type);
            most += padded_bytes(effects.named.items[i]->type);
        }
    FOR_EACH (i, gatherer->group->arrays) {
        least += type_bytes(gatherer->group->arrays.items[i]->global->type);
        most += padded_bytes(gatherer->group->arrays.items[i]->global->type);
    }
    size_t limit = least > SURE_GROUP_BYTES ? USUAL_GROUP_BYTES : SURE_GROUP_BYTES;
    return most < limit ? limit - most : 0;
}

void gather_gradients(Kernels *kernels, const Group *group)
{
    const Kernel *kernel = group->kernel;
    if (!group->arrays.count || coordinate_count(kernel, ROLE_GROUP_INDEX, 0) > MOST_THREADS)
        return;
    Arena *arena = arena_create_under(kernels->arena);
    Gatherer gatherer = {kernels, group, arena, study_uniformity(arena, kernel, kernel->replacement),
                         .shown = table_in(arena)};
    gatherer.bytes_left = spare_bytes(&gatherer);
    VEC(Inst *) loops = {0};
    FOR_NESTED (inst, kernel->replacement->body)
        if (inst->op == OP_LOOP && is_run_by_all_alike(&gatherer, inst))
            PUSH(arena, loops, inst);
    bool has_changed = false;
    FOR_EACH (i, loops)
        has_changed |= gather_in_loop(&gatherer, loops.items[i]);
    arena_destroy(arena);
    if (has_changed)
        promote_variables(kernels->module, kernel->replacement);
}
