/* Works out a gradient for another thread. */
#include <math.h>

#include "ir/formula.h"
#include "kernel/gather/gather.h"
#include "kernel/inplace/uses.h"

enum { MOST_SHOWN_NUMBERS = 16 };
/* A trip is worked out a second time, which must cost less than the atomics or the sums across the wave that it saves.
 */
enum { FREE_INSTRUCTIONS = 24, INSTRUCTIONS_PER_SUM = 12 };
/* Every device has the first for a group, and one that must have more than that has the second. */
enum { SURE_GROUP_BYTES = 16384, USUAL_GROUP_BYTES = 32768 };

Gather empty_gather(Gatherer *gatherer, Inst *loop, ThreadRow row)
{
    Arena *arena = gatherer->arena;
    return (Gather){.gatherer = gatherer,
                    loop,
                    row,
                    .needed = liveness_in(arena, loop->regions[0]),
                    .sums = table_in(arena),
                    .done = marks_in(arena)};
}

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

bool is_own_call(const Gather *gather, const Inst *inst)
{
    FOR_EACH (i, gather->calls)
        if (gather->calls.items[i] == inst)
            return true;
    return false;
}

static bool needs_carried_value(const Gather *gather, const Inst *loop)
{
    for (size_t i = 1; i < loop->regions[0]->params.count; i++)
        if (is_live(&gather->needed, loop->regions[0]->params.items[i]))
            return true;
    return false;
}

static bool is_cheap_to_repeat(Gather *gather)
{
    double allowed = FREE_INSTRUCTIONS;
    FOR_EACH (i, gather->calls) {
        mark_inst(&gather->needed, gather->calls.items[i]);
        allowed += INSTRUCTIONS_PER_SUM * (double)type_scalar_count(LAST(gather->calls.items[i]->operands)->type);
    }
    FOR_NESTED (inst, gather->loop->regions[0]) {
        if (allowed < 0 || !is_live(&gather->needed, inst) || is_own_call(gather, inst))
            continue;
        bool is_around_call = inst->op == OP_LOOP && region_within(gather->calls.items[0]->parent, inst->regions[0]);
        allowed -= is_around_call && !needs_carried_value(gather, inst) ? 0 : cost_for_mate(gather->gatherer, inst);
    }
    return allowed >= 0 && !needs_carried_value(gather, gather->loop);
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
static void show_to_mates(Gatherer *gatherer, Value *value, const Inst *loop)
{
    Kernels *kernels = gatherer->kernels;
    const Kernel *kernel = gatherer->group->kernel;
    if (table_get(&gatherer->shown, value->serial))
        return;
    const char *stem = format_string(gatherer->arena, "%s_by_thread", value->name ? value->name : "value");
    Global *array = declare_group_array(kernels, kernel, stem, value->type, kernel->threads);
    table_put(&gatherer->shown, value->serial, array);
    Builder builder = builder_at(kernels->module, value_region(value), (Inst *)holder_in(value_region(value), loop));
    builder.span = loop->span;
    build_barrier(&builder);
    build_store(&builder, build_place(&builder, (Access){array, VALUES(build_thread_number(&builder, kernel))}), value);
    build_barrier(&builder);
}

static void add_to_sum(Gather *gather, Value *sum, Value *gradient)
{
    Builder *builder = gather->cloner.builder;
    if (gather->counts)
        gradient = build3(builder, OP_SELECT, gather->counts, gradient, zero(builder->module, gradient->type));
    build_store(builder, sum, build2(builder, OP_ADD, build_load(builder, sum), gradient));
}

static void clone_for_mate(Cloner *cloner, Inst *inst)
{
    Gather *gather = (Gather *)cloner;
    Value *sum = table_get(&gather->sums, inst->serial);
    if (is_marked(&gather->done, inst->serial))
        return;
    if (sum)
        add_to_sum(gather, sum, cloned(cloner, LAST(inst->operands)));
    else if (is_live(&gather->needed, inst))
        clone_inst(cloner, inst);
    else
        FOR_EACH (i, inst->results)
            if (!is_place(inst->results.items[i]))
                bind_unnamed(cloner, inst->results.items[i],
                             zero(cloner->builder->module, inst->results.items[i]->type));
}

bool open_gather(Gather *gather, Builder *builder)
{
    Gatherer *gatherer = gather->gatherer;
    Inst *loop = gather->loop;
    if (!is_cheap_to_repeat(gather) || !can_know_mates(gather))
        return false;
    FOR_EACH (i, gather->outside)
        if (!follows_from_coordinates(&gatherer->uniformity, gather->row, gather->outside.items[i]))
            show_to_mates(gatherer, gather->outside.items[i], loop);
    *builder = builder_at(gatherer->kernels->module, loop->parent, loop);
    builder->span = loop->span;
    builder->scratch = gatherer->arena;
    gather->cloner = cloner_for(builder);
    gather->cloner.visit = clone_for_mate;
    return true;
}

void declare_sums(Gather *gather)
{
    const Gatherer *gatherer = gather->gatherer;
    FOR_EACH (i, gather->calls) {
        const Inst *call = gather->calls.items[i];
        const char *name =
            format_string(gatherer->arena, "d_%s_sum", accessor_behind(gatherer->kernels, call)->global->stem);
        table_put(&gather->sums, call->serial,
                  build_zeroed_variable(gather->cloner.builder, LAST(call->operands)->type, name));
    }
}

void become_mate(Gather *gather, const Mate *mate)
{
    Builder *builder = gather->cloner.builder;
    FOR_EACH (i, gather->outside) {
        Value *value = gather->outside.items[i];
        if (follows_from_coordinates(mate->uniformity, mate->row, value)) {
            bind_for_mate(mate, value);
            continue;
        }
        Access cell = {table_get(&gather->gatherer->shown, value->serial), VALUES(build_mate_number(mate))};
        Name name = intern_format(builder->module->context, "other_%s", value->name ? value->name : "value");
        bind_unnamed(&gather->cloner, value, name_value(build_load(builder, build_place(builder, cell)), name, true));
    }
}

size_t spare_bytes(Gatherer *gatherer)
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
