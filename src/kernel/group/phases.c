/* Turns the markers of group.c back into loads, stores and barriers. It follows which snapshot each array holds, and
 * where the backward sweep needs an earlier one, has the threads put their shares of that back. */
#include "kernel/atomics/atomics.h"
#include "kernel/group/group.h"

typedef struct Lowerer {
    Cloner cloner;
    Kernels *kernels;
    const Group *group;
    const GroupArray *array; /* that is being planned for */
    Table *restores;         /* for each array: instruction → the snapshot to put back before it */
    Table *planned;          /* that of the array in hand */
} Lowerer;

static const Marker *marker_of(const Lowerer *lowerer, const Inst *inst)
{
    return inst->op == OP_CALL ? map_get(&lowerer->kernels->markers, inst->callee) : NULL;
}

/* Likewise, if it is for the array that is being planned for. */
static const Marker *own_marker(const Lowerer *lowerer, const Inst *inst)
{
    const Marker *marker = marker_of(lowerer, inst);
    return marker && marker->global == lowerer->array->global ? marker : NULL;
}

/* Whether all the group's threads run it together, as they must if it has a barrier. */
static bool is_uniform(const Lowerer *lowerer, const Inst *construct)
{
    for (int i = 0; i < 2 && construct->regions[i]; i++)
        FOR_NESTED (inst, construct->regions[i])
            if (is_barrier(inst) || (marker_of(lowerer, inst) && marker_of(lowerer, inst)->kind == MARKER_SYNC))
                return true;
    return false;
}

/* The snapshot that `inst`, or anything in its regions, works on; or NULL. */
static Value *snapshot_used(const Lowerer *lowerer, const Inst *inst)
{
    const Marker *marker = own_marker(lowerer, inst);
    Value *used = marker && marker->kind <= MARKER_LOAD ? inst->operands.items[0] : NULL;
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        for (const Inst *inner = inst->regions[i]->first; inner && !used; inner = inner->next)
            used = snapshot_used(lowerer, inner);
    return used;
}

/* Whether the construct only reads the array, as it was at one time before it. */
static bool needs_one_snapshot(const Lowerer *lowerer, const Inst *construct)
{
    const Value *used = snapshot_used(lowerer, construct);
    for (int i = 0; i < 2 && construct->regions[i]; i++)
        FOR_NESTED (inst, construct->regions[i]) {
            const Marker *marker = own_marker(lowerer, inst);
            if (marker && (marker->kind != MARKER_LOAD || inst->operands.items[0] != used ||
                           is_defined_in(used, construct->regions[i])))
                return false;
        }
    return true;
}

static const Value *plan_region(Lowerer *lowerer, const Region *region, const Value *held);

static const Value *plan_loop(Lowerer *lowerer, const Inst *loop, const Value *held)
{
    const Region *body = loop->regions[0];
    const Value *start = held;
    for (size_t i = 1; i < body->params.count; i++)
        if (carried_first(body->params.items[i]) == held)
            start = body->params.items[i];
    const Value *end = plan_region(lowerer, body, start);
    if (start && end == (start == held ? held : carried_next(start)))
        return start == held ? held : carried_result(start);
    if (start)
        plan_region(lowerer, body, NULL);
    return NULL;
}

static const Value *plan_if(Lowerer *lowerer, const Inst *branch, const Value *held)
{
    const Value *then = plan_region(lowerer, branch->regions[0], held),
                *otherwise = plan_region(lowerer, branch->regions[1], held);
    FOR_EACH (i, branch->results)
        if (branch->regions[0]->yields.items[i] == then && branch->regions[1]->yields.items[i] == otherwise)
            return branch->results.items[i];
    return then == otherwise ? then : NULL;
}

/* `held` is the snapshot that the memory holds, or NULL where that is not known. Gives the one at the end. */
static const Value *plan_region(Lowerer *lowerer, const Region *region, const Value *held)
{
    FOR_INSTS (inst, region) {
        const Marker *marker = own_marker(lowerer, inst);
        if (marker && marker->kind == MARKER_SYNC) {
            held = inst->results.items[0];
        } else if (is_uniform(lowerer, inst) && !needs_one_snapshot(lowerer, inst)) {
            held = (inst->op == OP_LOOP ? plan_loop : plan_if)(lowerer, inst, held);
        } else if (snapshot_used(lowerer, inst)) {
            const Value *used = snapshot_used(lowerer, inst);
            table_put(lowerer->planned, inst->serial, used != held ? used : NULL);
            held = used;
        }
    }
    return held;
}

static Value *lower_marker(Lowerer *lowerer, const Marker *marker, Values x)
{
    Builder *builder = lowerer->cloner.builder;
    Access access = {marker->global, values_from(x, 1)};
    if (marker->kind == MARKER_LOAD)
        return build_load(builder, build_place(builder, access));
    /* Other threads may still be reading as the stores begin. */
    if (marker->kind != MARKER_STORE)
        build_barrier(builder);
    if (marker->kind == MARKER_SYNC)
        return build_capture(lowerer->kernels, builder, lowerer->group->kernel,
                             group_array(lowerer->group, marker->global));
    if (marker->kind == MARKER_STORE) {
        access.path.count--;
        Value *place = build_place(builder, access);
        Values seen = NO_VALUES;
        if (marker->callee && is_word_sum(marker->callee))
            build_sum_by_exchange(lowerer->kernels, builder, access, LAST(x));
        else if (marker->callee)
            seen = build_call(builder, marker->callee, VALUES(place, LAST(x)));
        else
            build_store(builder, place, LAST(x));
        if (seen.count && !type_is_float(seen.items[0]->type))
            return as_scalar(builder, SCALAR_INT, seen.items[0]);
    }
    return constant_int(builder->module, 0);
}

static void lower_inst(Cloner *cloner, Inst *inst)
{
    Lowerer *lowerer = (Lowerer *)cloner;
    if (!inst->previous && !inst->parent->owner)
        build_clear_twins(lowerer->kernels, cloner->builder, lowerer->group);
    FOR_EACH (i, lowerer->group->arrays) {
        Value *wanted = table_get(&lowerer->restores[i], inst->serial);
        /* A snapshot that is a constant stands for contents that do not matter. */
        if (wanted && value_region(wanted))
            build_restore(lowerer->kernels, cloner->builder, lowerer->group->kernel, lowerer->group->arrays.items[i],
                          cloned(cloner, wanted));
    }
    if (marker_of(lowerer, inst))
        bind_value(cloner, inst->results.items[0],
                   lower_marker(lowerer, marker_of(lowerer, inst), cloned_all(cloner, inst->operands)));
    else
        clone_inst(cloner, inst);
}

void lower_phases(Kernels *kernels, const Group *group, Function *function)
{
    Lowerer lowerer = {
        {.visit = lower_inst}, kernels, group, .restores = NEW_ARRAY(kernels->arena, Table, group->arrays.count)};
    FOR_EACH (i, group->arrays) {
        lowerer.array = group->arrays.items[i];
        lowerer.planned = &lowerer.restores[i];
        *lowerer.planned = table_in(kernels->arena);
        plan_region(&lowerer, function->body, zero(kernels->module, lowerer.array->snapshot));
    }
    rewrite_body(kernels->module, function, &lowerer.cloner);
}
