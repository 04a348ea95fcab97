/* The rung for a search, such as for the nearest hit or the largest number. Each trip either leaves the carried floats
 * alone, or replaces them by values that owe nothing to the old ones. So the forward loop notes which trip won, and
 * only that one is swept backward. A running minimum or maximum is a search in which several trips may tie.
 *
 * The way to a win is a list of turns, from the outermost: `if (hits) { if (t < nearest) … }` has two. */
#include "analysis/live.h"
#include "analysis/range.h"
#include "diff/loops/costs.h"

enum { FEWEST_TRIPS = 4, MOST_TURNS = 8 };

/* An IF or a SELECT, and the side of it on which a trip may win. */
typedef struct Turn {
    const Inst *inst;
    int side;
} Turn;

struct Search {
    Turn turns[MOST_TURNS];
    size_t count;
    /* These are NULL unless it is for a minimum or a maximum: the MIN or MAX, and its two operands. */
    const Inst *extreme;
    Value *best, *candidate;
};

static Value *original(Value *value)
{
    while (defined_by(value, OP_COPY))
        value = value->inst->operands.items[0];
    return value;
}

static Value *condition_of(const Inst *inst)
{
    bool chooses = inst->op == OP_IF || (inst->op == OP_SELECT && inst->operands.items[0]->type->kind == TYPE_SCALAR);
    return chooses ? inst->operands.items[0] : NULL;
}

/* What `value` is where the turn's condition leads to that side. */
static Value *on_side(Value *value, const Inst *turn, int side)
{
    value = original(value);
    if (value->kind != VALUE_RESULT || condition_of(value->inst) != condition_of(turn))
        return value;
    const Inst *inst = value->inst;
    return original(inst->op == OP_IF ? inst->regions[side]->yields.items[value->index]
                                      : inst->operands.items[1 + side]);
}

/* Replaces `nexts` by what they are on the turn's side, if all of `carried` stay as they are on the other. */
static bool take_turn(Turn turn, Values carried, Values nexts)
{
    FOR_EACH (i, nexts)
        if (on_side(nexts.items[i], turn.inst, !turn.side) != carried.items[i])
            return false;
    FOR_EACH (i, nexts)
        nexts.items[i] = on_side(nexts.items[i], turn.inst, turn.side);
    return true;
}

/* Gives what the `carried` tangents become at the end of the turns. */
static Values find_turns(const Reversal *reversal, Search *search, Values carried)
{
    Values nexts = {0};
    FOR_EACH (i, carried)
        PUSH(reversal->scratch, nexts, original(carried_next(carried.items[i])));
    while (search->count < MOST_TURNS && is_defined_in(nexts.items[0], reversal->loop->regions[0]) &&
           nexts.items[0]->kind == VALUE_RESULT && condition_of(nexts.items[0]->inst)) {
        Turn then = {nexts.items[0]->inst, 0}, otherwise = {then.inst, 1};
        if (take_turn(then, carried, nexts))
            search->turns[search->count++] = then;
        else if (take_turn(otherwise, carried, nexts))
            search->turns[search->count++] = otherwise;
        else
            break;
    }
    return nexts;
}

static bool depends_on(const Reversal *reversal, Values values, Values carried)
{
    Liveness liveness = liveness_in(reversal->scratch, reversal->loop->regions[0]);
    mark_live(&liveness, values);
    return any_marked(&liveness.marks, carried);
}

/* The call that gives `x` its share of the tangent of an `op` of `x` and `other`, if `sum` adds that; else NULL. */
static const Inst *share_in(const Inst *sum, Op op, const Value *x, const Value *other)
{
    FOR_EACH (i, sum->operands) {
        const Inst *call = defined_by(sum->operands.items[i], OP_CALL);
        const Helper *helper = call ? helper_of(call) : NULL;
        if (helper && helper->selects && helper->variant == (int)op && call->operands.items[0] == x &&
            call->operands.items[1] == other)
            return call;
    }
    return NULL;
}

