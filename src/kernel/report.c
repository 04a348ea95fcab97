/* What a host must bind for each kernel, and what it must leave alone between the passes. */
#include "ir/signature.h"
#include "kernel/state.h"

const char *pass_of(const Kernel *kernel)
{
    const Function *replacement = kernel->replacement;
    return !replacement->primal ? "validated" : kind_is_backward(replacement->kind) ? "backward" : "forward";
}

static void add_frame(Arena *arena, const Fragment *fragment, KernelBindings *bindings)
{
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        if (value->twin && value->twin->is_used)
            PUSH(arena, *bindings, (KernelBinding){value->twin->global, .role = "twin", .stage_value = value});
        if (value->writer != value->twin && value->writer->is_used)
            PUSH(arena, *bindings, (KernelBinding){value->writer->global, .role = "twin", .stage_value = value});
    }
    if (fragment->depth_left)
        PUSH(arena, *bindings, (KernelBinding){fragment->depth_left->global, .role = "depth"});
    if (fragment->owners)
        PUSH(arena, *bindings, (KernelBinding){fragment->owners->global, .role = "owners"});
}

KernelBindings bindings_of(const Kernels *kernels, const Kernel *kernel)
{
    KernelBindings bindings = {0};
    Map listed = {.arena = kernels->arena};
    const Effects *effects = map_get(&kernels->needed, kernel);
    bool is_backward = kernel->replacement->primal && kind_is_backward(kernel->replacement->kind);
    FOR_EACH (i, kernel->bound) {
        const Global *global = kernel->bound.items[i];
        const Twin *twin = kernel->replacement->primal ? twin_of(global) : NULL;
        PUSH(kernels->arena, bindings,
             (KernelBinding){global, NULL, map_number(&kernels->stores, global) ? "output" : "input",
                             .must_stay = is_backward && use_of(effects, global).is_read});
        if (twin && !map_number(&listed, twin))
            PUSH(kernels->arena, bindings, (KernelBinding){twin->global, global, .role = "twin"});
        if (global->memory->marks)
            PUSH(kernels->arena, bindings, (KernelBinding){global->memory->marks, global, .role = "marks"});
        if (twin)
            map_put_number(&listed, twin, 1);
    }
    if (kernel->fragment)
        add_frame(kernels->arena, kernel->fragment, &bindings);
    return bindings;
}

void report_kernels(const Kernels *kernels, Text *text)
{
    FOR_EACH (i, kernels->module->kernels) {
        const Kernel *kernel = kernels->module->kernels.items[i];
        text_format(text, "%s kernel %s (%s) binds:\n", pass_of(kernel), kernel->entry->stem,
                    span_label(text->arena, kernel->entry->span));
        KernelBindings bindings = bindings_of(kernels, kernel);
        FOR_EACH (k, bindings) {
            KernelBinding binding = bindings.items[k];
            const Memory *memory = binding.global->memory;
            text_format(text, "  %s", binding.global->name);
            if (memory->binding && memory->binding->numbering != NUMBERED_BY_COMPILER)
                text_format(text, " (set %d, binding %d)", (int)memory->binding->set, (int)memory->binding->number);
            const char *of = binding.primal        ? binding.primal->name
                             : binding.stage_value ? binding.stage_value->spelling
                                                   : NULL;
            text_format(text, ": %s%s%s%s\n", binding.role, of ? " of " : "", of ? of : "",
                        binding.must_stay ? "; must be as the forward pass found it" : "");
        }
    }
}
