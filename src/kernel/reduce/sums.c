/* Sums a gradient across the wave before it is added to a twin, where the lanes agree on the address. */
#include "kernel/reduce/sums.h"

#include "analysis/range.h"
#include "ir/source_form.h"

const Accessor *accessor_behind(const Kernels *kernels, const Inst *inst)
{
    return inst->op == OP_CALL ? map_get(&kernels->accessor_of, inst->callee) : NULL;
}

bool adds_gradient(const Kernels *kernels, const Inst *inst, Sharing sharing)
{
    const Accessor *accessor = accessor_behind(kernels, inst);
    return accessor && inst->callee->access.only_adds && accessor->sharing == sharing && !accessor->ownership_test &&
           !is_number(LAST(inst->operands), 0);
}

Values indices_of(const Kernels *kernels, const Inst *call)
{
    Values indices = values_from(call->operands, accessor_behind(kernels, call)->group != NULL);
    indices.count--;
    return indices;
}

Values operands_like(const Kernels *kernels, const Inst *call, Values indices, Value *gradient)
{
    Values operands = {0};
    /* Adding to group memory's twin reads no snapshot. */
    if (accessor_behind(kernels, call)->group)
        PUSH(kernels->arena, operands, zero(kernels->module, call->operands.items[0]->type));
    FOR_EACH (i, indices)
        PUSH(kernels->arena, operands, indices.items[i]);
    PUSH(kernels->arena, operands, gradient);
    return operands;
}

bool must_follow(const Kernels *kernels, const Inst *inst, const Inst *call)
{
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (must_follow(kernels, inner, call))
                return true;
    if (inst->op == OP_CALL && (inst->callee->access.only_adds || inst->callee->page_use))
        return false;
    const Accessor *other = accessor_behind(kernels, inst);
    if (other && other->global)
        return twin_of(other->global) == twin_of(accessor_behind(kernels, call)->global);
    return inst_effects(inst) & EFFECT_WRITES;
}

bool can_wait(Summer *summer, const Inst *call, const Inst *loop, Values *conditions)
{
    if (!adds_gradient(summer->kernels, call, SHARING_PERHAPS_ALL))
        return false;
    Values indices = indices_of(summer->kernels, call), more = values_copy(summer->kernels->arena, *conditions);
    FOR_EACH (i, indices)
        if (!agrees_in_loop(summer, indices.items[i], loop, &more))
            return false;
    if (must_follow(summer->kernels, loop, call))
        return false;
    *conditions = more;
    return true;
}

Value *build_sum_if(Kernels *kernels, Builder *builder, Value *agree, Value *value, bool for_first)
{
    Module *module = kernels->module;
    Inst *branch = is_number(agree, 1) ? NULL : build_inst(builder, OP_IF, VALUES(agree));
    if (branch)
        builder_enter(builder, branch->regions[0]);
    Value *sum = name_value(build_wave_sum(builder, value), intern(module->context, "wave_sum"), true);
    if (for_first)
        sum = build3(builder, OP_SELECT, build_is_first_lane(builder), sum, zero(module, value->type));
    if (branch)
        builder_leave(builder);
    return name_value(branch ? add_if_result(module, branch, sum, value) : sum, intern(module->context, "gradient"),
                      !branch);
}

static void add_at_once(Summer *summer, const Inst *call)
{
    Builder *builder = summer->cloner.builder;
    Values operands = cloned_all(&summer->cloner, call->operands);
    Value *agree = build_agreement(summer, indices_of(summer->kernels, call));
    LAST(operands) = build_sum_if(summer->kernels, builder, agree, LAST(operands), true);
    build_call(builder, call->callee, operands);
}

static bool has_sums(const Kernels *kernels, const Region *region)
{
    FOR_NESTED (inst, region)
        if (adds_gradient(kernels, inst, SHARING_PERHAPS_ALL))
            return true;
    return false;
}

