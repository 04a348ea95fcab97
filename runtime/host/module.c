#include "kernel.h"
#include "spirv.h"

Module *open_module(dshade_device *device, const char *report)
{
    Module *module = allocate(1, sizeof *module);
    if (!module || !(module->report = copy_text(report, strlen(report)))) {
        free(module);
        return NULL;
    }
    json_error_t error;
    module->device = device;
    module->root = json_loads(report, 0, &error);
    if (!module->root && json_error_code(&error) == json_error_numeric_overflow) /* a constant's default may be large */
        module->root = json_loads(report, JSON_DECODE_INT_AS_REAL, &error);
    module->kernel = json_array_get(json_object_get(module->root, "kernels"), 0);
    module->is_fragment = has_text(module->kernel, "stage", "frag");
    if (!truth_at(module->kernel, "complete") || !text_at(module->kernel, "entry"))
        note_failure(DSHADE_RUN_WRONG_CALL, "this is no complete report of an entry point%s%s",
                     module->root ? "" : ": ", module->root ? "" : error.text);
    else if (!module->is_fragment && !has_text(module->kernel, "stage", "comp"))
        note_failure(DSHADE_RUN_UNSUPPORTED, "'%s' is neither a compute nor a fragment shader",
                     text_at(module->kernel, "entry"));
    else
        return module;
    destroy_module(module);
    return NULL;
}

const char *first_lack(const Module *module, const char *list)
{
    const dshade_device *device = module->device;
    const json_t *names = json_object_get(module->kernel, list);
    bool is_barred = is_same(list, "subgroup_operations") && !(device->subgroups.supportedStages & stage_of(module));
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        /* Their features are listed too, and adapt_spirv names the one that the device has. */
        if (name && !strstr(name, "_compute_shader_derivatives") && (is_barred || !dshade_device_has(device, name)))
            return name;
    }
    return NULL;
}

static bool check_needs(const dshade_kernel *kernel, const Module *module)
{
    static const char *const lists[][2] = {
        {"features", "feature"}, {"extensions", "extension"}, {"subgroup_operations", "subgroup operation"}};
    const VkPhysicalDeviceProperties *own = &module->device->properties;
    const char *version = text_at(module->kernel, "vulkan");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (first_lack(module, lists[i][0]))
            return fail(DSHADE_RUN_UNSUPPORTED, "%s needs the %s %s, which %s lacks", kernel->label, lists[i][1],
                        first_lack(module, lists[i][0]), own->deviceName);
    if (version && strchr(version, '.') &&
        strtoul(strchr(version, '.') + 1, NULL, 10) > VK_API_VERSION_MINOR(own->apiVersion))
        return fail(DSHADE_RUN_UNSUPPORTED, "%s needs Vulkan %s, which %s lacks", kernel->label, version,
                    own->deviceName);
    if (module->is_fragment && !module->device->can_draw)
        return fail(DSHADE_RUN_UNSUPPORTED, "%s is a fragment shader, and %s cannot draw", kernel->label,
                    own->deviceName);
    return module->push_bytes <= MIN(own->limits.maxPushConstantsSize, MOST_PUSH_BYTES) ||
           fail(DSHADE_RUN_UNSUPPORTED, "%s has %zu bytes of push constants, and %s has room for %u", kernel->label,
                module->push_bytes, own->deviceName, MIN(own->limits.maxPushConstantsSize, MOST_PUSH_BYTES));
}

static void activate(Module *module, bool is_foreign)
{
    FOR_EACH (i, module->descriptors) {
        const Descriptor *descriptor = &module->descriptors.items[i];
        for (size_t k = descriptor->first; k < descriptor->first + descriptor->count; k++) {
            Binding *binding = &module->bindings.items[k];
            binding->is_active |= is_foreign && descriptor->is_declared && binding->parameter != NONE;
        }
    }
}

bool finish_module(dshade_kernel *kernel, Module *module, const void *spirv, size_t bytes, bool is_foreign)
{
    dshade_device *device = module->device;
    size_t count = bytes / sizeof(uint32_t);
    uint32_t *words = allocate(count, sizeof *words);
    if (!words)
        return false;
    memcpy(words, spirv, count * sizeof *words);
    module->push_bytes = number_at(json_object_get(module->kernel, "push_constants"), "size");
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = count * sizeof *words,
                                     words};
    bool is_made = is_spirv(words, count) && check_needs(kernel, module);
    module->is_hlsl = is_made && is_from_hlsl(words, count);
    is_made = is_made && read_bindings(kernel, module) && adapt_spirv(module, words, count) &&
              CALL(device, CreateShaderModule, device->handle, &info, NULL, &module->shader) && is_usable(device);
    module->words = memcpy(words, spirv, count * sizeof *words);
    module->word_count = count;
    if (is_made)
        activate(module, is_foreign);
    return is_made;
}

void destroy_module(Module *module)
{
    if (!module)
        return;
    dshade_device *device = module->device;
    if (module->last_batch > device->finished_batch && (device->ruin || !wait_for_batch(device, module->last_batch)))
        device->vk.DeviceWaitIdle(device->handle);
    destroy_pipelines(module);
    device->vk.DestroyShaderModule(device->handle, module->shader, NULL);
    device->vk.DestroyShaderModule(device->handle, module->vertex_shader, NULL);
    json_decref(module->root);
    free(module->report);
    free(module->words);
    free(module->bindings.items);
    free(module->descriptors.items);
    free(module->bounds.items);
    free(module->accesses.items);
    free(module->infos.items);
    free(module->key.items);
    free(module);
}
