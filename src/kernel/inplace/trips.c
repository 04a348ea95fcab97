/* A loop's part in a replay. Where the indices show that only one trip can store to the cell, and that trip needs
 * nothing from the earlier ones, it is run by itself. Otherwise all trips are, so a row of n costs n * n. */
#include "analysis/live.h"
#include "kernel/inplace/replay.h"

typedef struct TripChoice {
    Replayer *replayer;
    const Inst *loop;
    bool is_around_load;
    Polynomial trip;
    Monomial stride; /* by which the index moves on each trip */
} TripChoice;

static Viewpoint view_of(const TripChoice *choice, const Polynomial *trip)
{
    return (Viewpoint){WHO_SELF, choice->loop, trip, &choice->replayer->cloner};
}

static bool is_of_others(const Algebra *algebra, const Monomial *term)
{
    for (int i = 0; unknown_in(algebra, term, i); i++)
        if (unknown_in(algebra, term, i)->is_other)
            return true;
    return false;
}

/* Solves for the trip, and passes over what inner loops add. That is only a guess, for is_only_trip to prove. */
static bool guess_from(TripChoice *choice, Lane stored, Lane loaded)
{
    Algebra *algebra = &choice->replayer->algebra;
    Lane counter = {choice->loop->regions[0]->params.items[0], 0};
    Polynomial any = unknown_polynomial(algebra, (Unknown){UNKNOWN_TRIP, counter, .is_other = true}), rest, start = {0};
    Polynomial gap =
        plus(polynomial_of(algebra, (Viewpoint){0}, loaded), -1, polynomial_of(algebra, view_of(choice, NULL), stored));
    Polynomial stride = any.has_failed ? any : quotient(gap, any.terms[0], &rest);
    if (stride.has_failed || stride.count != 1 || is_of_others(algebra, &stride.terms[0]))
        return false;
    for (size_t i = 0; i < rest.count; i++)
        if (!is_of_others(algebra, &rest.terms[i]))
            start.terms[start.count++] = rest.terms[i];
    choice->stride = stride.terms[0];
    choice->stride.factor *= -1;
    choice->trip = quotient(start, choice->stride, NULL);
    return true;
}

static bool bears_in_loop(const TripChoice *choice, size_t use)
{
    return choice->replayer->bearings[use] &&
           holder_in(choice->loop->regions[0], choice->replayer->study->uses.items[use].inst);
}

static bool guess_trip(TripChoice *choice)
{
    const CellUses *uses = &choice->replayer->study->uses;
    Values own = choice->replayer->load->path;
    FOR_EACH (i, *uses) {
        Values path = bears_in_loop(choice, i) ? uses->items[i].path : NO_VALUES;
        for (size_t step = 0; step < path.count && step < own.count; step++)
            for (uint32_t lane = 0; lane < path.items[step]->type->count; lane++)
                if (guess_from(choice, (Lane){path.items[step], lane}, (Lane){own.items[step], lane}))
                    return true;
    }
    return false;
}

/* Whether no other trip stores to the cell, and no earlier one leaves the loop. */
static bool is_only_trip(const TripChoice *choice)
{
    Replayer *replayer = choice->replayer;
    Algebra *algebra = &replayer->algebra;
    const CellUses *uses = &replayer->study->uses;
    Polynomial earlier = trip_beyond(algebra, choice->trip, false), later = trip_beyond(algebra, choice->trip, true);
    FOR_EACH (i, *uses)
        if (bears_in_loop(choice, i) &&
            (may_be_at(algebra, replayer->load, &uses->items[i], view_of(choice, &earlier)) ||
             may_be_at(algebra, replayer->load, &uses->items[i], view_of(choice, &later))))
            return false;
    PUSH(algebra->arena, algebra->facts, earlier);
    bool goes_on = choice->is_around_load || is_proven(algebra, view_of(choice, &earlier),
                                                       (Lane){choice->loop->regions[0]->yields.items[0], 0}, true);
    algebra->facts.count--;
    return goes_on;
}

/* An unknown may have been met first in a branch that has ended, so what is pure in it is computed again. */
static Value *recomputed(Cloner *copier, Value *value)
{
    if (value->kind == VALUE_RESULT && is_pure(value->inst) && !table_get(&copier->copies, value->serial)) {
        FOR_EACH (i, value->inst->operands)
            recomputed(copier, value->inst->operands.items[i]);
        clone_inst(copier, value->inst);
    }
    return cloned(copier, value);
}

