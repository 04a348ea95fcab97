/* After differentiation: inlines the accessors, and refuses a backward derivative that needs what was overwritten. */
#include "ir/signature.h"
#include "kernel/state.h"
#include "opt/simplify.h"

static bool is_accessor_call(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->is_accessor;
}

static void inline_accessor(Cloner *cloner, Inst *inst)
{
    if (inst->op == OP_CALL && inst->callee->only_adds && is_number(cloned(cloner, LAST(inst->operands)), 0))
        return;
    if (!is_accessor_call(inst)) {
        clone_inst(cloner, inst);
        return;
    }
    const Region *body = inst->callee->body;
    FOR_EACH (i, inst->operands)
        map_put(&cloner->copies, body->params.items[i], cloned(cloner, inst->operands.items[i]));
    bind_values(cloner, inst->results, clone_region(cloner, body, NO_VALUES));
}

static void inline_accessors(Kernels *kernels, Function *function, Map *seen)
{
    if (!function->body || !function->generated || function->is_accessor || map_number(seen, function))
        return;
    map_put_number(seen, function, 1);
    bool has_accessor = false;
    FOR_NESTED (inst, function->body) {
        has_accessor |= is_accessor_call(inst);
        if (inst->op == OP_CALL)
            inline_accessors(kernels, inst->callee, seen);
    }
    if (!has_accessor)
        return;
    sum_across_waves(kernels, function);
    rewrite_body(kernels->module, function, &(Cloner){.visit = inline_accessor});

    function->is_derived = true;
    simplify(kernels->module, function, "inlining accessors");
    FOR_NESTED (inst, function->body)
        check_fine_derivative(kernels, inst);
}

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

static const Inst *find_barrier(const Function *function, Map *seen)
{
    if (!function->body || map_number(seen, function))
        return NULL;
    map_put_number(seen, function, 1);
    FOR_NESTED (inst, function->body) {
        const Inst *found = is_barrier(inst) ? inst : inst->op == OP_CALL ? find_barrier(inst->callee, seen) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* Only a kernel's backward sweep has barriers, which gradients need to pass between threads. */
static void check_barriers(Kernels *kernels, const Function *primal, const Map *stores)
{
    const Inst *barrier = find_barrier(primal, &(Map){.arena = kernels->arena});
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

static void check_reads(Kernels *kernels, const Function *derivative, const Kernel *kernel)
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

void finish_memory(Kernels *kernels)
{
    Module *module = kernels->module;
    Map seen = {.arena = kernels->arena}, kernel_of = seen;
    Functions derivatives = module_derivatives(module);
    for (size_t i = 0; i < derivatives.count && kernels->accessors.count; i++)
        inline_accessors(kernels, derivatives.items[i], &seen);
    FOR_EACH (i, module->kernels) {
        const Kernel *kernel = module->kernels.items[i];
        const Group *group = map_get(&kernels->groups, kernel);
        if (group) {
            lower_phases(kernels, group, kernel->replacement);
            simplify(module, kernel->replacement, "lowering group memory");
        }
        map_put(&kernel_of, kernel->replacement, kernel);
        check_reads(kernels, kernel->replacement, kernel);
    }
    for (size_t i = 0; i < derivatives.count && kernels->accessors.count; i++)
        if (!map_get(&kernel_of, derivatives.items[i]))
            check_reads(kernels, derivatives.items[i], NULL);
}
