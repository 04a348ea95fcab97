/* Lanes that left a loop at different trips start its backward sweep at different trips, and so never agree on an
 * address that follows the counter. Here they all start where the highest does, and each idles until its own trip. The
 * wave makes no more trips for that. */
#include "analysis/range.h"
#include "kernel/reduce/sums.h"

typedef struct TripAligner {
    Cloner cloner;
    Marks chosen;
} TripAligner;

/* Whether lanes that are on one trip are likely to agree on where `call` adds. */
static bool follows_counter(Summer *summer, const Inst *call, const Inst *loop)
{
    Values conditions = {0};
    if (!can_wait(summer, call, loop, &conditions))
        return false;
    FOR_EACH (i, conditions)
        if (conditions.items[i] != loop->operands.items[LOOP_START] && !seems_shared(summer, conditions.items[i]))
            return false;
    return true;
}

static bool gains_by_aligning(Summer *summer, const Inst *loop)
{
    const Value *start = loop->operands.items[LOOP_START];
    if (loop->counter.test != OP_GREATER_EQUAL || loop->counter.step != -1 || start->type->scalar != SCALAR_INT ||
        !is_number(loop->regions[0]->yields.items[0], 1) || most_trips(loop) < FEWEST_BATCHED_TRIPS ||
        seems_shared(summer, start) || !seems_shared(summer, loop->operands.items[LOOP_END]))
        return false;
    FOR_NESTED (inst, loop->regions[0])
        if (follows_counter(summer, inst, loop))
            return true;
    return false;
}

static void align_inst(Cloner *cloner, Inst *inst)
{
    if (!is_marked(&((TripAligner *)cloner)->chosen, inst->serial)) {
        clone_inst(cloner, inst);
        return;
    }
    Builder *builder = cloner->builder;
    Module *module = builder->module;
    builder_follow(builder, inst);
    Values x = cloned_all(cloner, inst->operands), params = {0};
    Value *start = name_value(x.items[LOOP_START], intern(module->context, "own_start"), true);
    Value *highest = build_built_in(builder, BUILT_IN_WAVE_MAX, start->type, VALUES(start));
    Inst *loop = build_loop(builder, name_value(highest, intern(module->context, "wave_start"), true), inst->counter,
                            x.items[LOOP_END]);
    loop->hints = inst->hints;
    PUSH(builder_scratch(builder), params, loop->regions[0]->params.items[0]);
    for (size_t i = LOOP_CARRIED; i < x.count; i++)
        PUSH(builder_scratch(builder), params, add_carried(module, loop, x.items[i]));
    builder_enter(builder, loop->regions[0]);
    Inst *branch = build_inst(builder, OP_IF, VALUES(build2(builder, OP_LESS_EQUAL, params.items[0], start)));
    builder_enter(builder, branch->regions[0]);
    Values yields = clone_region(cloner, inst->regions[0], params);
    builder_leave(builder);
    builder_leave(builder);
    for (size_t i = 1; i < params.count; i++)
        set_next(params.items[i], name_value(add_if_result(module, branch, yields.items[i], params.items[i]),
                                             params.items[i]->name, params.items[i]->named_by_user));
    bind_values(cloner, inst->results, loop->results);
}

void align_trips(Summer *summer, Function *function)
{
    Kernels *kernels = summer->kernels;
    TripAligner aligner = {{.visit = align_inst}, marks_in(kernels->arena)};
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_LOOP && gains_by_aligning(summer, inst))
            set_mark(&aligner.chosen, inst->serial);
    if (!aligner.chosen.count)
        return;
    rewrite_body(kernels->module, function, &aligner.cloner);
    summer->uniformity = study_uniformity(kernels->arena, summer->kernel, function);
}