static Value *build_unknown(Builder *builder, const Unknown *unknown, const Type *type)
{
    Cloner copier = cloner_for(builder);
    Value *value = build_part(builder, recomputed(&copier, (Value *)unknown->lane.value), unknown->lane.index);
    if (unknown->kind == UNKNOWN_TRIP) {
        const Inst *loop = value->region->owner;
        Value *distance =
            as_scalar(builder, SCALAR_INT, build2(builder, OP_SUB, value, loop->operands.items[LOOP_START]));
        value = build2(builder, OP_DIV, distance, constant_int(builder->module, loop->counter.step));
    }
    return build_convert(builder, type, value);
}

/* The count of a loop around the load that shortens `sum` most if it is taken from it, or added to it; or NULL. */
static Value *take_count(Replayer *replayer, Polynomial *sum, bool *is_added)
{
    Polynomial whole = *sum;
    Value *best = NULL;
    for (const Inst *loop = replayer->load->inst->parent->owner; loop; loop = loop->parent->owner)
        for (size_t i = 0; loop->op == OP_LOOP && i < 2 * loop->regions[0]->params.count; i++) {
            Value *count = loop->regions[0]->params.items[i / 2];
            if (count->type->kind != TYPE_SCALAR || (count->index && !increment_of(count)))
                continue;
            Polynomial rest =
                plus(whole, i % 2 ? 1 : -1, polynomial_of(&replayer->algebra, (Viewpoint){0}, (Lane){count, 0}));
            if (!rest.has_failed && rest.count < sum->count) {
                *sum = rest;
                *is_added = i % 2 == 0;
                best = count;
            }
        }
    return best;
}

static Value *build_polynomial(Replayer *replayer, Polynomial whole, const Type *type)
{
    Builder *builder = replayer->cloner.builder;
    Algebra *algebra = &replayer->algebra;
    Polynomial rest = whole;
    bool is_added = true;
    Value *count = take_count(replayer, &rest, &is_added), *sum = zero(builder->module, type);
    for (size_t i = 0; i < rest.count; i++) {
        const Monomial *term = &rest.terms[i];
        Value *part = constant(builder->module, type, (double)(term->factor < 0 ? -term->factor : term->factor));
        for (int k = 0; unknown_in(algebra, term, k); k++)
            part = build2(builder, OP_MUL, part, build_unknown(builder, unknown_in(algebra, term, k), type));
        sum = build2(builder, term->factor < 0 ? OP_SUB : OP_ADD, sum, part);
    }
    if (count)
        sum = build2(builder, is_added ? OP_ADD : OP_SUB, sum, build_convert(builder, type, count));
    const Value *source = lane_source((Lane){sum, 0}).value;
    if (is_defined_in(source, replayer->draft->body) && source->type->kind == TYPE_SCALAR) {
        Polynomial *kept = NEW(algebra->arena, Polynomial);
        *kept = whole;
        table_put(&algebra->known, source->serial, kept);
    }
    return sum;
}

static Value *build_is_natural(Replayer *replayer, Polynomial number)
{
    Builder *builder = replayer->cloner.builder;
    if (is_never_negative(&replayer->algebra, number) || is_contradicted(&replayer->algebra, number))
        return constant_bool(builder->module, is_never_negative(&replayer->algebra, number));
    Value *value = build_polynomial(replayer, number, type_scalar(builder->module->types, SCALAR_INT));
    return build2(builder, OP_GREATER_EQUAL, value, zero(builder->module, value->type));
}

/* Of a counter or a carried value, on the chosen trip; NULL where only the earlier trips could tell. */
static Value *build_count(const TripChoice *choice, Value *param)
{
    Algebra *algebra = &choice->replayer->algebra;
    if (param->type->kind != TYPE_SCALAR || (param->index && !increment_of(param)))
        return NULL;
    Polynomial count = polynomial_of(algebra, view_of(choice, &choice->trip), (Lane){param, 0});
    for (size_t i = 0; i < count.count; i++)
        count.has_failed |= is_of_others(algebra, &count.terms[i]);
    return count.has_failed ? NULL : build_polynomial(choice->replayer, count, param->type);
}

static Value *build_has_run(const TripChoice *choice, Value *counter)
{
    Replayer *replayer = choice->replayer;
    Builder *builder = replayer->cloner.builder;
    Algebra *algebra = &replayer->algebra;
    const Inst *loop = choice->loop;
    Value *is_in_time = constant_bool(builder->module, true),
          *end = cloned(&replayer->cloner, loop->operands.items[LOOP_END]);
    if (choice->is_around_load)
        is_in_time = build_is_natural(
            replayer, plus(plus(current_trip(algebra, loop), -1, choice->trip), -1, number_polynomial(1)));
    else if (loop->counter.test != OP_LOOP &&
             !is_comparison_proven(algebra, (Viewpoint){0}, (LaneTest){loop->counter.test, {counter, 0}, {end, 0}}))
        is_in_time = build2(builder, loop->counter.test, counter, end);
    return build2(builder, OP_AND, build_is_natural(replayer, choice->trip), is_in_time);
}

