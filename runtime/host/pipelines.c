/* Makes a module's pipelines as dispatches need them, and keeps them. */
#include "kernel.h"

static uint64_t bits_of_constant(const Bound *bound)
{
    uint64_t bits = 0;
    memcpy(&bits, bound->array->bytes, MIN(bound->bytes, sizeof bits));
    return bits;
}

/* It lists the bindings that have something, and all about those that a pipeline depends on. */
static bool make_key(Module *module)
{
    module->key.count = 0;
    if (!RESERVE(module->key, 2 * module->bounds.count + 1))
        return false;
    FOR_EACH (i, module->bounds) {
        const Bound *bound = &module->bounds.items[i];
        Kind kind = bound->binding->kind;
        module->key.items[module->key.count++] = (uintptr_t)bound->binding;
        if (kind == KIND_CONSTANT)
            module->key.items[module->key.count++] = bits_of_constant(bound);
        else if (kind >= KIND_INPUT_ATTACHMENT)
            module->key.items[module->key.count++] = 8 * (bound->format ? bound->format->handle : 0) + bound->channels;
    }
    return true;
}

static bool check_limits(const Module *module, const VkDescriptorSetLayoutBinding *bindings, size_t count)
{
    const VkPhysicalDeviceLimits *limits = &module->device->properties.limits;
    const struct {
        const char *name;
        unsigned types; /* a bit for each VkDescriptorType that counts */
        uint32_t most;
    } kinds[] = {
        {"samplers", 1 << KIND_SAMPLER | 1 << KIND_COMBINED, limits->maxPerStageDescriptorSamplers},
        {"textures", 1 << KIND_COMBINED | 1 << KIND_SAMPLED_IMAGE | 1 << KIND_UNIFORM_TEXELS,
         limits->maxPerStageDescriptorSampledImages},
        {"storage images", 1 << KIND_STORAGE_IMAGE | 1 << KIND_STORAGE_TEXELS,
         limits->maxPerStageDescriptorStorageImages},
        {"uniform buffers", 1 << KIND_UNIFORM_BUFFER, limits->maxPerStageDescriptorUniformBuffers},
        {"storage buffers", 1 << KIND_STORAGE_BUFFER, limits->maxPerStageDescriptorStorageBuffers},
    };
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t used = 0;
        for (size_t i = 0; i < count; i++)
            used += kinds[kind].types >> bindings[i].descriptorType & 1 ? bindings[i].descriptorCount : 0;
        if (used > kinds[kind].most)
            return fail(DSHADE_RUN_UNSUPPORTED, "it needs %zu %s, and %s has %u", used, kinds[kind].name,
                        module->device->properties.deviceName, kinds[kind].most);
    }
    return true;
}

static bool create_layout(const Module *module, Pipeline *pipeline)
{
    dshade_device *device = module->device;
    VkDescriptorSetLayoutBinding *bindings = allocate(module->descriptors.count, sizeof *bindings);
    if (!bindings)
        return false;
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    FOR_EACH (i, module->descriptors) {
        const Descriptor *descriptor = &module->descriptors.items[i];
        bool is_of_vertices = descriptor->kind == KIND_INPUT || descriptor->kind == KIND_POSITIONS;
        if (descriptor->kind != KIND_PUSH_CONSTANTS && length_now(module, i))
            bindings[set.bindingCount++] =
                (VkDescriptorSetLayoutBinding){i, descriptor->type, length_now(module, i),
                                               is_of_vertices ? VK_SHADER_STAGE_VERTEX_BIT : stage_of(module), NULL};
    }
    VkPushConstantRange push = {stage_of(module), 0, module->push_bytes};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                       &pipeline->set_layout, module->push_bytes > 0, &push};
    bool is_made = check_limits(module, bindings, set.bindingCount) &&
                   CALL(device, CreateDescriptorSetLayout, device->handle, &set, NULL, &pipeline->set_layout) &&
                   CALL(device, CreatePipelineLayout, device->handle, &info, NULL, &pipeline->layout);
    free(bindings);
    return is_made;
}

