/* Makes kernels and their passes, and dispatches them. */
#include "kernel.h"

static dshade_kernel *create_kernel(dshade_device *device)
{
    dshade_kernel *kernel = IS_GIVEN(device) && is_usable(device) ? allocate(1, sizeof *kernel) : NULL;
    if (!kernel)
        return NULL;
    kernel->references = 1;
    kernel->device = device;
    kernel->call.kernel = kernel;
    device->references++;
    return kernel;
}

static dshade_kernel *kept_if(bool is_made, dshade_kernel *kernel)
{
    if (!is_made)
        dshade_kernel_release(kernel);
    return is_made ? kernel : NULL;
}

static bool keep_flags(dshade_kernel *kernel, size_t count, const char *const *flags)
{
    for (size_t i = 0; i < count; i++)
        if (!IS_GIVEN(flags) || !IS_GIVEN(flags[i]) || !PUSH(kernel->flags, NULL) ||
            !append_text(&LAST(kernel->flags), "%s", flags[i]))
            return false;
    return true;
}

dshade_kernel *dshade_kernel_compile(dshade_device *device, const char *path, const char *source, const char *entry,
                                     size_t flag_count, const char *const *flags)
{
    dshade_kernel *kernel = IS_GIVEN(path) ? create_kernel(device) : NULL;
    entry = entry ? entry : "main";
    return kept_if(kernel && append_text(&kernel->path, "%s", path) && append_text(&kernel->entry, "%s", entry) &&
                       (!source || append_text(&kernel->source, "%s", source)) &&
                       (is_same(entry, "main") ? append_text(&kernel->label, "%s", path)
                                               : append_text(&kernel->label, "%s in %s", entry, path)) &&
                       keep_flags(kernel, flag_count, flags) && pass_of(kernel, DSHADE_PLAIN),
                   kernel);
}

static bool load_pass(dshade_kernel *kernel, const void *spirv, size_t bytes, const char *report)
{
    Module *module = IS_GIVEN(spirv) && IS_GIVEN(report) ? open_module(kernel->device, report) : NULL;
    if (!module)
        return false;
    int pass = MAX(place_among(text_at(module->kernel, "pass"), "plain forward backward"), 0);
    const Module *plain = kernel->passes[DSHADE_PLAIN];
    if (kernel->passes[pass] || (pass && (!plain || plain->is_fragment != module->is_fragment)))
        note_failure(DSHADE_RUN_WRONG_CALL,
                     "a kernel takes a plain module first, and then each of its derivatives once");
    else if ((kernel->label || append_text(&kernel->label, "%s", text_at(module->kernel, "entry"))) &&
             finish_module(kernel, module, spirv, bytes, true))
        return (kernel->passes[pass] = module);
    destroy_module(module);
    return false;
}

dshade_kernel *dshade_kernel_load(dshade_device *device, const void *spirv, size_t bytes, const char *report)
{
    dshade_kernel *kernel = create_kernel(device);
    return kept_if(kernel && load_pass(kernel, spirv, bytes, report), kernel);
}

dshade_run_status dshade_kernel_load_derivative(dshade_kernel *kernel, const void *spirv, size_t bytes,
                                                const char *report)
{
    return status_of(IS_GIVEN(kernel) && load_pass(kernel, spirv, bytes, report));
}

void dshade_kernel_release(dshade_kernel *kernel)
{
    if (!kernel || --kernel->references)
        return;
    dshade_clear_arguments(kernel);
    for (size_t pass = 0; pass < PASSES; pass++) {
        destroy_module(kernel->passes[pass]);
        destroy_module(kernel->without_overdraw[pass]);
        free(kernel->refusals[pass]);
    }
    FOR_EACH (i, kernel->flags)
        free(kernel->flags.items[i]);
    FOR_EACH (i, kernel->files) {
        free(kernel->files.items[i].path);
        free(kernel->files.items[i].text);
    }
    FOR_EACH (i, kernel->names)
        free(kernel->names.items[i].text);
    void *owned[] = {kernel->label,       kernel->path,
                     kernel->source,      kernel->entry,
                     kernel->warnings,    kernel->flags.items,
                     kernel->files.items, kernel->parameters.items,
                     kernel->names.items, kernel->call.arguments.items};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    dshade_device_release(kernel->device);
    free(kernel);
}