/* False, with nothing built, if what the trip stores depends on the earlier ones. */
static bool replay_one_trip(const TripChoice *choice)
{
    Replayer *replayer = choice->replayer;
    Builder *builder = replayer->cloner.builder;
    const Region *body = choice->loop->regions[0];
    Values state = {0}, unknown = {0};
    FOR_EACH (i, body->params) {
        Value *count = build_count(choice, body->params.items[i]);
        if (!count && !i)
            return false;
        if (!count)
            PUSH(replayer->study->arena, unknown, build_lost(replayer, body->params.items[i]->type));
        PUSH(replayer->study->arena, state, count ? count : LAST(unknown));
    }
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_has_run(choice, state.items[0])));
    builder_enter(builder, branch->regions[0]);
    FOR_EACH (i, state)
        bind_unnamed(&replayer->cloner, body->params.items[i], state.items[i]);
    if (!is_number(branch->operands.items[0], 0))
        clone_region(&replayer->cloner, body, NO_VALUES);
    builder_leave(builder);
    Liveness liveness = liveness_in(replayer->study->arena, branch->regions[0]);
    FOR_NESTED (inst, branch->regions[0])
        if (inst->op == OP_STORE)
            mark_inst(&liveness, inst);
    FOR_EACH (i, unknown)
        if (is_live(&liveness, unknown.items[i])) {
            inst_unlink(branch);
            return false;
        }
    return true;
}

static void replay_all_trips(const TripChoice *choice)
{
    Cloner *cloner = &choice->replayer->cloner;
    Inst loop = *choice->loop;
    loop.hints = NULL;
    if (choice->is_around_load) {
        loop.operands = values_copy(builder_scratch(cloner->builder), loop.operands);
        loop.counter.test = loop.counter.step > 0 ? OP_LESS : OP_GREATER;
        loop.operands.items[LOOP_END] = loop.regions[0]->params.items[0];
        bind_unnamed(cloner, loop.operands.items[LOOP_END], NULL);
    }
    clone_inst(cloner, &loop);
}

/* Whether all that has been built in `region` surely replaces the cell, and never looks at it. */
static bool covers_cell(const Replayer *replayer, const Region *region)
{
    const Region *inner = replayer->covered_in;
    while (inner && inner != region && inner->owner && inner->owner->op == OP_IF &&
           is_number(inner->owner->operands.items[0], 1))
        inner = inner->owner->parent;
    return inner == region && !replayer->has_read_cell;
}

/* For a stride that is not known to be positive. If it is 0, each trip stores to the same cell. */
static bool replay_by_stride(const TripChoice *choice)
{
    Replayer *replayer = choice->replayer;
    Builder *builder = replayer->cloner.builder;
    Algebra *algebra = &replayer->algebra;
    Polynomial spare = {{choice->stride}, .count = 1};
    spare.terms[0].factor = 1;
    spare = plus(spare, -1, number_polynomial(1));
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_is_natural(replayer, spare)));
    builder_enter(builder, branch->regions[0]);
    bool had_read_cell = replayer->has_read_cell;
    replayer->has_read_cell = false;
    PUSH(algebra->arena, algebra->facts, spare);
    bool is_done = is_only_trip(choice) && replay_one_trip(choice);
    algebra->facts.count--;
    builder_enter(builder, branch->regions[1]);
    bool covers = is_done && covers_cell(replayer, branch->regions[0]);
    if (covers)
        build_store(builder, replayer->cell, zero(builder->module, replayer->cell->type));
    if (is_done)
        replay_all_trips(choice);
    builder_leave(builder);
    replayer->has_read_cell |= had_read_cell;
    replayer->covered_in = covers ? builder->region : NULL;
    return is_done;
}

void replay_trips(Replayer *replayer, const Inst *loop, bool is_around_load)
{
    TripChoice choice = {replayer, loop, .is_around_load = is_around_load};
    bool is_done =
        guess_trip(&choice) &&
        (is_only_trip(&choice) ? replay_one_trip(&choice) : choice.stride.unknowns[0] && replay_by_stride(&choice));
    if (!is_done)
        replay_all_trips(&choice);
}
