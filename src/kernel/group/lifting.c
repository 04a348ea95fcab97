/* Takes the barriers of a wave out of the conditions around them, so that the whole group comes to each:
 *
 *     if (c) { for (...) { A; barrier; } B; }      becomes      for (...) { if (c) A; barrier; } if (c) B;
 *
 * What is the same for all threads, such as the loop's count, is computed by all of them. */
#include "kernel/group/group.h"

typedef struct Lifter {
    Cloner cloner;
    Uniformity uniformity;
} Lifter;

/* Instructions in a row that run under one IF. */
typedef struct GuardedRun {
    Inst *branch; /* NULL while it is empty */
    Values results;
} GuardedRun;

/* An element that is loaded at an index may exist only where the condition holds. */
static bool is_for_all_threads(const Lifter *lifter, const Inst *inst)
{
    if (is_barrier(inst) || is_wave_barrier(inst))
        return true;
    const Value *result = inst->results.count == 1 ? inst->results.items[0] : NULL;
    if (!result || inst->regions[0] || !type_is_numeric(result->type) || type_is_float(result->type) ||
        variation_of(&lifter->uniformity, result) == VARIES || (inst->op == OP_CALL && inst->callee->body))
        return false;
    for (const Value *place = inst->op == OP_LOAD ? inst->operands.items[0] : result; defined_by(place, OP_ELEMENT);
         place = place->inst->operands.items[0])
        if (value_region(place->inst->operands.items[1]))
            return false;
    return true;
}

/* The places are made again, since no IF can yield one. */
static void clone_with_places(Lifter *lifter, Inst *inst)
{
    Values used = free_values(builder_scratch(lifter->cloner.builder), inst);
    FOR_EACH (i, used)
        if (is_place(used.items[i]))
            rebuild_place(&lifter->cloner, used.items[i]);
    clone_inst(&lifter->cloner, inst);
}

static void close_run(Cloner *cloner, GuardedRun *run)
{
    Module *module = cloner->builder->module;
    if (run->branch)
        builder_leave(cloner->builder);
    FOR_EACH (i, run->results) {
        Value *result = run->results.items[i];
        bind_value(cloner, result,
                   add_if_result(module, run->branch, cloned(cloner, result), zero(module, result->type)));
    }
    *run = (GuardedRun){0};
}

static Values lift_from_region(Lifter *lifter, const Region *region, Value *guard);

static void lift_from_if(Lifter *lifter, const Inst *inst, Value *guard)
{
    Builder *builder = lifter->cloner.builder;
    Value *condition = cloned(&lifter->cloner, inst->operands.items[0]);
    Values then = lift_from_region(lifter, inst->regions[0], build2(builder, OP_AND, guard, condition));
    Values otherwise =
        lift_from_region(lifter, inst->regions[1], build2(builder, OP_AND, guard, build1(builder, OP_NOT, condition)));
    Inst *choice = inst->results.count ? build_inst(builder, OP_IF, VALUES(condition)) : NULL;
    FOR_EACH (i, inst->results)
        bind_value(&lifter->cloner, inst->results.items[i],
                   add_if_result(builder->module, choice, then.items[i], otherwise.items[i]));
}

static void lift_from_loop(Lifter *lifter, const Inst *inst, Value *guard)
{
    Cloner *cloner = &lifter->cloner;
    Inst *loop = clone_loop_head(cloner, inst);
    Values carried = values_from(inst->regions[0]->params, 1);
    FOR_EACH (i, carried)
        bind_value(cloner, carried.items[i],
                   add_carried(cloner->builder->module, loop, cloned(cloner, carried_first(carried.items[i]))));
    builder_enter(cloner->builder, loop->regions[0]);
    Values yields = lift_from_region(lifter, inst->regions[0], guard);
    builder_leave(cloner->builder);
    FOR_EACH (i, yields)
        loop->regions[0]->yields.items[i] = yields.items[i];
    bind_values(cloner, inst->results, loop->results);
}

/* Gives its yields, which mean something only where `guard` holds. */
static Values lift_from_region(Lifter *lifter, const Region *region, Value *guard)
{
    Cloner *cloner = &lifter->cloner;
    GuardedRun run = {0};
    FOR_INSTS (inst, region) {
        if (inst->results.count && is_place(inst->results.items[0]))
            continue;
        bool has_barrier = inst->regions[0] && has_inside(inst, is_wave_barrier);
        bool is_guarded = !has_barrier && !is_for_all_threads(lifter, inst);
        cloner->builder->span = inst->span;
        if (!is_guarded) {
            close_run(cloner, &run);
        } else if (!run.branch) {
            run.branch = build_inst(cloner->builder, OP_IF, VALUES(guard));
            builder_enter(cloner->builder, run.branch->regions[0]);
        }
        if (has_barrier)
            (inst->op == OP_IF ? lift_from_if : lift_from_loop)(lifter, inst, guard);
        else
            clone_with_places(lifter, inst);
        for (size_t i = 0; is_guarded && i < inst->results.count; i++)
            PUSH(builder_scratch(cloner->builder), run.results, inst->results.items[i]);
    }
    close_run(cloner, &run);
    return cloned_all(cloner, region->yields);
}

/* Any place from outside may have been made again under a guard, and so is out of sight. */
static void lift_inst(Cloner *cloner, Inst *inst)
{
    Lifter *lifter = (Lifter *)cloner;
    if (inst->op == OP_IF && has_inside(inst, is_wave_barrier) &&
        variation_of_control(&lifter->uniformity, inst) == VARIES)
        lift_from_if(lifter, inst, constant_bool(cloner->builder->module, true));
    else
        clone_with_places(lifter, inst);
}

void lift_wave_barriers(Kernels *kernels, const Kernel *kernel)
{
    Lifter lifter = {{.visit = lift_inst}, study_uniformity(kernels->arena, kernel, kernel->entry)};
    rewrite_body(kernels->module, kernel->entry, &lifter.cloner);
}
