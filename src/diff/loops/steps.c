/* A schedule of checkpoints runs a trip in several places. So the trip becomes a function, and so does its backward
 * step: whoever reads the output can check those two, and skip the schedule. */
#include "analysis/live.h"
#include "diff/loops/checkpoints.h"
#include "ir/describe.h"

/* Its region takes (counter, values...), and yields (whether to go on, values...). */
struct Step {
    Function *function;
    uint8_t *directions; /* for each parameter of the region; 0 where the function has none */
    Values captured;     /* from outside the region; the function takes them after the state */
    size_t first_gradient;
};

typedef struct Outliner {
    const Reversal *reversal;
    Step *step;
    Marks seen;
    VEC(Inst *) repeated; /* from outside the region, in order */
} Outliner;

/* A place cannot be passed, and a part of a variable is best passed with it. */
static void capture(Outliner *outliner, Value *value)
{
    Arena *arena = outliner->reversal->scratch;
    if (!value_region(value) || !set_mark(&outliner->seen, value->serial))
        return;
    Inst *inst = value->kind == VALUE_RESULT && is_pure(value->inst) ? value->inst : NULL;
    bool is_place = value->kind == VALUE_RESULT && (value->inst->op == OP_GLOBAL || value->inst->op == OP_ELEMENT);
    bool is_handle = type_contains(value->type, TYPE_RESOURCE) && !innermost(value->type)->is_reference;
    bool is_part =
        inst && (inst->op == OP_LOAD || inst->op == OP_SWIZZLE || inst->op == OP_EXTRACT || inst->op == OP_SPLAT);
    if (!is_place && !(inst && is_handle) && !(is_part && !value->named_by_user)) {
        PUSH(arena, outliner->step->captured, value);
        return;
    }
    FOR_EACH (i, value->inst->operands)
        capture(outliner, value->inst->operands.items[i]);
    PUSH(arena, outliner->repeated, value->inst);
}

/* Of `own`, which has one value for each parameter of the region: those that the function has in that direction, with
 * `captured` before the gradients. */
static Values in_order(Arena *arena, const Step *step, Values own, Values captured, Direction direction)
{
    Values values = {0};
    for (size_t i = 0; i <= own.count; i++) {
        for (size_t k = 0; i == step->first_gradient && k < captured.count; k++)
            PUSH(arena, values, captured.items[k]);
        if (i < own.count && (step->directions[i] & direction))
            PUSH(arena, values, own.items[i]);
    }
    return values;
}

static void declare_step(const Reversal *reversal, Step *step, const Region *region, bool is_backward)
{
    Differ *differ = reversal->transposer->differ;
    Module *module = reversal->module;
    const Span *span = reversal->loop->span;
    Function *function =
        generate_function(differ, reversal->transposer->linear->source, is_backward ? "_step_bwd" : "_step");
    function->is_derived = function->is_step = true;
    function->span = span;
    function->output.detail = intern_format(module->context, "line%u", span_location(span).line);
    function->output.comment =
        format_string(module->arena, "%s trip of the loop at %s.", is_backward ? "Backward derivative of one" : "One",
                      span_label(differ->scratch, span));
    Values params = in_order(reversal->scratch, step, region->params, step->captured, DIRECTION_INOUT);
    FOR_EACH (i, params) {
        const Value *value = params.items[i];
        bool is_own = value_region(value) == region;
        Name name =
            is_own && !value->index && !value->name ? intern(module->context, "trip") : describe_value(module, value);
        PUSH(module->arena, function->params,
             (Param){.name = name,
                     .type = value->type,
                     .direction = is_own ? step->directions[value->index] : DIRECTION_IN});
    }
    step->function = function;
}

/* `wanted` says which of the region's yields the function is to give. */
static const Step *outline(const Reversal *reversal, Region *region, const bool *wanted, bool is_backward)
{
    Arena *arena = reversal->scratch;
    Module *module = reversal->module;
    Step *step = NEW(arena, Step);
    *step = (Step){.directions = NEW_ARRAY(arena, uint8_t, region->params.count),
                   .first_gradient = 1 + reversal->state.count};
    bool says_whether = wanted[0] && !is_number(region->yields.items[0], 1);
    Values outputs = {0};
    FOR_EACH (i, region->yields) {
        if (i ? !wanted[i] || region->yields.items[i] == region->params.items[i] : !says_whether)
            continue;
        step->directions[i] = i ? DIRECTION_OUT : 0;
        PUSH(arena, outputs, region->yields.items[i]);
    }
    Liveness liveness = liveness_in(arena, region);
    mark_live(&liveness, outputs);
    mark_effects(&liveness, EFFECT_WRITES);
    FOR_EACH (i, region->params)
        step->directions[i] |= is_live(&liveness, region->params.items[i]) ? DIRECTION_IN : 0;
    Outliner outliner = {reversal, step, .seen = marks_in(arena)};
    Values outer = free_values(arena, &(Inst){.regions = {region}});
    FOR_EACH (i, outer)
        if (is_live(&liveness, outer.items[i]))
            capture(&outliner, outer.items[i]);
    declare_step(reversal, step, region, is_backward);
    Function *function = step->function;
    function->result = says_whether ? region->yields.items[0]->type : type_void(module->types);

    Builder builder = builder_for(module, function);
    Cloner cloner = cloner_for(&builder);
    bind_values(&cloner, in_order(arena, step, region->params, step->captured, DIRECTION_IN), function->body->params);
    FOR_EACH (i, outliner.repeated)
        clone_inst(&cloner, outliner.repeated.items[i]);
    clone_region(&cloner, region, NO_VALUES);
    function->body->yields = cloned_all(&cloner, outputs);
    remove_dead(module, function->body, EFFECT_WRITES);
    finish_function(reversal->transposer->differ, function, "outlining");
    step->function = unique_function(reversal->transposer->differ, function);
    return step;
}

