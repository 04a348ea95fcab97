/* A backward derivative computes its values again, so it must not need what its primal has overwritten. */
#include "analysis/calls.h"
#include "analysis/live.h"
#include "ir/signature.h"
#include "kernel/state.h"

static void note_read(Kernels *kernels, Global *global, const Inst *inst, Map *reads, Globals *globals)
{
    if (global && global->memory && !global->memory->is_twin && !is_shared(global) && !map_get(reads, global)) {
        map_put(reads, global, inst);
        PUSH(kernels->arena, *globals, global);
    }
}

/* Notes the first instruction that reads each global. A user's backward rule answers for itself. */
static void find_reads(Kernels *kernels, const Function *function, Map *reads, Globals *globals)
{
    if (!function->body || map_get(reads, function) || (!function->generated && (function->effects & EFFECT_WRITES)))
        return;
    map_put(reads, function, function);
    FOR_NESTED (inst, function->body) {
        note_read(kernels, read_global(kernels->arena, inst), inst, reads, globals);
        const Reach *reach = inst->op == OP_CALL     ? inst->callee->reach
                             : inst->op == OP_GLOBAL ? inst->global->reach
                                                     : NULL;
        for (size_t i = 0; reach && i < reach->named.count; i++)
            note_read(kernels, reach->named.items[i], inst, reads, globals);
        if (inst->op == OP_CALL)
            find_reads(kernels, inst->callee, reads, globals);
    }
}

static bool waits_at_barrier(const Inst *inst, const void *unused)
{
    (void)unused;
    return synchronizes(inst);
}

/* Only a kernel's backward sweep has barriers, which gradients need to pass between threads. */
static void check_barriers(Kernels *kernels, const Function *primal, const Map *stores)
{
    const Inst *barrier = find_inst(kernels->module, primal, waits_at_barrier, NULL);
    for (size_t i = 0; barrier && i < kernels->accessors.count; i++) {
        const Accessor *accessor = kernels->accessors.items[i];
        if (!accessor->kind->only_adds || !map_get(stores, accessor->global))
            continue;
        refuse_use(kernels, barrier->span,
                   format_string(kernels->arena,
                                 "gradients through '%s' and a barrier are not supported outside an entry point",
                                 accessor->global->name),
                   "differentiate the whole kernel, as with --bwd main");
        return;
    }
}

static bool discards(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_DISCARD;
}

/* A backward derivative runs on after a discard in a helper, and would take gradients for stores that never happened.
 */
static void check_discards(Kernels *kernels, const Function *primal, const Map *stores)
{
    const Module *module = kernels->module;
    const Inst *discard = module->discards_go_on ? find_inst(module, primal, discards, NULL) : NULL;
    for (const Inst *inst = primal->body ? primal->body->first : NULL; inst && !discard;
         inst = next_nested(inst, primal->body))
        discard = inst->op == OP_CALL ? find_inst(module, inst->callee, discards, NULL) : NULL;
    for (size_t i = 0; discard && i < module->twinned.count; i++)
        if (map_get(stores, module->twinned.items[i])) {
            refuse_use(kernels, discard->span,
                       format_string(kernels->arena,
                                     "a store to '%s', which has a twin, may follow this discard: not supported in a "
                                     "backward derivative",
                                     module->twinned.items[i]->name),
                       "return the value, and store it outside the differentiated function");
            return;
        }
}

void check_reads(Kernels *kernels, const Function *derivative, const Kernel *kernel)
{
    Map *reads = NEW(kernels->arena, Map);
    Globals globals = {0};
    reads->arena = kernels->arena;
    find_reads(kernels, derivative, reads, &globals);
    if (kernel)
        map_put(&kernels->needed, kernel, reads);
    Map stores = {.arena = kernels->arena};
    if (!derivative->primal || !kind_is_backward(derivative->kind))
        return;
    find_stores(kernels, derivative->primal, &stores, &(Map){.arena = kernels->arena});
    if (!kernel) {
        check_barriers(kernels, derivative->primal, &stores);
        check_discards(kernels, derivative->primal, &stores);
    }
    FOR_EACH (i, globals) {
        const Global *global = globals.items[i];
        const Inst *store = map_get(&stores, global);
        if (!store || global->memory->is_write_once || (!kernel && !twin_of(global)))
            continue;
        Context *context = kernels->module->context;
        report_error(context, store->span,
                     "this store to '%s' may overwrite a value that the backward derivative must read again",
                     global->name);
        report_note(context, ((const Inst *)map_get(reads, global))->span, "'%s' is read here", global->name);
        report_note(
            context, NULL,
            "store to another resource; or, if no element is written after it has been read, mark '%s' [WriteOnce]",
            global->name);
    }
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
        if (accessor->global && accessor->function->has_active_call)
            map_put_number(&sending, accessor->global, 1);
    }
    FOR_EACH (i, kernels->module->twinned) {
        const Global *global = kernels->module->twinned.items[i];
        const Span *read = map_get(&kernels->first_reads, global);
        if (!read || twin_of(global)->is_mentioned || map_number(&sending, global) || map_get(&kernels->stores, global))
            continue;
        report_warning(kernels->module->context, read,
                       "the gradient of '%s' is always zero: it reaches the results only through conditions, integers "
                       "or flat functions such as step and floor",
                       global->name);
        report_note(kernels->module->context, NULL, "if that is meant, give it no twin");
    }
}
