/* The `if`s of a backward sweep: those of the user's, those for a `?:`, and those that keep a masked gradient from
 * factors that may not be finite.
 *
 * Each takes in the statements before it that only one of its sides gives a gradient to. Those then need no guard, and
 * are skipped with that side. After an early return, that is often all the rest of the function. */
#include "diff/backward/transpose.h"
#include "ir/fold.h"

enum { DEEPEST_CHOICE = 8, DEEPEST_GUARD = 2, LONGEST_SEARCH = 16, MOST_TAKEN_ALONG = 2 };

typedef struct SweptSide {
    const Region *region; /* of the user's IF; else NULL */
    Values seeded;
    Terms seeds;
    Steps steps;   /* from outside the region */
    Marks reached; /* the tangents that it gives gradients to */
} SweptSide;

typedef struct Plan {
    Transposer *transposer;
    Arena *arena;
    SweptSide sides[2];
    Values reached; /* by either side, in order */
    Marks inside;   /* those that its steps define */
    size_t taken;   /* how many steps, from the first, it leaves nothing to do for */
    bool takes_branches;
    /* Of a guard. */
    Mask mask;
    Marks exposed; /* the tangents that the masked gradient gets to with no other guard on the way */
    size_t needed; /* how many steps it must look at to have all that need it */
    size_t extent; /* and a few statements more, whose gradients then need not start at 0 outside it */
    size_t guards; /* that it saves */
} Plan;

static Plan open_plan(Transposer *transposer)
{
    Arena *arena = arena_create_under(transposer->scratch);
    SweptSide side = {.reached = marks_in(arena)};
    return (Plan){transposer, arena, {side, side}, .inside = marks_in(arena), .exposed = marks_in(arena)};
}

static void reach(Plan *plan, SweptSide *side, Values values)
{
    FOR_EACH (i, values) {
        Value *value = values.items[i];
        bool is_known =
            is_marked(&plan->sides[0].reached, value->serial) || is_marked(&plan->sides[1].reached, value->serial);
        if (is_linear(plan->transposer->linear, value) && set_mark(&side->reached, value->serial) && !is_known)
            PUSH(plan->arena, plan->reached, value);
    }
}

static void seed(Plan *plan, SweptSide *side, Value *tangent, Term term)
{
    PUSH(plan->arena, side->seeded, tangent);
    PUSH(plan->arena, side->seeds, term);
    if (term.value && !is_number(term.value, 0) && !(side->region && is_defined_in(tangent, side->region)))
        reach(plan, side, VALUES(tangent));
}

static bool is_reached(const SweptSide *side, const Inst *inst)
{
    return any_marked(&side->reached, inst->results);
}

static size_t guards_inside(const Plan *plan, const Inst *inst)
{
    size_t count = inst->regions[0] ? 0 : count_guards(plan->transposer, inst, plan->mask);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (count < WORTH_AN_IF && is_linear(plan->transposer->linear, inner))
                count += guards_inside(plan, inner);
    return count;
}

/* `end` is the number of the first step after its statement. */
static void take_step_in(Plan *plan, SweptSide *side, Inst *inst, size_t end)
{
    Values used = used_values(plan->arena, inst);
    PUSH(plan->arena, side->steps, inst);
    reach(plan, side, used);
    mark_all(&plan->inside, inst->results);
    if (!any_marked(&plan->exposed, inst->results))
        return;
    size_t guards = guards_inside(plan, inst);
    plan->guards += guards;
    plan->needed = guards ? end : plan->needed;
    if (!masks_gradient(inst))
        mark_all(&plan->exposed, used);
}

static size_t end_of_statement(Steps steps, size_t first)
{
    size_t end = first + 1;
    while (end < steps.count && steps.items[end]->statement == steps.items[first]->statement)
        end++;
    return end;
}

/* A step of the statement in hand may be swept more than once, each time with a part of its gradient. False if any is
 * left to be swept outside. */
