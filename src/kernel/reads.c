/* A backward derivative computes its values again, so it must not need what its primal has overwritten. */
#include "analysis/live.h"
#include "ir/signature.h"
#include "kernel/checks.h"
#include "kernel/inlining.h"
#include "kernel/inplace/inplace.h"

static bool is_stored_to(const Effects *effects, const Global *global)
{
    return use_of(effects, global).writing >= WRITTEN_UNSEEN;
}

/* Only a kernel's backward sweep has barriers, which gradients need to pass between threads. */
static void check_barriers(Kernels *kernels, const Effects *effects)
{
    const Inst *barrier = effects->barrier;
    for (size_t i = 0; barrier && i < kernels->accessors.count; i++) {
        const Accessor *accessor = kernels->accessors.items[i];
        if (!accessor->kind->only_adds || !is_stored_to(effects, accessor->global))
            continue;
        refuse_use(kernels, barrier->span,
                   format_string(kernels->arena,
                                 "gradients through '%s' and a barrier are not supported outside an entry point",
                                 accessor->global->name),
                   "differentiate the whole kernel, as with --bwd main");
        return;
    }
}

static bool discards_outside(const Inst *inst, const void *body)
{
    return inst->op == OP_DISCARD && !region_within(inst->parent, body);
}

/* A backward derivative runs on after a discard in a helper, and would take gradients for stores that never happened.
 */
static void check_discards(Kernels *kernels, const Function *primal, const Effects *effects)
{
    const Module *module = kernels->module;
    const Inst *discard = module->discards_go_on
                              ? effects->discard
                              : find_inst(module, primal, EDGES_DIFFERENTIATED, discards_outside, primal->body);
    for (size_t i = 0; discard && i < module->twinned.count; i++)
        if (is_stored_to(effects, module->twinned.items[i])) {
            refuse_use(kernels, discard->span,
                       format_string(kernels->arena,
                                     "a store to '%s', which has a twin, may follow this discard: not supported in a "
                                     "backward derivative",
                                     module->twinned.items[i]->name),
                       "return the value, and store it outside the differentiated function");
            return;
        }
}

/* A user's backward rule answers for itself. */
static bool is_no_users_rule(const Function *function)
{
    return !function->body || function->generated || !(function->effects & EFFECT_WRITES);
}

static void refuse_overwriting(Kernels *kernels, const Global *global, const Span *store, const Span *load,
                               const char *way_out)
{
    Context *context = kernels->module->context;
    report_error(context, store,
                 "this store to '%s' may overwrite a value that the backward derivative must read again", global->name);
    report_note(context, load, "'%s' is read here", global->name);
    report_note(context, NULL, "%s; or, if no element is written after it has been read, mark '%s' [WriteOnce]",
                way_out, global->name);
}

static void check_version(Kernels *kernels, const Version *version, const Effects *effects)
{
    Context *context = kernels->module->context;
    const Global *global = version->global->memory->original;
    Saved *saved = global->memory->saved;
    GlobalUse use = use_of(effects, version->global);
    if (!use.is_read) { /* It may still be asked for its size, which the resource can tell as well. */
        version->global->name = global->name;
        return;
    }
    if (version->raced_at) {
        report_warning(context, version->raced_at,
                       "another thread may store to '%s' where this one reads it, with no barrier between",
                       global->name);
        report_note(context, NULL, "the gradient is right only if none does; else store to a second buffer");
    }
    if (version->age == AGE_OLD && !saved) {
        bool can_be_saved = global->memory->binding;
        refuse_overwriting(kernels, global, version->overwritten_at, use.read_at,
                           !can_be_saved ? "store to another resource"
                                         : format_string(kernels->arena,
                                                         "declare a copy like it, marked [Saved(%s)], and fill that "
                                                         "before the forward pass",
                                                         global->stem));
    } else if (version->age == AGE_OLD && saved->declaration && !saved->declaration->is_used) {
        saved->declaration->is_used = true;
        report_note(context, NULL,
                    "'%s' is overwritten, so the backward kernel reads a copy from before the forward pass: %s",
                    global->name, saved->place);
    }
}

void check_reads(Kernels *kernels, Function *derivative, const Kernel *kernel)
{
    Effects *own = NEW(kernels->arena, Effects);
    *own = effects_of_all(kernels->arena, (Functions){&derivative, 1, 0}, (Route){.visits = is_no_users_rule});
    if (kernel)
        map_put(&kernels->needed, kernel, own);
    if (!derivative->primal || !kind_is_backward(derivative->kind))
        return;
    Effects source = effects_of(kernels->arena, derivative->primal, EDGES_DIFFERENTIATED);
    if (!kernel) {
        check_barriers(kernels, &source);
        check_discards(kernels, derivative->primal, &source);
    }
    FOR_EACH (i, own->named) {
        const Global *global = own->named.items[i];
        const Memory *memory = global->memory;
        if (use_of(own, global).is_read && is_stored_to(&source, global) && memory && !memory->is_twin &&
            !memory->is_shared && !memory->is_write_once && (kernel || memory->twin))
            refuse_overwriting(kernels, global, use_of(&source, global).written_at, use_of(own, global).read_at,
                               "keep that value in a local variable, or store to another resource");
    }
    FOR_EACH (i, kernels->versions)
        if (kernels->versions.items[i]->kernel == kernel)
            check_version(kernels, kernels->versions.items[i], own);
}

void note_twinned_reads(Kernels *kernels, const Function *function)
{
    Liveness liveness = liveness_in(kernels->arena, function->body);
    liveness.stops_at_detach = true;
    mark_live(&liveness, function->body->yields);
    mark_effects(&liveness, EFFECT_WRITES);
    FOR_NESTED (inst, function->body) {
        const Global *global = read_global(kernels->arena, inst);
        if (!global && is_external(inst) && inst->operands.count && !is_size_query(inst))
            global = resource_behind(kernels, inst->operands.items[0]);
        bool gives_floats =
            inst->results.count && type_differential(kernels->module->types, inst->results.items[0]->type);
        if (twin_of(global) && gives_floats && is_live(&liveness, inst) && !map_get(&kernels->first_reads, global))
            map_put(&kernels->first_reads, global, inst->span);
    }
}

void warn_of_flat_resources(Kernels *kernels)
{
    Map sending = {.arena = kernels->arena};
    FOR_EACH (i, kernels->accessors) {
        const Accessor *accessor = kernels->accessors.items[i];
        if (accessor->global && accessor->function->access.has_active_call)
            map_put_number(&sending, accessor->global, 1);
    }
    FOR_EACH (i, kernels->module->twinned) {
        const Global *global = kernels->module->twinned.items[i];
        const Span *read = map_get(&kernels->first_reads, global);
        if (!read || twin_of(global)->is_mentioned || map_number(&sending, global) ||
            map_number(&kernels->stores, global))
            continue;
        report_warning(kernels->module->context, read,
                       "the gradient of '%s' is always zero: it reaches the results only through conditions, integers "
                       "or flat functions such as step and floor",
                       global->name);
        report_note(kernels->module->context, NULL,
                    "if it moves an edge in a picture, add --edges FUNCTION:PIXEL; else give it no twin");
    }
}