static bool check_group_size(const Module *module, const VkSpecializationInfo *constants)
{
    const VkPhysicalDeviceLimits *limits = &module->device->properties.limits;
    double size[3];
    bool fits = true;
    for (size_t axis = 0; axis < 3; axis++) {
        const json_t *id = json_array_get(json_object_get(module->kernel, "group_size_ids"), axis);
        size[axis] = json_number_value(json_array_get(json_object_get(module->kernel, "default_group_size"), axis));
        for (size_t i = 0; i < constants->mapEntryCount; i++)
            if (json_is_number(id) && json_number_value(id) == constants->pMapEntries[i].constantID)
                size[axis] = (double)((const uint64_t *)constants->pData)[i];
        fits &= size[axis] >= 1 && size[axis] <= limits->maxComputeWorkGroupSize[axis];
    }
    return (fits && size[0] * size[1] * size[2] <= limits->maxComputeWorkGroupInvocations) ||
           fail(DSHADE_RUN_UNSUPPORTED, "%s has no groups of %.0f by %.0f by %.0f threads",
                module->device->properties.deviceName, size[0], size[1], size[2]);
}

static bool create_specialized(Module *module, Pipeline *pipeline, VkSpecializationMapEntry *entries, uint64_t *values)
{
    dshade_device *device = module->device;
    uint32_t count = 0;
    FOR_EACH (i, module->bounds) {
        const Bound *bound = &module->bounds.items[i];
        if (bound->binding->kind != KIND_CONSTANT)
            continue;
        entries[count] =
            (VkSpecializationMapEntry){number_at(bound->binding->item, "id"), count * sizeof *values, bound->bytes};
        values[count++] = bits_of_constant(bound);
    }
    VkSpecializationInfo constants = {count, entries, count * sizeof *values, values};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = stage_of(module), module->shader,
                                                  text_at(module->kernel, "entry"), count ? &constants : NULL},
                                        pipeline->layout};
    if (module->is_fragment)
        return create_drawing_pipeline(module, pipeline, &info.stage);
    return check_group_size(module, &constants) && CALL(device, CreateComputePipelines, device->handle,
                                                        device->pipeline_cache, 1, &info, NULL, &pipeline->handle);
}

static void destroy_pipeline(dshade_device *device, Pipeline *pipeline)
{
    device->vk.DestroyPipeline(device->handle, pipeline->handle, NULL);
    device->vk.DestroyRenderPass(device->handle, pipeline->render_pass, NULL);
    device->vk.DestroyPipelineLayout(device->handle, pipeline->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, pipeline->set_layout, NULL);
    for (size_t i = 0; i < RECENT_SETS; i++)
        free(pipeline->recent[i].infos.items);
    for (size_t i = 0; i < BATCHES_IN_FLIGHT; i++)
        free(pipeline->supplies[i].sets.items);
    FOR_EACH (i, pipeline->pools)
        device->vk.DestroyDescriptorPool(device->handle, pipeline->pools.items[i], NULL);
    free(pipeline->pools.items);
    free(pipeline->key.items);
    free(pipeline);
}

static Pipeline *create_pipeline(Module *module)
{
    Pipeline *pipeline = allocate(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    VkSpecializationMapEntry *entries = allocate(module->bounds.count, sizeof *entries);
    uint64_t *values = allocate(module->bounds.count, sizeof *values);
    bool is_made =
        entries && values && create_layout(module, pipeline) && create_specialized(module, pipeline, entries, values);
    free(entries);
    free(values);
    if (!is_made) {
        destroy_pipeline(module->device, pipeline);
        return NULL;
    }
    pipeline->key = module->key;
    module->key = (Key){0};
    pipeline->next = module->pipelines;
    module->device->counters[DSHADE_PIPELINES]++;
    return module->pipelines = pipeline;
}

Pipeline *find_pipeline(Module *module)
{
    if (!make_key(module))
        return NULL;
    for (Pipeline *pipeline = module->pipelines; pipeline; pipeline = pipeline->next)
        if (pipeline->key.count == module->key.count &&
            !memcmp(pipeline->key.items, module->key.items, module->key.count * sizeof *module->key.items))
            return pipeline;
    return create_pipeline(module);
}

void destroy_pipelines(Module *module)
{
    for (Pipeline *pipeline = module->pipelines, *next; pipeline; pipeline = next) {
        next = pipeline->next;
        destroy_pipeline(module->device, pipeline);
    }
}