static bool take_rest_of_statement(Plan *plan, Steps steps, size_t first, size_t end)
{
    bool is_done = true;
    for (size_t at = first; at < end; at++) {
        Inst *inst = steps.items[at];
        bool can_repeat = !inst->regions[0] && can_move(plan->transposer, inst);
        is_done = is_done && !has_work(plan->transposer, inst);
        for (SweptSide *side = plan->sides; side < plan->sides + 2; side++)
            if (is_reached(side, inst) && can_repeat)
                take_step_in(plan, side, inst, end);
            else if (is_reached(side, inst))
                is_done = false;
    }
    return is_done;
}

static bool take_statement(Plan *plan, Steps steps, size_t first, size_t end)
{
    unsigned sides = 0;
    bool has_branch = false;
    for (size_t at = first; at < end; at++) {
        const Inst *inst = steps.items[at];
        if (has_work(plan->transposer, inst))
            return false;
        sides |= is_reached(&plan->sides[0], inst) | is_reached(&plan->sides[1], inst) << 1;
        has_branch |= inst->regions[0] || inst->op == OP_SELECT || masks_gradient(inst);
    }
    if (sides == 3 || (sides && has_branch && !plan->takes_branches))
        return false;
    for (size_t at = first; at < end && sides; at++)
        take_step_in(plan, &plan->sides[sides - 1], steps.items[at], end);
    return true;
}

/* Looks at the steps from number `first` up to `limit`. */
static void take_steps(Plan *plan, Steps steps, size_t first, size_t limit)
{
    size_t end = end_of_statement(steps, 0);
    plan->taken = first;
    if (!steps.items[0]->statement || !take_rest_of_statement(plan, steps, first, end))
        return;
    for (size_t idle = 0; (plan->taken = end) < limit && idle < LONGEST_SEARCH;) {
        end = end_of_statement(steps, plan->taken);
        if (!take_statement(plan, steps, plan->taken, end))
            return;
        idle = plan->mask && plan->needed != end ? idle + 1 : 0;
        plan->extent = idle <= MOST_TAKEN_ALONG ? end : plan->extent;
    }
}

/* What one side leaves in the gradients of `outer`, which start from `accumulators`. */
static Terms sweep_side(Plan *plan, const SweptSide *side, Values outer, Terms accumulators)
{
    Transposer *transposer = plan->transposer;
    Adjoints saved = transposer->adjoints, *adjoints = &transposer->adjoints;
    *adjoints = adjoints_for(saved.builder, saved.scattered);
    if (side->region)
        sweep_forward(transposer, side->region);
    FOR_EACH (i, outer)
        put_accumulator(adjoints, outer.items[i], (Term){.value = accumulators.items[i].value, .mask = MASK_ABSENT});
    FOR_EACH (i, side->seeds)
        if (side->region)
            seed_gradient(transposer, side->seeded.items[i], side->seeds.items[i]);
        else
            contribute(transposer, side->seeded.items[i], side->seeds.items[i]);
    sweep_backward(transposer, side->region, side->steps);
    Terms sums = {0};
    FOR_EACH (i, outer) {
        Term sum = take_whole(adjoints, outer.items[i]);
        PUSH(plan->arena, sums, sum);
    }
    check_nothing_is_left(transposer);
    *adjoints = saved;
    return sums;
}

/* What the two sides add between them. `skipped` is the mask of what only one of them adds. */
static Term either(Term a, Term b, Mask skipped)
{
    if (a.mask == MASK_ABSENT || b.mask == MASK_ABSENT) {
        Term only = a.mask == MASK_ABSENT ? b : a;
        only.mask = stronger_mask(only.mask, skipped);
        return only;
    }
    a.mask = stronger_mask(a.mask, b.mask);
    if (a.empty != b.empty)
        a.mask = stronger_mask(a.mask, skipped | MASK_UNEVEN);
    a.empty &= b.empty;
    return a;
}

