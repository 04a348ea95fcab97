/* The threads that run a loop together are all on the same trip, and the source may count on that: for an index among
 * descriptors, which must be the same in all of them, or for a texel offset, which must be a constant once the loop is
 * unrolled. A backward form in which each thread is on a trip of its own breaks both. */
#include "analysis/live.h"
#include "analysis/uniformity.h"
#include "diff/loops/loops.h"
#include "ir/kernel.h"
#include "ir/lookup.h"

typedef struct Lockstep {
    const Reversal *reversal;
    bool counts_offsets;
    Map sources; /* function → what sources_in gave for its body */
} Lockstep;

/* A Linear has no body where a rule stands for it, so its source is read. */
static const Function *primal_callee(const Reversal *reversal, const Inst *call)
{
    const Linear *linear = map_get(&reversal->transposer->differ->linears, call->callee);
    return linear ? linear->source : call->callee;
}

static void mark_arguments(const Lockstep *lockstep, Liveness *sources, const Inst *call)
{
    const Function *callee = primal_callee(lockstep->reversal, call);
    const Liveness *inside = map_get(&lockstep->sources, callee);
    for (size_t i = 0, param = 0; inside && i < call->operands.count; i++)
        if ((callee == call->callee || !function_input(call->callee, i)->is_tangent) &&
            is_live(inside, callee->body->params.items[param++]))
            mark_live(sources, VALUES(call->operands.items[i]));
}

/* Marks all that such an index or offset in the region is computed from. */
static Liveness *sources_in(const Lockstep *lockstep, const Region *region)
{
    Module *module = lockstep->reversal->module;
    Liveness *sources = NEW(lockstep->reversal->scratch, Liveness);
    *sources = liveness_in(lockstep->reversal->scratch, region);
    sources->ignores_control = true;
    FOR_NESTED (inst, region) {
        if (inst->op == OP_ELEMENT && holds_descriptors(inst->operands.items[0]) && !module->has_nonuniform_indices)
            mark_live(sources, values_from(inst->operands, 1));
        Value *offset = lockstep->counts_offsets ? lookup_of(module, inst).offset.value : NULL;
        if (offset)
            mark_live(sources, VALUES(offset));
        if (inst->op == OP_CALL)
            mark_arguments(lockstep, sources, inst);
    }
    return sources;
}

static bool has_sources_in_state(const Reversal *reversal, bool counts_offsets)
{
    Lockstep lockstep = {reversal, counts_offsets, {.arena = reversal->scratch}};
    const Region *body = reversal->loop->regions[0];
    CallWalk walk = call_walk(reversal->scratch, (Route){0});
    FOR_NESTED (inst, body) {
        if (inst->op != OP_CALL)
            continue;
        FOR_STEPS (walk, primal_callee(reversal, inst))
            if (walk.step == AT_END && walk.function->body)
                map_put(&lockstep.sources, walk.function, sources_in(&lockstep, walk.function->body));
    }
    return any_marked(&sources_in(&lockstep, body)->marks, body->params);
}

bool needs_lockstep(const Reversal *reversal)
{
    return has_sources_in_state(reversal, true);
}

/* The compiler itself refuses an offset. */
void refuse_lost_lockstep(const Reversal *reversal)
{
    if (!has_sources_in_state(reversal, false))
        return;
    Uniformity uniformity = study_uniformity(reversal->scratch, NULL, reversal->transposer->linear->function);
    if (variation_of_control(&uniformity, reversal->loop) == VARIES)
        refuse(
            reversal->transposer->differ, reversal->loop->span,
            "threads may leave this loop at different times, so going backward they would differ in its index into "
            "an array of resources",
            "mark the index with NonUniformResourceIndex, or in GLSL with nonuniformEXT; or give the loop a constant "
            "count, and skip iterations with 'continue'");
}