Values call_step(const Reversal *reversal, const Step *step, Values arguments)
{
    Module *module = reversal->module;
    Values inputs = in_order(reversal->scratch, step, arguments, step->captured, DIRECTION_IN);
    Value **output = build_call(reversal->builder, step->function, inputs).items;
    Values yields = values_copy(reversal->scratch, arguments);
    yields.items[0] = function_returns(step->function) ? *output++ : constant_bool(module, true);
    for (size_t i = 1; i < yields.count; i++) {
        if (!(step->directions[i] & DIRECTION_OUT))
            continue;
        const Value *model = reversal->trip->params.items[i];
        bool is_unused = !value_region(arguments.items[i]) && i < step->first_gradient;
        Name name = describe_value(module, model);
        yields.items[i] =
            name_value(*output++, is_unused ? intern_format(module->context, "unused_%s", name) : name, true);
    }
    return yields;
}

/* Whether it ends, and stays within bounds, whatever the `wrong` values are. It marks what follows from those. */
static bool tolerates(Arena *arena, Marks *wrong, const Region *region, bool is_off_course)
{
    FOR_INSTS (inst, region) {
        if (!is_off_course && !any_marked(wrong, used_values(arena, inst)))
            continue;
        bool is_indexed = inst->op == OP_ELEMENT || inst->op == OP_EXTRACT || inst->op == OP_INSERT;
        bool divides_integers =
            (inst->op == OP_DIV || inst->op == OP_REM) && !type_is_float(inst->results.items[0]->type);
        for (size_t i = inst->op == OP_INSERT ? 2 : 1; is_indexed && i < inst->operands.count; i++)
            if (value_region(inst->operands.items[i]) &&
                (is_off_course || is_marked(wrong, inst->operands.items[i]->serial)))
                return false;
        if (inst->op == OP_LOOP || (inst->op == OP_CALL && !helper_of(inst)) || divides_integers)
            return false;
        for (int side = 0; side < 2 && inst->op == OP_IF; side++)
            if (!tolerates(arena, wrong, inst->regions[side], is_off_course || any_marked(wrong, inst->operands)))
                return false;
        mark_all(wrong, inst->results);
    }
    return true;
}

static Region *copy_forward_trip(Reversal *reversal)
{
    Module *module = reversal->module;
    Region *region = region_create(module, reversal->scratch);
    Builder outside = *reversal->builder;
    reversal->builder->shared = NULL;
    reversal->builder->scratch = reversal->scratch;
    builder_enter(reversal->builder, region);
    for (size_t i = 0; i <= reversal->state.count; i++)
        add_param(module, region, reversal->trip->params.items[i]->type);
    region->yields = record_trip(&(Tape){.reversal = reversal}, NULL, 0, NULL, region->params.items[0],
                                 values_from(region->params, 1));
    *reversal->builder = outside;
    return region;
}

/* What kernel/ does about an accessor depends on the loops around it. */
static bool has_accessor(const Region *region)
{
    FOR_NESTED (inst, region)
        if (inst->op == OP_CALL && inst->callee->access.is_accessor)
            return true;
    return false;
}

void outline_steps(Checkpoints *checkpoints)
{
    Reversal *reversal = checkpoints->reversal;
    Arena *arena = reversal->scratch;
    if (has_accessor(reversal->loop->regions[0]) || has_accessor(reversal->trip) || !reversal->loop->span)
        return;
    Region *forward = copy_forward_trip(reversal);
    bool *wanted = NEW_ARRAY(arena, bool, reversal->trip->yields.count);
    /* A replay has no values for what no checkpoint keeps. */
    Marks missing = marks_in(arena);
    FOR_EACH (i, reversal->state)
        if (!checkpoints->kept[i])
            set_mark(&missing, forward->params.items[i + 1]->serial);
    checkpoints->step_gives_all = tolerates(arena, &missing, forward, false);
    FOR_EACH (i, forward->yields)
        wanted[i] = checkpoints->step_gives_all || (i && checkpoints->kept[i - 1]);
    checkpoints->step = outline(reversal, forward, wanted, false);
    FOR_EACH (i, reversal->trip->yields)
        wanted[i] = i > reversal->state.count;
    reversal->backward_step = outline(reversal, reversal->trip, wanted, true);
}