Module *pass_of(dshade_kernel *kernel, dshade_pass pass)
{
    if (kernel->passes[pass])
        return kernel->passes[pass];
    if (kernel->refusals[pass]) {
        note_failure(kernel->refusal_statuses[pass], "%s", kernel->refusals[pass]);
        return NULL;
    }
    if (!kernel->path) {
        note_failure(DSHADE_RUN_UNBOUND, "%s was loaded without that derivative", kernel->label);
        return NULL;
    }
    kernel->passes[pass] = compile_pass(kernel, pass);
    if (!kernel->passes[pass] && dshade_last_status() != DSHADE_RUN_NO_MEMORY) {
        kernel->refusal_statuses[pass] = dshade_last_status();
        append_text(&kernel->refusals[pass], "%s", dshade_last_message());
    }
    return kernel->passes[pass];
}

const char *dshade_kernel_report(dshade_kernel *kernel, dshade_pass pass)
{
    bool is_pass = (size_t)pass < PASSES || fail(DSHADE_RUN_WRONG_CALL, "%d is no dshade_pass", (int)pass);
    const Module *module = is_pass && IS_GIVEN(kernel) ? pass_of(kernel, pass) : NULL;
    return module ? module->report : NULL;
}

const char *dshade_kernel_warnings(const dshade_kernel *kernel)
{
    return kernel && kernel->warnings ? kernel->warnings : "";
}

/* Only a mesh can cover a pixel twice. */
static void expect_overdraw(dshade_kernel *kernel)
{
    if (kernel->has_overdraw || !kernel->path || !has_mesh(&kernel->call))
        return;
    kernel->has_overdraw = true;
    for (size_t pass = DSHADE_FORWARD; pass < PASSES; pass++) {
        kernel->without_overdraw[pass] = kernel->passes[pass];
        kernel->passes[pass] = NULL;
    }
}

static dshade_run_status run(dshade_kernel *kernel)
{
    dshade_tape *tape = kernel->device->tape;
    if (tape && kernel->passes[DSHADE_PLAIN]->is_fragment)
        expect_overdraw(kernel);
    return status_of(check_members(kernel) &&
                     (tape ? record(tape, &kernel->call) : launch(&kernel->call, kernel->passes[DSHADE_PLAIN], NULL)));
}

static bool take_groups(dshade_kernel *kernel, const size_t *groups)
{
    if (kernel->passes[DSHADE_PLAIN]->is_fragment)
        return fail(DSHADE_RUN_WRONG_CALL, "%s is a fragment shader, which is drawn and takes no groups",
                    kernel->label);
    const VkPhysicalDeviceProperties *own = &kernel->device->properties;
    for (size_t axis = 0; axis < 3; axis++) {
        if (groups[axis] > own->limits.maxComputeWorkGroupCount[axis])
            return fail(DSHADE_RUN_UNSUPPORTED, "%s runs at most %u groups along %c, not %zu", own->deviceName,
                        own->limits.maxComputeWorkGroupCount[axis], "xyz"[axis], groups[axis]);
        kernel->call.groups[axis] = (uint32_t)groups[axis];
    }
    return true;
}

dshade_run_status dshade_dispatch(dshade_kernel *kernel, size_t x, size_t y, size_t z)
{
    return IS_GIVEN(kernel) && take_groups(kernel, (size_t[]){x, y, z}) ? run(kernel) : dshade_last_status();
}

dshade_run_status dshade_draw(dshade_kernel *kernel)
{
    bool draws =
        IS_GIVEN(kernel) && (kernel->passes[DSHADE_PLAIN]->is_fragment ||
                             fail(DSHADE_RUN_WRONG_CALL, "%s is a compute shader, which needs groups", kernel->label));
    return draws ? run(kernel) : dshade_last_status();
}