/* Whether `best` is a running minimum or maximum with the tangent `next`. The tying trips run with no other state, so
 * the turns and the candidate may need none. */
static bool find_extreme(const Reversal *reversal, Search *search, Value *best, const Value *next)
{
    Values inputs = {0}, value = VALUES(original(carried_next(best)));
    for (size_t i = 0; i < search->count; i++) {
        if (!take_turn(search->turns[i], VALUES(best), value))
            return false;
        PUSH(reversal->scratch, inputs, condition_of(search->turns[i].inst));
    }
    const Inst *sum = defined_by(next, OP_ADD), *extreme = defined_by(value.items[0], OP_MIN);
    extreme = extreme ? extreme : defined_by(value.items[0], OP_MAX);
    if (!sum || !extreme || best->type->kind != TYPE_SCALAR || !values_include(extreme->operands, best))
        return false;
    Value *candidate = extreme->operands.items[extreme->operands.items[0] == best];
    const Inst *kept = share_in(sum, extreme->op, best, candidate), *won = share_in(sum, extreme->op, candidate, best);
    if (!kept || !won || LAST(kept->operands) != reversal->tangents.items[0])
        return false;
    PUSH(reversal->scratch, inputs, candidate);
    PUSH(reversal->scratch, inputs, LAST(won->operands));
    if (depends_on(reversal, inputs, values_from(reversal->loop->regions[0]->params, 1)))
        return false;
    search->extreme = extreme;
    search->best = best;
    search->candidate = candidate;
    return true;
}

/* A losing trip is skipped, so its rules may do no more than add its gradient of 0, and no thread may wait for it. */
static bool must_run_on_each_trip(const Inst *inst, const void *data)
{
    const Differ *differ = data;
    const Linear *callee = inst->op == OP_CALL ? map_get(&differ->linears, inst->callee) : NULL;
    const Function *rule = callee ? rule_for(callee->source, MODE_BACKWARD) : NULL;
    return rule ? !rule->access.only_adds : may_need_other_threads(inst, NULL);
}

/* A loop that is unrolled keeps its arrays in registers, which the winner's index would drive them out of. */
static bool is_worth_a_search(const Reversal *reversal)
{
    double trips = most_trips(reversal->loop);
    FOR_EACH (i, reversal->tangents)
        if (trips <= MOST_UNROLLED_TRIPS && type_contains(reversal->tangents.items[i]->type, TYPE_ARRAY))
            return false;
    return reversal->carried && trips >= FEWEST_TRIPS && !prefers_storage(reversal);
}

Search *find_search(const Reversal *reversal)
{
    if (!is_worth_a_search(reversal))
        return NULL;
    Search *search = NEW(reversal->scratch, Search);
    Values carried = {reversal->tangents.items, reversal->carried, 0};
    Values nexts = find_turns(reversal, search, carried);
    bool is_search = search->count && !depends_on(reversal, nexts, carried);
    for (size_t i = 0; i < reversal->state.count && reversal->carried == 1 && !is_search; i++)
        is_search = find_extreme(reversal, search, reversal->state.items[i], nexts.items[0]);
    if (!is_search)
        return NULL;
    CallSearch effects =
        call_search(reversal->scratch, (Route){0}, must_run_on_each_trip, reversal->transposer->differ);
    return is_found_at(&effects, reversal->loop) || needs_lockstep(reversal) ? NULL : search;
}

/* The winner does not make its tests again: rounded otherwise, they might fail, and its gradient would be lost. */
void assume_win(const Reversal *reversal, const Search *search, bool is_assumed)
{
    for (size_t i = 0; search && !search->extreme && i < search->count; i++) {
        const Value *condition = condition_of(search->turns[i].inst);
        if (is_defined_in(condition, reversal->loop->regions[0]))
            table_put(&reversal->transposer->primal.assumed, condition->serial,
                      is_assumed ? constant_bool(reversal->module, !search->turns[i].side) : NULL);
    }
}

