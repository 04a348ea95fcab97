/* The rung for a loop in which one or two floats feed back, such as a ray's distance or its transmittance. It runs
 * forward, and carries the slopes of those floats in each of the few values that come from outside. Nothing is stored,
 * and nothing is divided back out. */
#include <string.h>

#include "diff/loops/loops.h"

enum { MOST_FEEDBACK = 2, MOST_SOURCE_FLOATS = 32 };

static const char CHAIN_RULE[] = "The chain rule, through the earlier trips.";

/* One float that feeds back. */
typedef struct Feedback {
    size_t tangent;
    uint8_t lane;
} Feedback;

typedef struct Jacobian {
    Reversal *reversal;
    Feedback feedback[MOST_FEEDBACK];
    size_t count;
    Values slopes[MOST_FEEDBACK]; /* carried: for each tangent, that float's slope in it; NULL for zero */
} Jacobian;

static bool feeds_back(const Reversal *reversal, size_t tangent)
{
    return tangent < reversal->carried && !is_sum(reversal, tangent);
}

bool fits_jacobian(const Reversal *reversal)
{
    size_t feedback = 0, sources = 0;
    FOR_EACH (i, reversal->tangents) {
        const Type *type = reversal->tangents.items[i]->type;
        bool is_source = i >= reversal->carried;
        if ((is_source || feeds_back(reversal, i)) && (!type_is_numeric(type) || type->kind == TYPE_MATRIX ||
                                                       type->scalar != reversal->tangents.items[0]->type->scalar))
            return false;
        feedback += feeds_back(reversal, i) ? type->count : 0;
        sources += is_source ? type->count : 0;
    }
    FOR_NESTED (inst, reversal->loop->regions[0])
        if (inst->op == OP_CALL && (inst_effects(inst) & EFFECT_RULES) && is_linear(reversal->transposer->linear, inst))
            return false;
    return feedback <= MOST_FEEDBACK && sources * feedback <= MOST_SOURCE_FLOATS;
}

static Terms no_terms(const Reversal *reversal)
{
    size_t count = reversal->tangents.count;
    return (Terms){NEW_ARRAY(reversal->scratch, Term, count), count, count};
}

static void add_heading(const Reversal *reversal, const char *heading)
{
    build_inst(reversal->builder, OP_NOTE, NO_VALUES)->note = heading;
}

/* Tangents are named d_x, or d_new_x where x is a parameter that has changed. */
static const char *name_behind(const Value *tangent)
{
    if (!tangent->name)
        return "state";
    return tangent->name + strlen(strncmp(tangent->name, "d_new_", strlen("d_new_")) ? "d_" : "d_new_");
}

static const char *feedback_name(const Jacobian *jacobian, size_t f)
{
    const Value *tangent = jacobian->reversal->tangents.items[jacobian->feedback[f].tangent];
    if (tangent->type->kind == TYPE_SCALAR)
        return name_behind(tangent);
    return format_string(jacobian->reversal->scratch, "%s_%c", name_behind(tangent),
                         "xyzw"[jacobian->feedback[f].lane]);
}

/* Sweeps the trip backward from `seeds`: for a carried tangent its next value's gradient, else an accumulator. */
static Terms sweep(const Reversal *reversal, Terms seeds)
{
    Transposer *transposer = reversal->transposer;
    Adjoints outside = transposer->adjoints;
    transposer->adjoints = adjoints_for(reversal->builder, &transposer->scattered);
    for (size_t i = seeds.count; i--;) {
        Value *tangent = reversal->tangents.items[i];
        seed_gradient(transposer, i < reversal->carried ? carried_next(tangent) : tangent, seeds.items[i]);
    }
    transposer->loop_depth++;
    sweep_backward(transposer, reversal->loop->regions[0], (Steps){0});
    transposer->loop_depth--;
    Terms sums = no_terms(reversal);
    FOR_EACH (i, sums)
        sums.items[i] = take_filled(&transposer->adjoints, reversal->tangents.items[i]);
    check_nothing_is_left(transposer);
    transposer->adjoints = outside;
    return sums;
}

