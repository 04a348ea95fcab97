/* Moves bytes between the host, buffers and images. */
#include "storage.h"

enum { STAGING_BYTES = 64 << 10, MOST_LEVELS = 32 };

/* Sizes are powers of two, so that what is retired is soon wanted again. */
static Storage *create_staging(dshade_device *device, size_t bytes)
{
    size_t size = STAGING_BYTES;
    while (size < bytes)
        size *= 2;
    return create_storage(device, (Form){.bytes = size, .is_staging = true});
}

bool stage(dshade_device *device, size_t bytes, Staged *staged)
{
    size_t offset = round_up(device->staged, MAX(device->properties.limits.minUniformBufferOffsetAlignment, 16));
    if (!device->staging || offset + bytes > device->staging->form.bytes) {
        Storage *next = create_staging(device, bytes);
        if (!next)
            return false;
        next->write_epoch = 0; /* it is idle */
        if (!start_command(device, &(Access){next, false}, 1)) {
            retire(device, next);
            return false;
        }
        retire(device, device->staging);
        device->staging = next;
        offset = 0;
    }
    device->staged = offset + bytes;
    *staged = (Staged){device->staging, offset, device->staging->slot.mapped + offset};
    return true;
}

/* Then the host need not queue a command to write it. */
static bool is_at_hand(const dshade_device *device, const Storage *storage)
{
    return storage->slot.mapped && storage->last_batch <= device->finished_batch;
}

bool clear_storage(dshade_device *device, Storage *storage)
{
    const Form *form = &storage->form;
    if (is_at_hand(device, storage))
        return memset(storage->slot.mapped, 0, form->bytes);
    if (!start_command(device, &(Access){storage, true}, 1))
        return false;
    VkImageSubresourceRange all = {aspect_of(form), 0, form->levels, 0, form->layers};
    if (!form->format)
        device->vk.CmdFillBuffer(device->commands, storage->buffer, 0, form->bytes, 0);
    else if (form->format == &depth_format)
        device->vk.CmdClearDepthStencilImage(device->commands, storage->image, VK_IMAGE_LAYOUT_GENERAL,
                                             &(VkClearDepthStencilValue){0}, 1, &all);
    else
        device->vk.CmdClearColorImage(device->commands, storage->image, VK_IMAGE_LAYOUT_GENERAL,
                                      &(VkClearColorValue){0}, 1, &all);
    return true;
}

/* One for each level, whose texels follow those of the one before. */
static void list_levels(const Form *form, size_t offset, VkBufferImageCopy *levels)
{
    for (uint32_t level = 0; level < form->levels; level++) {
        VkExtent3D extent = {MAX(form->extent[0] >> level, 1), MAX(form->extent[1] >> level, 1),
                             MAX(form->extent[2] >> level, 1)};
        levels[level] = (VkBufferImageCopy){offset, .imageSubresource = {aspect_of(form), level, 0, form->layers},
                                            .imageExtent = extent};
        offset += texel_bytes(form->format) * extent.width * extent.height * extent.depth * form->layers;
    }
}

/* `offset` is into a buffer that it is from. */
static bool copy_from(dshade_device *device, Storage *to, Storage *from, size_t offset)
{
    if (!start_command(device, (Access[]){{to, true}, {from, false}}, 2))
        return false;
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const Form *form = to->image ? &to->form : &from->form;
    VkBufferImageCopy levels[MOST_LEVELS];
    list_levels(form, offset, levels);
    if (!to->image && !from->image)
        device->vk.CmdCopyBuffer(device->commands, from->buffer, to->buffer, 1,
                                 &(VkBufferCopy){offset, 0, MIN(to->form.bytes, from->form.bytes - offset)});
    else if (!to->image)
        device->vk.CmdCopyImageToBuffer(device->commands, from->image, general, to->buffer, form->levels, levels);
    else if (!from->image)
        device->vk.CmdCopyBufferToImage(device->commands, from->buffer, to->image, general, form->levels, levels);
    else
        for (const VkBufferImageCopy *level = levels; level < levels + form->levels; level++)
            device->vk.CmdCopyImage(device->commands, from->image, general, to->image, general, 1,
                                    &(VkImageCopy){.srcSubresource = level->imageSubresource,
                                                   .dstSubresource = level->imageSubresource,
                                                   .extent = level->imageExtent});
    return true;
}

bool copy_storage(dshade_device *device, Storage *to, Storage *from)
{
    return copy_from(device, to, from, 0);
}

bool upload(dshade_device *device, Storage *storage, const void *bytes, size_t count)
{
    Staged staged = {.bytes = storage->slot.mapped};
    if (!is_at_hand(device, storage) && !stage(device, storage->form.bytes, &staged))
        return false;
    memcpy(staged.bytes, bytes, count);
    memset(staged.bytes + count, 0, storage->form.bytes - count);
    return !staged.storage || copy_from(device, storage, staged.storage, staged.offset);
}

const uint8_t *download(dshade_device *device, Storage *storage)
{
    if (storage->slot.mapped)
        return wait_for_batch(device, storage->write_batch) ? storage->slot.mapped : NULL;
    Storage *staging = create_staging(device, storage->form.bytes);
    bool is_there = staging && copy_storage(device, staging, storage) && wait_for_batch(device, device->batch);
    retire(device, staging);
    return is_there ? staging->slot.mapped : NULL;
}