/* The forward loop, and what it notes: each of `noted` is carried, and takes its value in `won` where a trip wins. */
typedef struct Notes {
    const Reversal *reversal;
    const Search *search;
    ForwardLoop forward;
    Values noted, won;
} Notes;

/* The notes of a minimum or a maximum. */
enum { FIRST_WINNER, LAST_WINNER };

/* Gives its value after the loop. */
static Value *add_note(Notes *notes, Value *first, Value *won, const char *name)
{
    Module *module = notes->reversal->module;
    Value *noted = name_value(add_carried(module, notes->forward.loop, first), intern(module->context, name), true);
    PUSH(notes->reversal->scratch, notes->noted, noted);
    PUSH(notes->reversal->scratch, notes->won, won);
    return name_value(carried_result(noted), noted->name, true);
}

/* The first winner is the last trip to change the value, and the last winner the last whose candidate equals it. These
 * are tests for equality, since compilers differ on whether `!=` holds for a NaN. */
static void note_ties(const Notes *notes, Builder *builder)
{
    const Transposer *transposer = notes->reversal->transposer;
    Value *next = primal_of(transposer, notes->search->extreme->results.items[0]);
    Value *stays = build2(builder, OP_EQUAL, next, primal_of(transposer, notes->search->best));
    Value *ties = build2(builder, OP_EQUAL, next, primal_of(transposer, notes->search->candidate));
    Value **won = notes->won.items, **noted = notes->noted.items;
    won[FIRST_WINNER] = build3(builder, OP_SELECT, stays, noted[FIRST_WINNER], won[FIRST_WINNER]);
    won[LAST_WINNER] = build3(builder, OP_SELECT, ties, won[LAST_WINNER], noted[LAST_WINNER]);
    FOR_EACH (i, notes->won)
        name_value(won[i], noted[i]->name, true);
}

/* Makes `won` what the notes are at the end of `region`, through the turns from number `at`. */
static void note_wins(const Notes *notes, Region *region, size_t at)
{
    const Reversal *reversal = notes->reversal;
    Builder builder = builder_at(reversal->module, region, NULL);
    builder_follow(&builder, reversal->loop);
    if (at == notes->search->count) {
        if (notes->search->extreme)
            note_ties(notes, &builder);
        return;
    }
    Turn turn = notes->search->turns[at];
    Inst *branch = turn.inst->op == OP_IF ? table_get(&reversal->transposer->primal.branches, turn.inst->serial) : NULL;
    note_wins(notes, branch ? branch->regions[turn.side] : region, at + 1);
    FOR_EACH (i, notes->won) {
        Value *sides[2] = {notes->noted.items[i], notes->noted.items[i]};
        sides[turn.side] = notes->won.items[i];
        Value *next = branch ? add_if_result(reversal->module, branch, sides[0], sides[1])
                             : build3(&builder, OP_SELECT, primal_of(reversal->transposer, condition_of(turn.inst)),
                                      sides[0], sides[1]);
        notes->won.items[i] = name_value(next, notes->noted.items[i]->name, true);
    }
}

/* Opens the forward loop again, and gives the number of its trip in hand. */
static Value *start_notes(Reversal *reversal, Notes *notes)
{
    Value *total = exact_trips(reversal);
    notes->forward = reopen_forward(reversal);
    return number_trips(reversal, &notes->forward, &total);
}

static void finish_notes(Reversal *reversal, Notes *notes)
{
    Cloner *cloner = &reversal->transposer->primal.cloner;
    clone_region(cloner, reversal->loop->regions[0], NO_VALUES);
    note_wins(notes, notes->forward.loop->regions[0], 0);
    pass_to_next_trip(reversal, notes->noted, notes->won);
    close_forward(reversal, &notes->forward, copied_yields(reversal));
}