void clone_construct(Summer *summer, Inst *inst, Census census, Batch *batch)
{
    Census outer_census = summer->census;
    Batch *outer_batch = summer->batch;
    summer->census = census;
    summer->batch = batch;
    clone_inst(&summer->cloner, inst);
    summer->census = outer_census;
    summer->batch = outer_batch;
}

static void sum_in_loop(Summer *summer, Inst *loop, Values conditions)
{
    Census outer = summer->census;
    bool is_worth_it = most_trips(loop) >= FEWEST_BATCHED_TRIPS;
    ShortLoop *plan = is_worth_it ? open_short_loop(summer, loop) : NULL;
    Batch *batch = is_worth_it ? open_batch(summer, loop, conditions) : NULL;
    clone_construct(summer, loop, conditions.count ? (Census){0} : summer->census, batch);
    if (batch)
        add_what_is_held(summer, batch);
    if (plan)
        add_what_is_kept(summer, plan);
    summer->census = outer;
}

static void sum_inst(Cloner *cloner, Inst *inst)
{
    Summer *summer = (Summer *)cloner;
    Values conditions = {0};
    if (keep_gradient(summer, inst) || hold_gradient(summer, inst))
        return;
    if (inst->op == OP_LOOP && has_sums(summer->kernels, inst->regions[0]) && runs_in_step(summer, inst, &conditions))
        sum_in_loop(summer, inst, conditions);
    else if (adds_gradient(summer->kernels, inst, SHARING_PERHAPS_ALL))
        add_at_once(summer, inst);
    else
        clone_construct(summer, inst, (Census){0}, summer->batch);
}

void sum_across_waves(Kernels *kernels, Function *function)
{
    if (kernels->options.no_waves)
        return;
    Summer summer = {{.visit = sum_inst}, kernels, .kept = table_in(kernels->arena), .votes = table_in(kernels->arena)};
    FOR_EACH (i, kernels->module->kernels)
        if (kernels->module->kernels.items[i]->replacement == function)
            summer.kernel = kernels->module->kernels.items[i];
    pass_to_neighbours(kernels, summer.kernel, function);
    if (!has_sums(kernels, function->body))
        return;
    summer.uniformity = study_uniformity(kernels->arena, summer.kernel, function);
    align_trips(&summer, function);
    rewrite_body(kernels->module, function, &summer.cloner);
    promote_variables(kernels->module, function);
}

/* A helper lane may take part in wave operations, and its atomics are dropped, so it must not be the first. */
static void sum_among_real_lanes(Cloner *cloner, Inst *inst)
{
    Summer *summer = (Summer *)cloner;
    Builder *builder = cloner->builder;
    if (!adds_gradient(summer->kernels, inst, SHARING_PERHAPS_ALL)) {
        clone_inst(cloner, inst);
        return;
    }
    Values operands = cloned_all(cloner, inst->operands);
    Value *truth = constant_bool(builder->module, true);
    Value *may_be_helper = build_built_in(builder, BUILT_IN_IS_HELPER_LANE, truth->type, VALUES(truth));
    Inst *branch = build_inst(builder, OP_IF, VALUES(build1(builder, OP_NOT, may_be_helper)));
    builder_enter(builder, branch->regions[0]);
    Value *agree = build_agreement(summer, indices_of(summer->kernels, inst));
    Value *sum = build_sum_if(summer->kernels, builder, agree, LAST(operands), true);
    builder_leave(builder);
    LAST(operands) = name_value(add_if_result(builder->module, branch, sum, LAST(operands)), sum->name, false);
    build_call(builder, inst->callee, operands);
}

void sum_across_pixels(Kernels *kernels, Function *function)
{
    if (kernels->options.no_waves || !has_sums(kernels, function->body))
        return;
    Summer summer = {{.visit = sum_among_real_lanes},
                     kernels,
                     .votes = table_in(kernels->arena),
                     .uniformity = study_uniformity(kernels->arena, NULL, function)};
    rewrite_body(kernels->module, function, &summer.cloner);
}