/* The user's IF gives the values again that were left out of the forward sweep. */
static void give_late_values(Transposer *transposer, const Inst *inst, Inst *branch, const Values *yields)
{
    FOR_EACH (i, inst->results)
        if (!is_linear(transposer->linear, inst->results.items[i]))
            bind_value(&transposer->primal.cloner, inst->results.items[i],
                       add_if_result(builder_of(transposer)->module, branch, yields[0].items[i], yields[1].items[i]));
}

/* The gradient that a guard tests, if that is the variable of `tangent`; else NULL. It is 0 where the guard is shut. */
static Value *tested_variable(const Plan *plan, const Value *tangent)
{
    Term seed = plan->mask ? plan->sides[0].seeds.items[0] : (Term){0};
    bool is_same = seed.value && !seed.empty && seed.value->type == tangent->type && tangent->named_by_user &&
                   seed.value->name == tangent->name;
    return is_same ? seed.value : NULL;
}

/* `inst` is the step that the IF is for. Gives the number of steps that are done. */
static size_t carry_out(Plan *plan, const Inst *inst, Value *condition, Steps steps)
{
    Transposer *transposer = plan->transposer;
    Builder *builder = builder_of(transposer);
    Values outer = {0}, yields[2] = {0};
    Terms accumulators = {0}, sums[2];
    if (plan->taken >= end_of_statement(steps, 0))
        end_statement(&transposer->adjoints);
    FOR_EACH (i, plan->reached)
        if (!is_marked(&plan->inside, plan->reached.items[i]->serial)) {
            PUSH(plan->arena, outer, plan->reached.items[i]);
            PUSH(plan->arena, accumulators, take_accumulator(&transposer->adjoints, LAST(outer)));
        }
    Inst *branch = build_inst(builder, OP_IF, VALUES(condition));
    branch->branching = plan->sides[0].region ? inst->branching : BRANCH_CHOICE;
    for (int side = 0; side < 2; side++) {
        builder_enter(builder, branch->regions[side]);
        sums[side] = sweep_side(plan, &plan->sides[side], outer, accumulators);
        if (plan->sides[side].region)
            yields[side] = cloned_all(&transposer->primal.cloner, plan->sides[side].region->yields);
        builder_leave(builder);
    }
    if (plan->sides[0].region && is_late(transposer, inst))
        give_late_values(transposer, inst, branch, yields);
    FOR_EACH (i, outer) {
        Term then = sums[0].items[i], otherwise = sums[1].items[i];
        Value *sum = then.value;
        if (!is_number(sum, 0) && is_number(otherwise.value, 0) && tested_variable(plan, outer.items[i]))
            otherwise.value = tested_variable(plan, outer.items[i]);
        if (then.value != otherwise.value)
            sum = name_value(add_if_result(builder->module, branch, then.value, otherwise.value), outer.items[i]->name,
                             true);
        put_accumulator(
            &transposer->adjoints, outer.items[i],
            summed_term(sum, accumulators.items[i], either(then, otherwise, plan->mask ? plan->mask : MASK_BRANCH)));
    }
    size_t taken = plan->taken;
    arena_destroy(plan->arena);
    return taken;
}

size_t transpose_if(Transposer *transposer, Steps steps, bool is_first)
{
    const Inst *inst = steps.items[0];
    Plan plan = open_plan(transposer);
    plan.takes_branches = is_first && inst->branching >= BRANCH_THEN_LEAVES;
    for (int side = 0; side < 2; side++)
        plan.sides[side].region = inst->regions[side];
    FOR_EACH (i, inst->results) {
        if (!is_linear(transposer->linear, inst->results.items[i]))
            continue;
        Term term = take_whole(&transposer->adjoints, inst->results.items[i]);
        for (int side = 0; side < 2; side++)
            seed(&plan, &plan.sides[side], inst->regions[side]->yields.items[i], term);
    }
    for (int side = 0; side < 2; side++) {
        Inst half = {.regions = {inst->regions[side]}};
        reach(&plan, &plan.sides[side], free_values(plan.arena, &half));
    }
    take_steps(&plan, steps, 1, steps.count);
    return carry_out(&plan, inst, primal_of(transposer, inst->operands.items[0]), steps);
}

