/* After differentiation: inlines the accessors, and turns snapshots back into group memory. */
#include "kernel/access/access.h"
#include "kernel/atomics/atomics.h"
#include "kernel/checks.h"
#include "kernel/fragment/fragment.h"
#include "kernel/group/group.h"
#include "kernel/pages.h"
#include "kernel/reduce/reduce.h"
#include "opt/simplify.h"

static bool is_accessor_call(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->access.is_accessor;
}

typedef struct AccessorInliner {
    Cloner cloner;
    Kernels *kernels;
} AccessorInliner;

static void inline_accessor(Cloner *cloner, Inst *inst)
{
    if (inst->op == OP_CALL && is_word_sum(inst->callee)) {
        Access word = cell_of_atomic(builder_scratch(cloner->builder), inst);
        word.path = cloned_all(cloner, word.path);
        build_sum_by_exchange(((AccessorInliner *)cloner)->kernels, cloner->builder, word,
                              cloned(cloner, LAST(inst->operands)));
        return;
    }
    if (inst->op == OP_CALL && inst->callee->access.only_adds && is_number(cloned(cloner, LAST(inst->operands)), 0))
        return;
    if (!is_accessor_call(inst)) {
        clone_inst(cloner, inst);
        return;
    }
    const Region *body = inst->callee->body;
    FOR_EACH (i, inst->operands)
        bind_unnamed(cloner, body->params.items[i], cloned(cloner, inst->operands.items[i]));
    bind_values(cloner, inst->results, clone_region(cloner, body, NO_VALUES));
}

/* `stage` is STAGE_UNSAID for a function that must be fit for any. */
static void inline_accessors(Kernels *kernels, Function *function, Stage stage)
{
    bool has_accessor = false;
    FOR_NESTED (inst, function->body)
        has_accessor |= is_accessor_call(inst) || (inst->op == OP_CALL && is_word_sum(inst->callee));
    if (!has_accessor)
        return;
    if (stage == STAGE_COMPUTE)
        sum_across_waves(kernels, function);
    else if (stage == STAGE_FRAGMENT)
        sum_across_pixels(kernels, function);
    rewrite_body(kernels->module, function, &(AccessorInliner){{.visit = inline_accessor}, kernels}.cloner);

    function->is_derived = true;
    simplify(kernels->module, function, "inlining accessors");
    FOR_NESTED (inst, function->body)
        check_fine_derivative(kernels, inst);
}

/* They have all been inlined. */
static void free_accessors_rules(const Kernels *kernels)
{
    FOR_EACH (i, kernels->accessors) {
        const Function *function = kernels->accessors.items[i]->function;
        if (function->rules.forward)
            drop_body(function->rules.forward);
        if (function->rules.backward)
            drop_body(function->rules.backward);
    }
}

/* `kernel` is NULL for the derivative of a plain function. */
static Stage stage_for_sums(const Module *module, const Kernel *kernel)
{
    if (kernel && kernel->fragment)
        return kernel->fragment->may_use_waves ? STAGE_FRAGMENT : STAGE_UNSAID;
    return kernel || module->stage == STAGE_COMPUTE ? STAGE_COMPUTE : STAGE_UNSAID;
}

void finish_memory(Kernels *kernels)
{
    Module *module = kernels->module;
    define_reducers(kernels);
    Map kernel_of = {.arena = kernels->arena};
    CallWalk walk = call_walk(kernels->arena, (Route){.visits = may_call_accessors});
    Functions derivatives = module_derivatives(module);
    FOR_EACH (i, module->kernels) {
        const Kernel *kernel = module->kernels.items[i];
        map_put(&kernel_of, kernel->replacement, kernel);
        if (kernel->fragment)
            finish_frame(kernels, kernel);
        if (map_get(&kernels->groups, kernel))
            gather_gradients(kernels, map_get(&kernels->groups, kernel));
    }
    /* A helper that several derivatives call takes the form that fits them all, so the least that is known goes first.
     */
    static const Stage order[] = {STAGE_UNSAID, STAGE_FRAGMENT, STAGE_COMPUTE};
    for (size_t k = 0; k < COUNT_OF(order) && kernels->accessors.count; k++)
        FOR_EACH (i, derivatives)
            if (stage_for_sums(module, map_get(&kernel_of, derivatives.items[i])) == order[k])
                FOR_STEPS (walk, derivatives.items[i])
                    if (walk.step == AT_END)
                        inline_accessors(kernels, walk.function, order[k]);
    lower_pages(kernels);
    FOR_EACH (i, module->kernels) {
        const Kernel *kernel = module->kernels.items[i];
        const Group *group = map_get(&kernels->groups, kernel);
        if (group) {
            lower_phases(kernels, group, kernel->replacement);
            simplify(module, kernel->replacement, "lowering group memory");
            remove_needless_barriers(kernels, kernel);
            simplify(module, kernel->replacement, "removing barriers");
        } else if (kernels->ownership_tests.count) {
            test_ownership_first(kernels, kernel);
        }
        check_reads(kernels, kernel->replacement, kernel);
        check_group_capacity(kernels, kernel);
    }
    for (size_t i = 0; i < derivatives.count && kernels->accessors.count; i++)
        if (!map_get(&kernel_of, derivatives.items[i]))
            check_reads(kernels, derivatives.items[i], NULL);
    settle_tape_buffer(kernels);
    warn_of_flat_resources(kernels);
    free_accessors_rules(kernels);
}