/* The slopes of what one float is after a trip. They are no gradients, so they get other names: `next_t_by_a`. */
static Terms sweep_for_slopes(const Jacobian *jacobian, size_t f)
{
    const Reversal *reversal = jacobian->reversal;
    Module *module = reversal->module;
    Region *body = reversal->builder->region;
    Feedback own = jacobian->feedback[f];
    Terms seeds = no_terms(reversal);
    const Type *type = reversal->tangents.items[own.tangent]->type;
    Term one = {.value = constant(module, type_scalar(module->types, type->scalar), 1), .lanes = {1, {own.lane}}};
    /* Outside any statement it is no variable, and so the products with it fold. */
    Statement *statement = reversal->builder->statement;
    reversal->builder->statement = NULL;
    seeds.items[own.tangent] = widened_term(reversal->builder, type, normalized_term(reversal->builder, type, one));
    reversal->builder->statement = statement;
    add_heading(reversal, format_string(module->arena, "The slopes of the next %s.", feedback_name(jacobian, f)));
    Inst *start = body->last;
    Terms slopes = sweep(reversal, seeds);
    for (const Inst *inst = start; inst; inst = next_nested(inst, body)) {
        Values carried = inst->op == OP_LOOP ? inst->regions[0]->params : NO_VALUES;
        for (size_t k = 0; k < inst->results.count + carried.count; k++) {
            Value *value = k < carried.count ? carried.items[k] : inst->results.items[k - carried.count];
            FOR_EACH (i, reversal->tangents)
                if (value->name && value->name == reversal->tangents.items[i]->name)
                    value->name =
                        intern_format(module->context, "next_%s_by_%s", feedback_name(jacobian, f), name_behind(value));
        }
    }
    return slopes;
}

/* `sum`, plus what `gradients` of the floats that feed back mean for tangent number `source`. */
static Value *through_feedback(const Jacobian *jacobian, const Values *slopes, Terms gradients, size_t source,
                               Value *sum)
{
    Builder *builder = jacobian->reversal->builder;
    Value *added = zero(builder->module, sum->type);
    for (size_t f = 0; f < jacobian->count; f++) {
        Term term = gradients.items[jacobian->feedback[f].tangent];
        Value *slope = slopes[f].items[source];
        if (!slope)
            continue;
        term.value = build_part(builder, term.value, jacobian->feedback[f].lane);
        /* The slope is the tangent's value for one input, so it is finite where that is. */
        const Value *tangent = jacobian->reversal->tangents.items[jacobian->feedback[f].tangent];
        term = scale_term(jacobian->reversal->transposer, term, OP_MUL, tangent, slope);
        added = build_whole_sum(builder, added, without_gate(builder, term).value);
    }
    return build_whole_sum(builder, sum, added);
}

static void carry_slopes(Jacobian *jacobian, Inst *loop, const Terms *steps)
{
    const Reversal *reversal = jacobian->reversal;
    Module *module = reversal->module;
    Builder before = builder_at(module, loop->parent, loop);
    FOR_EACH (i, reversal->tangents) {
        const Value *tangent = reversal->tangents.items[i];
        bool matters = feeds_back(reversal, i) && is_linear(reversal->transposer->linear, carried_first(tangent));
        for (size_t f = 0; f < jacobian->count && i >= reversal->carried; f++)
            matters = matters || !is_number(steps[f].items[i].value, 0);
        for (size_t f = 0; f < jacobian->count; f++) {
            Feedback own = jacobian->feedback[f];
            Value *first = zero(module, tangent->type), *slope = NULL;
            if (own.tangent == i)
                first = build_set_lanes(&before, first, (Lanes){1, {own.lane}},
                                        constant(module, type_scalar(module->types, tangent->type->scalar), 1));
            if (matters) {
                Name name = intern_format(module->context, "%s_by_%s%s", feedback_name(jacobian, f),
                                          i < reversal->carried ? "first_" : "", name_behind(tangent));
                slope = name_value(add_carried(module, loop, first), name, true);
                name_value(carried_result(slope), name, true);
            }
            PUSH(reversal->scratch, jacobian->slopes[f], slope);
        }
    }
}

