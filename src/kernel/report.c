/* What a host must bind for each kernel, and what it must leave alone between the passes. */
#include "ir/signature.h"
#include "ir/tape_buffer.h"
#include "kernel/inplace/inplace.h"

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

static bool reads_version(const Kernels *kernels, const Effects *effects, const Global *global, Age age)
{
    FOR_EACH (i, kernels->versions) {
        const Version *version = kernels->versions.items[i];
        if (version->age == age && version->global->memory->original == global &&
            use_of(effects, version->global).is_read)
            return true;
    }
    return false;
}

static void add_saved(Arena *arena, const Saved *saved, KernelBindings *bindings)
{
    FOR_EACH (i, saved->copies)
        PUSH(arena, *bindings,
             (KernelBinding){saved->copies.items[i], saved->copies.items[i]->memory->original, .role = "saved"});
}

KernelBindings bindings_of(const Kernels *kernels, const Kernel *kernel)
{
    KernelBindings bindings = {0};
    Map listed = {.arena = kernels->arena};
    const Effects *effects = map_get(&kernels->needed, kernel);
    FOR_EACH (i, kernel->bound) {
        const Global *global = kernel->bound.items[i];
        const Twin *twin = kernel->replacement->primal ? twin_of(global) : NULL;
        PUSH(kernels->arena, bindings,
             (KernelBinding){
                 global, NULL, map_number(&kernels->stores, global) ? "output" : "input",
                 .must_stay = is_backward_kernel(kernel) &&
                              (use_of(effects, global).is_read || reads_version(kernels, effects, global, AGE_FINAL))});
        if (twin && !map_number(&listed, twin))
            PUSH(kernels->arena, bindings, (KernelBinding){twin->global, global, .role = "twin"});
        const Saved *saved = global->memory->saved;
        if (saved && !map_number(&listed, saved) && reads_version(kernels, effects, global, AGE_OLD)) {
            map_put_number(&listed, saved, 1);
            add_saved(kernels->arena, saved, &bindings);
        }
        if (global->memory->marks)
            PUSH(kernels->arena, bindings, (KernelBinding){global->memory->marks, global, .role = "marks"});
        if (twin)
            map_put_number(&listed, twin, 1);
    }
    if (kernel->taped_bytes)
        PUSH(kernels->arena, bindings,
             (KernelBinding){kernels->module->tape_buffer->declaration->global, .role = "tape"});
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
            bool is_result = map_number(&kernels->stores, binding.global) && !memory->is_write_once;
            text_format(text, ": %s%s%s%s\n", binding.role, of ? " of " : "", of ? of : "",
                        !binding.must_stay ? ""
                        : is_result        ? "; must be as the forward pass left it"
                                           : "; must be as the forward pass found it");
        }
    }
}
