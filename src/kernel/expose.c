/* Before differentiation: makes the accessors. */
#include "ir/signature.h"
#include "ir/source_form.h"
#include "kernel/access/access.h"
#include "kernel/access/cells.h"
#include "kernel/access/words.h"
#include "kernel/atomics/atomics.h"
#include "kernel/checks.h"
#include "kernel/fragment/fragment.h"
#include "kernel/group/group.h"
#include "kernel/inlining.h"
#include "kernel/inplace/inplace.h"
#include "opt/simplify.h"

static void note_stores(Kernels *kernels, const Effects *effects)
{
    FOR_EACH (i, effects->named)
        if (use_of(effects, effects->named.items[i]).writing >= WRITTEN_UNSEEN)
            map_put_number(&kernels->stores, effects->named.items[i], 1);
    FOR_EACH (i, effects->named) {
        const Memory *memory = effects->named.items[i]->memory;
        for (size_t k = 0; memory && k < memory->aliased.count; k++)
            if (map_number(&kernels->stores, memory->aliased.items[k]))
                map_put_number(&kernels->stores, effects->named.items[i], 1);
    }
}

static void expose_inst(Cloner *cloner, Inst *inst)
{
    Exposer *exposer = (Exposer *)cloner;
    if (expose_phases(exposer, inst) || expose_texel(exposer, inst) || expose_sample(exposer, inst) ||
        expose_words(exposer, inst) || expose_access(exposer, inst) || expose_wave(exposer, inst) ||
        expose_quad(exposer, inst) || expose_subpass_load(exposer, inst))
        return;
    check_other_use(exposer, inst);
    clone_inst(cloner, inst);
}

static bool is_of_interest(Kernels *kernels, const Inst *inst)
{
    if (inst->op == OP_GLOBAL)
        return is_followed(memory_named(inst)) || (inst->global->memory && inst->global->memory->is_twin);
    if (built_in_rule(inst) == RULE_SAMPLE)
        return true;
    return inst->op == OP_CALL &&
           ((inst->callee->is_built_in && inst->callee->effects == EFFECT_READS) || is_found_at(&kernels->waves, inst));
}

