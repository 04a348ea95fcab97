#include "storage.h"

VkImageAspectFlags aspect_of(const Form *form)
{
    return form->format == &depth_format ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static bool create_buffer(dshade_device *device, Storage *storage)
{
    if (storage->form.bytes > device->most_buffer_bytes)
        return fail(DSHADE_RUN_NO_MEMORY, "a buffer on %s has at most %zu bytes, not %zu",
                    device->properties.deviceName, (size_t)device->most_buffer_bytes, storage->form.bytes);
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = storage->form.bytes,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    info.usage |= device->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    if (!CALL(device, CreateBuffer, device->handle, &info, NULL, &storage->buffer))
        return false;
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, storage->buffer, &needs);
    return take_slot(device, needs, storage->form.is_staging ? FOR_STAGING : FOR_BUFFER, &storage->slot) &&
           CALL(device, BindBufferMemory, device->handle, storage->buffer, storage->slot.memory, storage->slot.offset);
}

/* All that its format allows, so that one pass can sample what another drew or stored. */
static VkImageUsageFlags usage_of(const Storage *storage)
{
    VkFormatFeatureFlags can = storage->abilities;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    usage |= can & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT ? VK_IMAGE_USAGE_SAMPLED_BIT : 0;
    if (storage->form.format == &depth_format)
        return usage |
               (can & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : 0);
    usage |= can & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT ? VK_IMAGE_USAGE_STORAGE_BIT : 0;
    if (can & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT && storage->form.dimensions == 2)
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    return usage;
}

static bool can_make(dshade_device *device, const VkImageCreateInfo *info, const Form *form)
{
    VkImageFormatProperties most;
    if (device->vk.GetPhysicalDeviceImageFormatProperties(device->gpu, info->format, info->imageType, info->tiling,
                                                          info->usage, info->flags, &most) >= 0 &&
        form->extent[0] <= most.maxExtent.width && form->extent[1] <= most.maxExtent.height &&
        form->extent[2] <= most.maxExtent.depth && form->layers <= most.maxArrayLayers &&
        form->levels <= most.maxMipLevels && form->samples & most.sampleCounts)
        return true;
    return fail(DSHADE_RUN_UNSUPPORTED,
                "%s has no %uD image of %s with %u by %u by %u texels, %u layers and %u samples",
                device->properties.deviceName, form->dimensions, form->format->name, form->extent[0], form->extent[1],
                form->extent[2], form->layers, form->samples);
}

static bool create_image(dshade_device *device, Storage *storage)
{
    const Form *form = &storage->form;
    VkFormatProperties format;
    device->vk.GetPhysicalDeviceFormatProperties(device->gpu, form->format->handle, &format);
    storage->abilities = format.optimalTilingFeatures;
    bool may_be_cube =
        form->dimensions == 2 && form->layers % 6 == 0 && form->extent[0] == form->extent[1] && form->samples == 1;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .flags = may_be_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = (VkImageType)(form->dimensions - 1),
                              .format = form->format->handle,
                              .extent = {form->extent[0], form->extent[1], form->extent[2]},
                              .mipLevels = form->levels,
                              .arrayLayers = form->layers,
                              .samples = (VkSampleCountFlagBits)form->samples,
                              .usage = usage_of(storage)};
    if (!can_make(device, &info, form) || !CALL(device, CreateImage, device->handle, &info, NULL, &storage->image))
        return false;
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, storage->image, &needs);
    if (!take_slot(device, needs, FOR_IMAGE, &storage->slot) ||
        !CALL(device, BindImageMemory, device->handle, storage->image, storage->slot.memory, storage->slot.offset) ||
        !start_command(device, &(Access){storage, false}, 1))
        return false;
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = storage->image,
                                    .subresourceRange = {aspect_of(form), 0, form->levels, 0, form->layers}};
    device->vk.CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    storage->read_epoch = 0;
    return true;
}

