/* Before differentiation: makes the accessors, and refuses the uses of twinned resources that get none. */
#include "ir/signature.h"
#include "ir/source_form.h"
#include "kernel/state.h"
#include "opt/simplify.h"

void find_stores(Kernels *kernels, const Function *function, Map *stores, Map *seen)
{
    if (!function || map_number(seen, function))
        return;
    map_put_number(seen, function, 1);
    find_stores(kernels, function->primal, stores, seen);
    find_stores(kernels, function->substitute, stores, seen);
    for (const Inst *inst = function->body ? function->body->first : NULL; inst;
         inst = next_nested(inst, function->body)) {
        Global *global = written_global(kernels->arena, inst);
        if (global && !map_get(stores, global))
            map_put(stores, global, inst);
        if (inst->op == OP_CALL)
            find_stores(kernels, inst->callee, stores, seen);
    }
}

static void refuse_twinned(Kernels *kernels, const Inst *inst, const Global *global)
{
    if (!twin_of(global))
        return;
    bool samples = is_built_in(inst, "Sample SampleLevel SampleBias SampleGrad texture textureLod textureGrad");
    refuse_use(
        kernels, inst->span,
        format_string(kernels->arena, "'%s' has a twin, and this use of it has no rule: not supported", global->name),
        samples ? "declare the sampler's state, as in [SamplerMode(bilinear, clamp)], and give no offset"
                : "use plain loads and stores, on the resource itself");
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
    bool combines = callee->is_built_in && callee->result->kind == TYPE_RESOURCE;
    return is_size_query(inst) || combines || has_rules(callee) || callee->no_diff;
}

/* At any depth. */
static bool writes_through_reference(const Inst *inst, Map *seen)
{
    const Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    if (!callee || !callee->body)
        return (inst_effects(inst) & EFFECT_WRITES) && inst->operands.count &&
               defined_by(inst->operands.items[0], OP_ELEMENT) &&
               !defined_by(place_root(inst->operands.items[0]), OP_GLOBAL) &&
               place_root(inst->operands.items[0])->type->is_reference;
    if (map_number(seen, callee))
        return false;
    map_put_number(seen, callee, 1);
    FOR_NESTED (inner, callee->body)
        if (writes_through_reference(inner, seen))
            return true;
    return false;
}

/* What is left of a twinned resource's uses, after those that have rules. */
static void check_other_use(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    if (inst->op == OP_GLOBAL && inst->global->memory && inst->global->memory->is_twin)
        refuse_use(kernels, inst->span,
                   format_string(kernels->arena, "the twin '%s' is used by the code that is differentiated",
                                 inst->global->name),
                   "leave the twin to the derivative, or use it in a kernel of its own");
    if (inst->op == OP_CALL && exposer->group && has_rules(inst->callee) &&
        needs_whole_view(kernels, inst->callee, &(Map){.arena = kernels->arena}))
        refuse_use(
            kernels, inst->span,
            format_string(kernels->arena,
                          "'%s' has a rule and uses memory that changes, in a kernel with barriers: not supported",
                          inst->callee->stem),
            "move those uses out of it");
    if (exposer->addresses.kernel && kernels->has_backward &&
        writes_through_reference(inst, &(Map){.arena = kernels->arena}))
        refuse_use(kernels, inst->span,
                   "a store through a buffer reference that is computed is not supported in a backward kernel, which "
                   "could not tell what it overwrites",
                   "make the reference a member of the push constants or of a uniform block");
    const Global *touched = inst->op == OP_CALL ? NULL : touched_global(kernels->arena, inst);
    if (touched && type_is_texture(touched->type))
        refuse_twinned(kernels, inst, touched);
    if (inst->op == OP_LOAD || may_take_resource(inst))
        return;
    refuse_twinned_among(kernels, inst, inst->operands);
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        refuse_twinned_among(kernels, inst, inst->regions[i]->yields);
}

static void expose_inst(Cloner *cloner, Inst *inst)
{
    Exposer *exposer = (Exposer *)cloner;
    if (expose_phases(exposer, inst) || expose_texel(exposer, inst) || expose_sample(exposer, inst) ||
        expose_words(exposer, inst) || expose_access(exposer, inst) || expose_wave(exposer, inst) ||
        expose_quad(exposer, inst))
        return;
    check_other_use(exposer, inst);
    clone_inst(cloner, inst);
}

static bool is_of_interest(const Inst *inst)
{
    if (inst->op == OP_GLOBAL)
        return is_followed(inst->global) || is_followed(inst->global->referent) ||
               (inst->global->memory && inst->global->memory->is_twin);
    return inst->op == OP_CALL &&
           (inst->callee->uses_wave || (inst->callee->is_built_in && inst->callee->effects == EFFECT_READS));
}

/* The first global with a twin that it uses, at any depth; or NULL. */
static const Global *find_twinned(const Function *function, Map *seen)
{
    while (function->primal)
        function = function->primal;
    if (!function->body || map_number(seen, function))
        return NULL;
    map_put_number(seen, function, 1);
    FOR_NESTED (inst, function->body) {
        const Global *found = inst->op == OP_CALL ? find_twinned(inst->callee, seen) : NULL;
        if (found || (inst->op == OP_GLOBAL && twin_of(inst->global)))
            return found ? found : inst->global;
    }
    return NULL;
}

