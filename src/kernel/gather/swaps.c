/* A row of threads all load `tile[k]` for each k in turn, as in a matrix product. They swap roles: each takes one k,
 * and goes through the threads of its row. */
#include <math.h>
#include <stdlib.h>

#include "analysis/range.h"
#include "kernel/access/access.h"
#include "kernel/gather/gather.h"
#include "kernel/inplace/uses.h"

enum { SHORTEST_ROW = 8 };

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
            gather->cloner.visit(&gather->cloner, inst);
            set_mark(&gather->done, inst->serial);
        }
    gather->cloner.builder->statement = NULL;
}

/* Gives the loop over the row. */
static Inst *sum_over_row(Gather *gather, Value *own, Value *counter)
{
    Builder *builder = gather->cloner.builder;
    ThreadRow row = gather->row;
    declare_sums(gather);
    clone_common_work(gather, counter);
    Value *other = enter_count(builder, row.count, "other"),
          *stride = constant(builder->module, other->type, row.stride);
    Mate mate = {&gather->cloner, &gather->gatherer->uniformity, .row = row};
    mate.own[row.axis] = build2(builder, OP_MUL, own, stride);
    mate.other[row.axis] = build2(builder, OP_MUL, other, stride);
    become_mate(gather, &mate);
    clone_region(&gather->cloner, gather->loop->regions[0], NO_VALUES);
    builder_leave(builder);
    builder->statement = NULL;
    return other->region->owner;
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

static bool build_swap(Gather *gather)
{
    Gatherer *gatherer = gather->gatherer;
    Module *module = gatherer->kernels->module;
    Inst *loop = gather->loop;
    Builder builder;
    if (!open_gather(gather, &builder))
        return false;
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
    return true;
}

/* The row that would gather for that call; its count is 0 where none can. */
static ThreadRow row_for(Gatherer *gatherer, const Inst *loop, const Inst *call)
{
    if (loop_around(call->parent) != loop || !may_be_gathered(gatherer, loop, call))
        return (ThreadRow){0};
    Values indices = indices_of(gatherer->kernels, call);
    FOR_EACH (i, indices)
        if (!can_copy_out(indices.items[i], loop->regions[0], loop->regions[0]->params.items[0]))
            return (ThreadRow){0};
    ThreadRow row = longest_row(&gatherer->uniformity, indices, most_trips(loop));
    return row.count >= SHORTEST_ROW ? row : (ThreadRow){0};
}

static bool is_same_row(ThreadRow a, ThreadRow b)
{
    return a.axis == b.axis && a.stride == b.stride && a.count == b.count;
}

bool swap_roles(Gatherer *gatherer, Inst *loop)
{
    Arena *arena = gatherer->arena;
    VEC(Gather) gathers = {0};
    FOR_NESTED (inst, loop->regions[0]) {
        ThreadRow row = row_for(gatherer, loop, inst);
        size_t at = 0;
        while (at < gathers.count && !is_same_row(gathers.items[at].row, row))
            at++;
        if (row.count && at == gathers.count)
            PUSH(arena, gathers, empty_gather(gatherer, loop, row));
        if (row.count)
            PUSH(arena, gathers.items[at].calls, inst);
    }
    bool has_changed = false;
    FOR_EACH (i, gathers)
        has_changed |= build_swap(&gathers.items[i]);
    return has_changed;
}