/* Adds one trip's share of the sums' gradients to carried accumulators, and gives their last values. */
static Values accumulate_sums(const Jacobian *jacobian, Inst *loop, Terms seeds)
{
    const Reversal *reversal = jacobian->reversal;
    Values firsts = gradient_values(reversal), nexts = {0};
    for (size_t i = 0; i < reversal->carried; i++)
        firsts.items[i] = feeds_back(reversal, i) ? zero(reversal->module, firsts.items[i]->type) : NULL;
    Values accumulators = carry(reversal, loop, firsts, reversal->tangents);
    for (size_t i = 0; i < reversal->carried; i++)
        if (accumulators.items[i])
            carried_result(accumulators.items[i])->name = accumulators.items[i]->name =
                intern_format(reversal->module->context, "d_first_%s", name_behind(accumulators.items[i]));
    for (size_t i = reversal->carried; i < seeds.count; i++)
        seeds.items[i] = (Term){.value = accumulators.items[i], .mask = MASK_ABSENT};
    add_heading(reversal, "The gradients of what this trip adds up.");
    Terms sums = sweep(reversal, seeds);
    add_heading(reversal, CHAIN_RULE);
    FOR_EACH (i, accumulators) {
        Value *sum = i < reversal->carried ? accumulators.items[i] : sums.items[i].value;
        if (sum) {
            sum = through_feedback(jacobian, jacobian->slopes, sums, i, sum);
            name_value(sum, accumulators.items[i]->name, true);
        }
        PUSH(reversal->scratch, nexts, sum);
    }
    return pass_to_next_trip(reversal, accumulators, nexts);
}

void reverse_with_jacobian(Reversal *reversal)
{
    Module *module = reversal->module;
    Jacobian jacobian = {.reversal = reversal};
    Terms sum_seeds = no_terms(reversal), steps[MOST_FEEDBACK] = {0};
    bool has_sums = false;
    for (size_t i = 0; i < reversal->carried; i++) {
        for (uint8_t lane = 0; feeds_back(reversal, i) && lane < reversal->tangents.items[i]->type->count; lane++)
            jacobian.feedback[jacobian.count++] = (Feedback){i, lane};
        if (is_sum(reversal, i) && reversal->gradients.items[i].mask != MASK_ABSENT) {
            sum_seeds.items[i] = reversal->gradients.items[i];
            has_sums = true;
        }
    }
    /* The slopes need no gradient, so without sums they join the forward sweep. */
    ForwardLoop forward = has_sums ? repeat_forward(reversal) : reopen_forward(reversal);
    sweep_forward(reversal->transposer, reversal->loop->regions[0]);
    for (size_t f = 0; f < jacobian.count; f++)
        steps[f] = sweep_for_slopes(&jacobian, f);
    carry_slopes(&jacobian, forward.loop, steps);
    Values totals = has_sums ? accumulate_sums(&jacobian, forward.loop, sum_seeds) : NO_VALUES,
           last[MOST_FEEDBACK] = {0};
    if (!has_sums)
        add_heading(reversal, CHAIN_RULE);
    for (size_t f = 0; f < jacobian.count; f++) {
        Values nexts = {0};
        FOR_EACH (i, reversal->tangents) {
            const Value *slope = jacobian.slopes[f].items[i];
            Value *direct =
                i < reversal->carried ? zero(module, reversal->tangents.items[i]->type) : steps[f].items[i].value;
            Value *next =
                slope ? name_value(through_feedback(&jacobian, jacobian.slopes, steps[f], i, direct), slope->name, true)
                      : NULL;
            PUSH(reversal->scratch, nexts, next);
        }
        last[f] = pass_to_next_trip(reversal, jacobian.slopes[f], nexts);
    }
    close_forward(reversal, &forward, copied_yields(reversal));
    explain(reversal, forward.loop, 0, false, "runs forward, with the slopes of the %s back; stores nothing",
            jacobian.count == 1 ? "one float that feeds" : "two floats that feed");

    Values gradients = gradient_values(reversal);
    add_heading(reversal, format_string(module->arena, "The loop at %s, by its slopes.",
                                        span_label(module->arena, reversal->loop->span)));
    FOR_EACH (i, gradients) {
        if (i < reversal->carried && is_sum(reversal, i))
            continue;
        Value *sum = has_sums                ? totals.items[i]
                     : i < reversal->carried ? zero(module, gradients.items[i]->type)
                                             : gradients.items[i];
        gradients.items[i] = through_feedback(&jacobian, last, reversal->gradients, i, sum);
    }
    set_gradients(reversal, gradients);
}