/* `function` is to be differentiated. If it is a derivative itself, one twin would have to serve both orders. */
static void check_order(Kernels *kernels, const Function *function, const Span *span)
{
    const Global *global = function->primal ? find_twinned(function, &(Map){.arena = kernels->arena}) : NULL;
    if (global)
        refuse_use(kernels, span,
                   format_string(kernels->arena,
                                 "a second derivative of code that uses '%s', which has a twin, is not supported",
                                 global->name),
                   "load its values outside the inner derivative, and pass them in as parameters");
}

static void expose_callees(Kernels *kernels, const Function *function)
{
    FOR_NESTED (inst, function->body) {
        if (inst->op != OP_CALL)
            continue;
        check_order(kernels, inst->callee, inst->span);
        expose_function(kernels, inst->callee);
    }
}

static void make_accessors(Kernels *kernels, Function *function, const Kernel *kernel)
{
    Module *module = kernels->module;
    simplify(module, function, "inlining");
    forward_own_stores(kernels, function);
    if (kernels->has_backward)
        hoist_invariant_loads(kernels, function);
    simplify(module, function, "moving loads");
    keep_lanes_together(kernels, function);
    Exposer exposer = {
        {.visit = expose_inst}, kernels, study_addresses(kernels, kernel), .words = {.arena = kernels->arena}};
    if (kernel && kind_is_backward(kernel->replacement->kind))
        exposer.group = open_group(&exposer, kernel, function);
    FOR_NESTED (inst, function->body)
        if (!kernel && inst->op == OP_GLOBAL)
            map_put_number(&kernels->used_in_callees, inst->global, 1);
    FOR_EACH (i, function->body->yields)
        if (twin_of(resource_behind(kernels, function->body->yields.items[i])))
            refuse_use(
                kernels, function->span,
                format_string(kernels->arena, "'%s' returns a resource that has a twin: not supported", function->stem),
                "use the resource by its own name");
    rewrite_body(module, function, &exposer.cloner);
    if (exposer.group)
        promote_variables(module, function);
    function->summarized = false;
}

void expose_function(Kernels *kernels, Function *function)
{
    if (!function || map_number(&kernels->exposed, function))
        return;
    map_put_number(&kernels->exposed, function, 1);
    if (function->primal)
        check_order(kernels, function->primal, function->span);
    expose_function(kernels, function->primal);
    expose_function(kernels, function->substitute);
    if (!function->body || function->is_built_in || function->no_diff ||
        (function->forward_rule && function->backward_rule))
        return;
    inline_calls(kernels, function, false);
    bool has_work = false;
    expose_callees(kernels, function);
    FOR_NESTED (inst, function->body)
        has_work |= is_of_interest(inst);
    if (has_work)
        make_accessors(kernels, function, NULL);
}

static void expose_kernel(Kernels *kernels, Kernel *kernel)
{
    map_put_number(&kernels->exposed, kernel->entry, 1);
    inline_calls(kernels, kernel->entry, true);
    find_stores(kernels, kernel->entry, &kernels->stores, &(Map){.arena = kernels->arena});
    FOR_EACH (i, kernel->bound)
        kernel->bound.items[i]->memory->is_unchanged = !map_get(&kernels->stores, kernel->bound.items[i]);
    if (kernel->replacement->primal) {
        expose_callees(kernels, kernel->entry);
        make_accessors(kernels, kernel->entry, kernel);
        return;
    }
    simplify(kernels->module, kernel->entry, "inlining");
    forward_own_stores(kernels, kernel->entry);
    simplify(kernels->module, kernel->entry, "forwarding stores");
    add_write_once_checks(kernels, kernel);
}

Kernels *expose_memory(Module *module, Dialect dialect, KernelOptions options)
{
    Arena *arena = module->arena;
    Map empty = {.arena = arena}, seen = empty;
    Kernels *kernels = NEW(arena, Kernels);
    bool is_hlsl = dialect.language == LANGUAGE_HLSL;
    *kernels = (Kernels){.module = module,
                         .arena = arena,
                         .dialect = dialect,
                         .is_hlsl = is_hlsl,
                         .options = options,
                         .has_neighbours = is_hlsl || !module->is_compute || module->has_derivative_group};
    kernels->made = kernels->exposed = kernels->stores = kernels->used_in_callees = empty;
    kernels->accessor_of = kernels->markers = kernels->groups = kernels->needed = empty;
    Functions derivatives = module_derivatives(module);
    FOR_EACH (i, derivatives) {
        kernels->has_forward |= !kind_is_backward(derivatives.items[i]->kind);
        kernels->has_backward |= kind_is_backward(derivatives.items[i]->kind);
        find_stores(kernels, derivatives.items[i], &kernels->stores, &seen);
    }
    FOR_EACH (i, module->kernels)
        find_stores(kernels, module->kernels.items[i]->entry, &kernels->stores, &seen);
    FOR_EACH (i, module->kernels)
        expose_kernel(kernels, module->kernels.items[i]);
    FOR_EACH (i, derivatives)
        expose_function(kernels, derivatives.items[i]);
    if (kernels->is_hlsl && options.atomics == ATOMICS_NATIVE)
        refuse_use(kernels, NULL, "--atomics native is not supported for HLSL, which has no atomic sum of floats",
                   "leave the option out");
    declare_twins(kernels);
    if (!has_errors(module->context))
        define_accessors(kernels);
    return kernels;
}