static void reverse_winner(Reversal *reversal, Notes *notes)
{
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    Value *trip = start_notes(reversal, notes), *winner = add_note(notes, constant_int(module, -1), trip, "winner");
    Values state = values_copy(reversal->scratch, reversal->state), gradients = gradient_values(reversal);
    FOR_EACH (i, state) {
        Value *carried = notes->forward.state.items[i];
        const char *name = format_string(reversal->scratch, "winner_%s", carried->name ? carried->name : "state");
        state.items[i] = reversal->needed[i] ? add_note(notes, carried_first(carried), carried, name) : NULL;
    }
    finish_notes(reversal, notes);
    explain(reversal, notes->forward.loop, 0, false,
            "notes the trip that wins, and only that runs backward; stores nothing");

    Inst *branch =
        build_inst(builder, OP_IF, VALUES(build2(builder, OP_GREATER_EQUAL, winner, constant_int(module, 0))));
    builder_enter(builder, branch->regions[0]);
    Value *counter = name_value(counter_at(reversal, winner), reversal->loop->regions[0]->params.items[0]->name, true);
    Values swept = gradients_after(reversal, run_trip(reversal, counter, state, gradients));
    builder_leave(builder);
    FOR_EACH (i, gradients)
        gradients.items[i] = name_value(add_if_result(module, branch, swept.items[i], gradients.items[i]),
                                        reversal->tangents.items[i]->name, true);
    set_gradients(reversal, gradients);
}

/* What a trip's candidate meets: the final value, unless it is the first winner. That one meets the worst value in
 * place of the one that it beat, so that it wins again however it is rounded. HLSL's half may be a float, so the worst
 * is a float's. */
static Value *build_rival(const Reversal *reversal, const Search *search, Value *is_first)
{
    Builder *builder = reversal->builder;
    Value *best = build_widened(builder, carried_result(primal_of(reversal->transposer, search->best)));
    double worst = float_format(best->type->scalar).largest * (search->extreme->op == OP_MIN ? 1 : -1);
    Value *rival = build3(builder, OP_SELECT, is_first, constant(reversal->module, best->type, worst), best);
    return name_value(build_convert(builder, search->best->type, rival), intern(reversal->module->context, "rival"),
                      true);
}

static void reverse_ties(Reversal *reversal, Notes *notes)
{
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    const Search *search = notes->search;
    Value *trip = start_notes(reversal, notes), *none = constant_int(module, -1);
    Value *first = add_note(notes, none, trip, "first_winner"), *last = add_note(notes, none, trip, "last_winner");
    finish_notes(reversal, notes);

    last = build2(builder, OP_MAX, last, first);
    Value *end = build2(builder, OP_MAX, first, constant_int(module, 0));
    Inst *loop = open_loop(reversal, last, (Counter){OP_GREATER_EQUAL, -1}, end, "trip");
    trip = loop->regions[0]->params.items[0];
    Values gradients = carry(reversal, loop, gradient_values(reversal), reversal->tangents);
    Values state = values_copy(reversal->scratch, reversal->state);
    Value *rival = build_rival(reversal, search, build2(builder, OP_EQUAL, trip, first));
    FOR_EACH (i, state)
        state.items[i] = state.items[i] == search->best ? rival : NULL;
    Values yields = run_trip(reversal, counter_at(reversal, trip), state, gradients);
    set_gradients(reversal, pass_to_next_trip(reversal, gradients, gradients_after(reversal, yields)));
    builder_leave(builder);
    explain(reversal, loop, 0, false, "runs backward over only the trips that tie for its result; stores nothing");
}

void reverse_search(Reversal *reversal, const Search *search)
{
    Notes notes = {reversal, .search = search};
    (search->extreme ? reverse_ties : reverse_winner)(reversal, &notes);
    FOR_EACH (i, reversal->tangents)
        reversal->masks[i] = stronger_mask(reversal->masks[i], MASK_BRANCH);
}