size_t transpose_choice(Transposer *transposer, Steps steps)
{
    const Inst *inst = steps.items[0];
    if (inst->op != OP_SELECT || inst->operands.items[0]->type->kind != TYPE_SCALAR || !inst->statement ||
        transposer->choice_depth == DEEPEST_CHOICE)
        return 0;
    Plan plan = open_plan(transposer);
    Term term = without_gate(builder_of(transposer), take_sum(&transposer->adjoints, inst->results.items[0]));
    for (int side = 0; side < 2; side++)
        seed(&plan, &plan.sides[side], inst->operands.items[1 + side], term);
    take_steps(&plan, steps, 1, steps.count);
    transposer->choice_depth++;
    size_t taken = carry_out(&plan, inst, primal_of(transposer, inst->operands.items[0]), steps);
    transposer->choice_depth--;
    return taken;
}

static Plan plan_guard(Transposer *transposer, Steps steps, Term term, size_t limit)
{
    Plan plan = open_plan(transposer);
    Value *tangent = steps.items[0]->results.items[0];
    plan.takes_branches = !transposer->guard_depth;
    plan.mask = term.mask;
    term.mask = MASK_NONE;
    seed(&plan, &plan.sides[0], tangent, term);
    set_mark(&plan.exposed, tangent->serial);
    take_steps(&plan, steps, 0, limit);
    return plan;
}

static Value *is_nonzero(Builder *builder, Value *gradient)
{
    if (defined_by(gradient, OP_NEG) && !gradient->named_by_user && gradient->inst->operands.items[0]->named_by_user)
        gradient = gradient->inst->operands.items[0];
    Value *scalar = gradient->type->kind == TYPE_MATRIX ? build_magnitude(builder, gradient)
                                                        : uniform_scalar(builder->module, gradient);
    gradient = scalar ? scalar : gradient;
    return build1(builder, OP_ANY, build2(builder, OP_NOT_EQUAL, gradient, zero(builder->module, gradient->type)));
}

/* `x += y`. The gradient of `x` stays as it is, which an `if` would hide. */
static bool adds_in_place(const Inst *inst)
{
    const Value *result = inst->results.items[0];
    return (inst->op == OP_ADD || inst->op == OP_SUB) && result->named_by_user &&
           inst->operands.items[0]->name == result->name;
}

size_t guard_steps(Transposer *transposer, Steps steps)
{
    const Inst *inst = steps.items[0];
    const Value *tangent = inst->results.count == 1 ? inst->results.items[0] : NULL;
    /* A gradient of 0 may have a derivative that is not, which the `if` would lose. */
    if (!tangent || !type_is_numeric(tangent->type) || !inst->statement || inst->regions[0] ||
        transposer->differ->has_higher_orders || transposer->guard_depth == DEEPEST_GUARD ||
        (only_routes(inst) && !tangent->named_by_user) || !can_move(transposer, inst) || adds_in_place(inst))
        return 0;
    Term *gradient = gradient_of(&transposer->adjoints, tangent), term = *gradient;
    if (!term.value || term.mask < MASK_ABSORBED || (term.mask & MASK_UNEVEN) || term.gate || term.is_checked)
        return 0;
    *gradient = (Term){0};
    Plan trial = plan_guard(transposer, steps, term, steps.count);
    arena_destroy(trial.arena);
    if (trial.guards < WORTH_AN_IF) {
        *gradient = term;
        gradient->is_checked = true;
        return 0;
    }
    Plan plan = plan_guard(transposer, steps, term, trial.extent > trial.needed ? trial.extent : trial.needed);
    plan.taken += !plan.taken;
    Builder *builder = builder_of(transposer);
    transposer->guard_depth++;
    size_t taken = carry_out(&plan, inst, is_nonzero(builder, narrowed_term(builder, term).value), steps);
    transposer->guard_depth--;
    return taken;
}
