/* Before differentiation: makes the accessors. */
#include "analysis/calls.h"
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
        if (inst->op != OP_CALL)
            continue;
        find_stores(kernels, inst->callee, stores, seen);
        for (size_t i = 0; inst->callee->reach && i < inst->callee->reach->written.count; i++)
            if (!map_get(stores, inst->callee->reach->written.items[i]))
                map_put(stores, inst->callee->reach->written.items[i], inst);
    }
}

static void expose_inst(Cloner *cloner, Inst *inst)
{
    Exposer *exposer = (Exposer *)cloner;
    watch_stored_bits(exposer, inst);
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
        return is_followed(memory_named(inst)) || (inst->global->memory && inst->global->memory->is_twin);
    return inst->op == OP_CALL &&
           (inst->callee->uses_wave || (inst->callee->is_built_in && inst->callee->effects == EFFECT_READS));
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

static void make_accessors(Kernels *kernels, Function *function, Kernel *kernel)
{
    Module *module = kernels->module;
    bool is_backward_kernel = kernel && kind_is_backward(kernel->replacement->kind);
    simplify(module, function, "inlining");
    if (is_backward_kernel) {
        check_stores_are_known(kernels, function);
        widen_wave_barriers(kernels, kernel);
    }
    note_twinned_reads(kernels, function);
    clamp_to_formats(kernels, function);
    forward_own_stores(kernels, function);
    if (kernels->has_backward)
        hoist_invariant_loads(kernels, function);
    simplify(module, function, "moving loads");
    keep_lanes_together(kernels, function);
    Exposer exposer = {{.visit = expose_inst},
                       kernels,
                       study_addresses(kernels, kernel, function),
                       .words = {.arena = kernels->arena}};
    if (is_backward_kernel) {
        kernel->skipped_axes = exposer.addresses.skipped >> AXES;
        exposer.group = open_group(&exposer, kernel, function);
    }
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

static bool has_bits(const Inst *inst, const void *unused)
{
    (void)unused;
    return casts_bits(inst) ||
           (inst->op == OP_GLOBAL ? is_twinned_words(memory_named(inst)) : inst->op == OP_CALL && inst->callee->reach);
}

static bool makes_floats_of_bits(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->results.count && type_is_float(inst->results.items[0]->type) &&
           (casts_bits(inst) || (inst->op == OP_CALL && inst->callee->reach));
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
                         .has_neighbours = is_hlsl || module->stage != STAGE_COMPUTE || module->has_derivative_group};
    kernels->made = kernels->exposed = kernels->stores = kernels->used_in_callees = empty;
    kernels->accessor_of = kernels->markers = kernels->groups = kernels->needed = empty;
    kernels->first_reads = empty;
    Functions derivatives = module_derivatives(module);
    FOR_EACH (i, derivatives) {
        kernels->has_forward |= !kind_is_backward(derivatives.items[i]->kind);
        kernels->has_backward |= kind_is_backward(derivatives.items[i]->kind);
        kernels->has_bits |= find_inst(module, derivatives.items[i], has_bits, NULL) != NULL;
        kernels->decodes_bits |= find_inst(module, derivatives.items[i], makes_floats_of_bits, NULL) != NULL;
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
