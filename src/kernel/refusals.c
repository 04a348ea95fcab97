/* The uses of twinned resources that no accessor stands for. */
#include "kernel/checks.h"
#include "kernel/inlining.h"

static void refuse_twinned(Kernels *kernels, const Inst *inst, const Global *global)
{
    for (uint32_t i = 0; global && global->members && i < global->type->count; i++)
        refuse_twinned(kernels, inst, global->members[i]);
    if (!twin_of(global) || refuse_sampling(kernels->module, inst))
        return;
    refuse_use(
        kernels, inst->span,
        format_string(kernels->arena, "'%s' has a twin, and this use of it has no rule: not supported", global->name),
        inst->op == OP_CALL || inst->op == OP_LOAD || inst->op == OP_STORE
            ? "use plain loads and stores, on the resource itself"
            : "choose among the values that resources give, or an index into an array of them, and not among the "
              "resources");
}

static void refuse_twinned_among(Kernels *kernels, const Inst *inst, Values values)
{
    FOR_EACH (i, values)
        refuse_twinned(kernels, inst, resource_behind(kernels, values.items[i]));
}

/* Whether no gradient can be lost by its having a twinned resource. */
static bool may_take_resource(const Inst *inst)
{
    if (inst->op != OP_CALL)
        return inst->op == OP_ELEMENT;
    const Function *callee = inst->callee;
    bool combines = family_of(callee->built_in) == FAMILY_RESOURCE && callee->result->kind == TYPE_RESOURCE;
    return is_size_query(inst) || combines || has_rules(callee) || callee->no_diff;
}

void check_stores_are_known(Kernels *kernels, const Function *entry)
{
    Effects effects = effects_of(kernels->arena, entry, EDGES_DIFFERENTIATED);
    const Inst *store = effects.nameless_store;
    /* With no gradient to send, a backward kernel reads nothing that the store could have overwritten. */
    bool has_gradients = effects.has_rules || effects.stores_nameless_floats || effects.makes_bits;
    FOR_EACH (i, effects.named) {
        const Global *global = effects.named.items[i];
        has_gradients |= twin_of(global) && !is_shared(global) && use_of(&effects, global).writing;
    }
    if (!store || !has_gradients)
        return;
    bool is_reference = place_root(store->operands.items[0])->type->is_reference;
    refuse_use(
        kernels, store->span,
        format_string(
            kernels->arena,
            "a store through %s is not supported in a backward kernel, which could not tell what it overwrites",
            is_reference ? "a buffer reference that is computed" : "a resource that is chosen as the shader runs"),
        is_reference ? "make the reference a member of the push constants or of a uniform block"
                     : "store to each resource by its own name");
}

void check_other_use(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    if (inst->op == OP_GLOBAL && inst->global->memory && inst->global->memory->is_twin)
        refuse_use(kernels, inst->span,
                   format_string(kernels->arena, "the twin '%s' is used by the code that is differentiated",
                                 inst->global->name),
                   "leave the twin to the derivative, or use it in a kernel of its own");
    CallSearch changes = search_for_changes(kernels, kernels->arena);
    if (inst->op == OP_CALL && exposer->group && has_rules(inst->callee) && is_found_in(&changes, inst->callee))
        refuse_use(
            kernels, inst->span,
            format_string(kernels->arena,
                          "'%s' has a rule and uses memory that changes, in a kernel with barriers: not supported",
                          inst->callee->stem),
            "move those uses out of it");
    const Global *touched = inst->op == OP_CALL ? NULL : touched_global(kernels->arena, inst);
    if (touched && type_is_texture(bound_type(touched)))
        refuse_twinned(kernels, inst, touched);
    if (inst->op == OP_LOAD || may_take_resource(inst))
        return;
    refuse_twinned_among(kernels, inst, inst->operands);
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        refuse_twinned_among(kernels, inst, inst->regions[i]->yields);
}

static bool names_twinned(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_GLOBAL && twin_of(memory_named(inst));
}

void check_order(Kernels *kernels, const Function *function, const Span *span)
{
    const Inst *use =
        function->primal ? find_inst(kernels->module, function, EDGES_DIFFERENTIATED, names_twinned, NULL) : NULL;
    const Global *global = use ? memory_named(use) : NULL;
    if (global)
        refuse_use(kernels, span,
                   format_string(kernels->arena,
                                 "a second derivative of code that uses '%s', which has a twin, is not supported",
                                 global->name),
                   "load its values outside the inner derivative, and pass them in as parameters");
}
