#include "diff/loops/costs.h"

#include <math.h>

#include "analysis/live.h"
#include "analysis/range.h"

/* In multiplications. */
enum { SLOW_OPERATION = 4, READ = 8, UNKNOWN_CALL = 1000 };

enum { USUAL_TRIPS = 8, MOST_MEASURED = 4000, DEEPEST_MEASURED = 32 };

/* Copies a trip as a shader compiler would see it, with no statements to keep equal values apart. */
typedef struct Flattener {
    Cloner cloner;
    size_t copied;
    int depth;
} Flattener;

static bool has_fixed_trips(const Inst *loop)
{
    return constant_of(loop->operands.items[LOOP_START]) && constant_of(loop->operands.items[LOOP_END]) &&
           is_number(loop->regions[0]->yields.items[0], 1) && most_trips(loop) <= MOST_UNROLLED_TRIPS &&
           !(loop->hints && loop->hints->unrolling == UNROLL_NEVER);
}

static void unroll(Cloner *cloner, const Inst *loop)
{
    const Value *start = constant_of(loop->operands.items[LOOP_START]);
    Values carried = cloned_all(cloner, values_from(loop->operands, LOOP_CARRIED - 1));
    for (int trip = 0; trip < (int)most_trips(loop); trip++) {
        double counter = constant_real(start) + (double)trip * loop->counter.step;
        carried.items[0] = constant(cloner->builder->module, start->type, counter);
        carried = clone_region(cloner, loop->regions[0], carried);
    }
    bind_values(cloner, loop->results, values_from(carried, 1));
}

static void flatten(Cloner *cloner, Inst *inst)
{
    Flattener *flattener = (Flattener *)cloner;
    bool has_room = ++flattener->copied < MOST_MEASURED && flattener->depth < DEEPEST_MEASURED;
    Inst bare = *inst;
    bare.statement = cloner->builder->statement = NULL;
    flattener->depth++;
    if (has_room && inst->op == OP_CALL && inst->callee->body && !inst->callee->access.is_accessor)
        bind_values(cloner, inst->results,
                    clone_region(cloner, inst->callee->body, cloned_all(cloner, inst->operands)));
    else if (has_room && inst->op == OP_LOOP && has_fixed_trips(inst))
        unroll(cloner, inst);
    else
        clone_inst(cloner, &bare);
    flattener->depth--;
}

static double scalars_of(const Value *value)
{
    return is_place(value) || type_contains(value->type, TYPE_RESOURCE) ? 0 : (double)type_scalar_count(value->type);
}

/* What the trip uses from outside becomes a parameter, after its own. */
static Region *flat_copy(const Reversal *reversal, Arena *arena)
{
    Region *flat = region_create(reversal->module, arena);
    Builder builder = builder_at(reversal->module, flat, NULL);
    Flattener flattener = {.cloner = cloner_for(&builder)};
    flattener.cloner.visit = flatten;
    Values inputs = values_copy(arena, reversal->trip->params);
    Values outer = free_values(arena, &(Inst){.regions = {reversal->trip}});
    FOR_EACH (i, outer)
        if (scalars_of(outer.items[i]) > 0)
            PUSH(arena, inputs, outer.items[i]);
    FOR_EACH (i, inputs)
        bind_unnamed(&flattener.cloner, inputs.items[i], add_param(reversal->module, flat, inputs.items[i]->type));
    flat->yields = clone_region(&flattener.cloner, reversal->trip, NO_VALUES);
    return flat;
}

static bool only_moves(Op op)
{
    return op <= OP_SET_LANES || op == OP_COPY || op == OP_DETACH || op == OP_TRANSPOSE || op == OP_NEG;
}

static double indexed_scalars(const Inst *inst)
{
    if ((inst->op != OP_EXTRACT && inst->op != OP_INSERT) || !type_contains(inst->operands.items[0]->type, TYPE_ARRAY))
        return 0;
    for (size_t i = inst->op == OP_INSERT ? 2 : 1; i < inst->operands.count; i++)
        if (!constant_of(inst->operands.items[i]))
            return scalars_of(inst->op == OP_INSERT ? inst->operands.items[1] : inst->results.items[0]);
    return 0;
}