static void make_accessors(Kernels *kernels, Function *function, Kernel *kernel)
{
    Module *module = kernels->module;
    bool is_backward = is_backward_kernel(kernel);
    bool may_work_in_place = is_backward && !kernel->fragment;
    redirect_aliases(kernels, function);
    if (may_work_in_place)
        localize_globals(kernels, function);
    simplify(module, function, "inlining");
    if (is_backward) {
        check_stores_are_known(kernels, function);
        widen_wave_barriers(kernels, kernel);
    }
    if (may_work_in_place)
        replace_trees(kernels, kernel);
    replace_exchange_loops(kernels, function);
    if (kernel && !kernel->fragment)
        settle_group_extrema(kernels, kernel);
    note_twinned_reads(kernels, function);
    clamp_to_formats(kernels, function);
    forward_own_stores(kernels, function);
    if (kernels->has_backward)
        hoist_invariant_loads(kernels, function);
    simplify(module, function, "moving loads");
    if (may_work_in_place) {
        recall_group_stores(kernels, kernel);
        recall_overwritten(kernels, kernel);
        settle_extrema(kernels, kernel);
    }
    keep_lanes_together(kernels, function);
    Exposer exposer = {{.visit = expose_inst}, kernels, .addresses = study_addresses(kernels, kernel, function)};
    exposer.unordered_stores = may_work_in_place ? find_unordered_stores(kernels, kernel) : marks_in(kernels->arena);
    follow_words(&exposer, kernel, function);
    if (is_backward) {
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
    /* Their gradients have their places in the order now, so the loads themselves may move. */
    FOR_EACH (i, kernels->versions)
        kernels->versions.items[i]->global->memory->is_unchanged = true;
}

/* Whether a derivative may be made from its body. */
static bool is_differentiated(const Function *function)
{
    return !function->is_built_in && !function->no_diff && !(function->rules.forward && function->rules.backward);
}

static bool has_work(Kernels *kernels, const Function *function)
{
    FOR_NESTED (inst, function->body)
        if (is_of_interest(kernels, inst))
            return true;
    return false;
}

/* Exposes all that `root` leads to, callees first. An entry point itself is left to expose_kernel. */
static void expose_from(Kernels *kernels, const Function *root, const Kernel *kernel)
{
    CallWalk *walk = &kernels->exposing;
    if (root->primal && !was_reached(walk, root))
        check_order(kernels, root->primal, root->span);
    FOR_STEPS (*walk, root) {
        Function *function = walk->function;
        bool is_helper = function->body && !(kernel && function == kernel->entry);
        if (walk->step == AT_START && is_helper)
            inline_calls(kernels, function, false);
        if (walk->step == AT_INSTRUCTION && walk->inst->op == OP_CALL)
            check_order(kernels, walk->inst->callee, walk->inst->span);
        if (walk->step == AT_END && is_helper && has_work(kernels, function))
            make_accessors(kernels, function, NULL);
    }
}

static void start_kernel(Kernels *kernels, Kernel *kernel)
{
    if (kernel->fragment) {
        surround_shader(kernels, kernel);
        return;
    }
    Builder builder = builder_at(kernels->module, kernel->entry->body, kernel->entry->body->first);
    builder.span = kernel->entry->span;
    inline_initializers(&builder, kernel);
}

static void expose_kernel(Kernels *kernels, Kernel *kernel)
{
    if (is_backward_kernel(kernel) && !kernel->fragment)
        merge_copies(kernels, kernel);
    inline_calls(kernels, kernel->entry, true);
    if (kernel->fragment)
        guard_stores(kernels, kernel);
    Effects effects = effects_of(kernels->arena, kernel->entry, EDGES_DIFFERENTIATED);
    note_stores(kernels, &effects);
    FOR_EACH (i, kernel->bound)
        kernel->bound.items[i]->memory->is_unchanged = !map_number(&kernels->stores, kernel->bound.items[i]);
    if (kernel->replacement->primal) {
        expose_from(kernels, kernel->entry, kernel);
        make_accessors(kernels, kernel->entry, kernel);
        return;
    }
    simplify(kernels->module, kernel->entry, "inlining");
    forward_own_stores(kernels, kernel->entry);
    simplify(kernels->module, kernel->entry, "forwarding stores");
    add_write_once_checks(kernels, kernel);
}

static void survey(Kernels *kernels, Functions derivatives)
{
    Arena *scratch = arena_create_under(kernels->arena);
    FOR_EACH (i, derivatives) {
        kernels->has_forward |= !kind_is_backward(derivatives.items[i]->kind);
        kernels->has_backward |= kind_is_backward(derivatives.items[i]->kind);
    }
    Effects effects = effects_of_all(scratch, derivatives, (Route){.edges = EDGES_DIFFERENTIATED});
    note_stores(kernels, &effects);
    kernels->needs_forward_rules = effects.has_forward_derivative;
    kernels->decodes_bits = effects.makes_floats;
    kernels->has_bits = effects.casts_bits || effects.has_unread_code;
    FOR_EACH (i, effects.named)
        kernels->has_words |= has_followed_words(effects.named.items[i]);
    FOR_EACH (i, kernels->module->kernels) {
        effects = effects_of(scratch, kernels->module->kernels.items[i]->entry, EDGES_DIFFERENTIATED);
        note_stores(kernels, &effects);
    }
    arena_destroy(scratch);
}

Kernels *expose_memory(Module *module, Dialect dialect, KernelOptions options)
{
    Arena *arena = module->arena;
    Map empty = {.arena = arena};
    Kernels *kernels = NEW(arena, Kernels);
    bool is_hlsl = dialect.language == LANGUAGE_HLSL;
    *kernels = (Kernels){.module = module,
                         .arena = arena,
                         .dialect = dialect,
                         .is_hlsl = is_hlsl,
                         .options = options,
                         .has_neighbours = is_hlsl || module->stage != STAGE_COMPUTE || module->has_derivative_group};
    kernels->made = kernels->stores = kernels->used_in_callees = empty;
    kernels->accessor_of = kernels->markers = kernels->groups = kernels->needed = empty;
    kernels->first_reads = kernels->settled = empty;
    kernels->packer = (Packer){module->types, module->placings, is_hlsl, true, empty};
    kernels->waves = search_for_waves(arena);
    FOR_EACH (i, module->kernels)
        start_kernel(kernels, module->kernels.items[i]);
    Functions derivatives = module_derivatives(module);
    survey(kernels, derivatives);
    kernels->exposing = call_walk(arena, (Route){EDGES_DIFFERENTIATED, .visits = is_differentiated});
    FOR_EACH (i, module->kernels)
        expose_kernel(kernels, module->kernels.items[i]);
    FOR_EACH (i, derivatives)
        expose_from(kernels, derivatives.items[i], NULL);
    if (kernels->is_hlsl && options.atomics == ATOMICS_NATIVE)
        refuse_use(kernels, NULL, "--atomics native is not supported for HLSL, which has no atomic sum of floats",
                   "leave the option out");
    give_words_room(kernels);
    choose_views(kernels);
    if (!has_errors(module->context))
        define_accessors(kernels);
    return kernels;
}
