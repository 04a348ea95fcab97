/* A backward derivative computes its values again, so it must not need what its primal has overwritten. */
#include "ir/search.h"
#include "ir/signature.h"
#include "kernel/state.h"

/* Notes the first instruction that reads each global. A user's backward rule answers for itself. */
static void find_reads(Kernels *kernels, const Function *function, Map *reads, Globals *globals)
{
    if (!function->body || map_get(reads, function) || (!function->generated && (function->effects & EFFECT_WRITES)))
        return;
    map_put(reads, function, function);
    FOR_NESTED (inst, function->body) {
        Global *global = read_global(kernels->arena, inst);
        if (global && !global->memory->is_twin && !is_shared(global) && !map_get(reads, global)) {
            map_put(reads, global, inst);
            PUSH(kernels->arena, *globals, global);
        }
        if (inst->op == OP_CALL)
            find_reads(kernels, inst->callee, reads, globals);
    }
}

static bool waits_at_barrier(const Inst *inst, const void *unused)
{
    (void)unused;
    return is_barrier(inst);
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
    if (!kernel)
        check_barriers(kernels, derivative->primal, &stores);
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