static double operations_of(const Inst *inst)
{
    if (inst->op == OP_CALL)
        return inst->callee->body || inst_effects(inst) ? UNKNOWN_CALL : READ;
    if (only_moves(inst->op) || !inst->results.count || !inst->operands.count || inst->regions[0])
        return indexed_scalars(inst);
    double lanes = scalars_of(inst->results.items[0]), given = scalars_of(inst->operands.items[0]);
    switch (inst->op) {
    case OP_LOAD: return READ;
    case OP_DIV: return lanes + (SLOW_OPERATION - 1) * (defined_by(inst->operands.items[1], OP_SPLAT) ? 1 : lanes);
    case OP_LENGTH:
    case OP_DISTANCE: return given + SLOW_OPERATION;
    case OP_NORMALIZE: return 2 * given + SLOW_OPERATION;
    case OP_CROSS:
    case OP_DETERMINANT: return 2 * given;
    case OP_MATMUL: return sqrt(lanes * given * scalars_of(inst->operands.items[1]));
    default: break;
    }
    bool is_slow = inst->op >= OP_RCP && inst->op <= OP_ATANH;
    return fmax(lanes, given) * (is_slow ? SLOW_OPERATION : 1);
}

typedef struct TripTally {
    TripCost cost;
    Liveness forward, backward;
    Marks counted;
    const Region *flat;
    size_t state_count;
} TripTally;

static bool is_forward(const TripTally *tally, const Value *value)
{
    if (value->kind == VALUE_PARAM)
        return value->region == tally->flat && value->index && value->index <= tally->state_count;
    return value->kind == VALUE_RESULT && is_live(&tally->forward, value);
}

/* A value that was only put together from others shares their registers. */
static void keep(TripTally *tally, const Value *value)
{
    if (!is_forward(tally, value) || !set_mark(&tally->counted, value->serial))
        return;
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    bool is_cell = inst && inst->op == OP_EXTRACT && inst->operands.items[0]->type->kind != TYPE_MATRIX;
    if (!inst || !only_moves(inst->op) || is_cell)
        tally->cost.kept += scalars_of(value);
    else
        FOR_EACH (i, inst->operands)
            keep(tally, inst->operands.items[i]);
}

static void add_up(TripTally *tally, const Region *region, double times)
{
    TripCost *cost = &tally->cost;
    FOR_INSTS (inst, region) {
        bool runs_forward = is_live(&tally->forward, inst);
        if (!runs_forward && !is_live(&tally->backward, inst))
            continue;
        cost->both += times * operations_of(inst);
        cost->forward += runs_forward ? times * operations_of(inst) : 0;
        cost->indexed += times * indexed_scalars(inst);
        cost->has_loops |= inst->op == OP_LOOP;
        cost->has_effects |=
            inst->op == OP_CALL && (inst->callee->access.is_accessor || inst->callee->uses_wave || inst_effects(inst));
        if (!runs_forward && inst->op == OP_EXTRACT && is_forward(tally, inst->operands.items[0]) &&
            inst->operands.items[0]->type->kind != TYPE_MATRIX)
            cost->kept += scalars_of(inst->results.items[0]);
        else if (!runs_forward)
            FOR_EACH (i, inst->operands)
                keep(tally, inst->operands.items[i]);
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            add_up(tally, inst->regions[side], times * (inst->op == OP_LOOP ? fmin(most_trips(inst), USUAL_TRIPS) : 1));
    }
}

TripCost measure_trip(const Reversal *reversal)
{
    Arena *arena = arena_create_under(reversal->scratch);
    const Region *flat = flat_copy(reversal, arena);
    TripTally tally = {{0},  liveness_in(arena, flat), liveness_in(arena, flat), marks_in(arena),
                       flat, reversal->state.count};
    mark_live(&tally.forward, (Values){flat->yields.items, 1 + reversal->state.count, 0});
    mark_live(&tally.backward, gradients_after(reversal, flat->yields));
    mark_effects(&tally.backward, EFFECT_WRITES);
    /* What it passes on is the next trip's state, and is counted there. */
    for (size_t i = 0; i < reversal->state.count; i++)
        if (reversal->needed[i] && flat->yields.items[i + 1]->kind == VALUE_RESULT)
            set_mark(&tally.counted, flat->yields.items[i + 1]->serial);
    add_up(&tally, flat, 1);
    for (size_t i = 1 + reversal->state.count; i < flat->params.count; i++)
        tally.cost.held += is_live(&tally.backward, flat->params.items[i]) ? scalars_of(flat->params.items[i]) : 0;
    arena_destroy(arena);
    return tally.cost;
}