static void destroy_storage(dshade_device *device, Storage *storage)
{
    FOR_EACH (i, storage->views) {
        device->vk.DestroyImageView(device->handle, storage->views.items[i].image, NULL);
        device->vk.DestroyBufferView(device->handle, storage->views.items[i].texels, NULL);
    }
    device->vk.DestroyBuffer(device->handle, storage->buffer, NULL);
    device->vk.DestroyImage(device->handle, storage->image, NULL);
    free_slot(device, storage->slot);
    device->counters[DSHADE_BYTES] -= storage->form.bytes;
    free(storage->views.items);
    free(storage);
}

static Storage *create_anew(dshade_device *device, Form form)
{
    Storage *storage = allocate(1, sizeof *storage);
    if (!storage)
        return NULL;
    storage->form = form;
    device->counters[DSHADE_BYTES] += form.bytes;
    if (!(form.format ? create_image(device, storage) : create_buffer(device, storage))) {
        destroy_storage(device, storage);
        return NULL;
    }
    device->counters[DSHADE_PEAK_BYTES] = MAX(device->counters[DSHADE_PEAK_BYTES], device->counters[DSHADE_BYTES]);
    return storage;
}

/* Barriers keep commands in order, so only what the host writes has to be idle. */
Storage *create_storage(dshade_device *device, Form form)
{
    if (!is_usable(device))
        return NULL;
    for (Storage **link = &device->retired; *link; link = &(*link)->next_retired) {
        Storage *storage = *link;
        if (is_same_form(&storage->form, &form) &&
            (!form.is_staging || storage->last_batch <= device->finished_batch)) {
            *link = storage->next_retired;
            return storage;
        }
    }
    Storage *storage = create_anew(device, form);
    if (storage || dshade_last_status() != DSHADE_RUN_NO_MEMORY || !device->retired ||
        !wait_for_batch(device, device->batch - 1))
        return storage;
    destroy_retired(device, UINT64_MAX);
    return create_anew(device, form);
}

void retire(dshade_device *device, Storage *storage)
{
    if (!storage)
        return;
    storage->retired_batch = device->batch;
    storage->next_retired = device->retired;
    device->retired = storage;
}

void destroy_retired(dshade_device *device, uint64_t batch)
{
    for (Storage **link = &device->retired; *link;) {
        Storage *storage = *link;
        if (storage->retired_batch > batch || storage->last_batch > device->finished_batch) {
            link = &storage->next_retired;
            continue;
        }
        *link = storage->next_retired;
        destroy_storage(device, storage);
    }
}

/* A new one has no handle yet. */
static View *find_view(Storage *storage, uint32_t key)
{
    FOR_EACH (i, storage->views)
        if (storage->views.items[i].key == key)
            return &storage->views.items[i];
    return PUSH(storage->views, (View){.key = key}) ? &LAST(storage->views) : NULL;
}

bool view_image(dshade_device *device, Storage *storage, VkImageViewType type, bool is_sampled, bool is_opaque,
                VkImageView *view)
{
    const Form *form = &storage->form;
    View *known = find_view(storage, (uint32_t)type << 2 | (uint32_t)is_sampled << 1 | is_opaque);
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = storage->image,
        .viewType = type,
        .format = form->format->handle,
        .components.a = is_opaque ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_IDENTITY,
        .subresourceRange = {aspect_of(form), 0, is_sampled ? form->levels : 1, 0, form->layers}};
    if (!known || (!known->image && !CALL(device, CreateImageView, device->handle, &info, NULL, &known->image)))
        return false;
    *view = known->image;
    return true;
}

bool view_texels(dshade_device *device, Storage *storage, const Format *format, size_t bytes, VkBufferView *view)
{
    View *known = find_view(storage, (uint32_t)format->handle << 4 | (uint32_t)(bytes % 16));
    VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = storage->buffer, format->handle,
                                   .range = bytes};
    if (!known || (!known->texels && !CALL(device, CreateBufferView, device->handle, &info, NULL, &known->texels)))
        return false;
    *view = known->texels;
    return true;
}
