/* Turns the arrays of a dispatch into descriptors and push constants. */
#include "kernel.h"

/* The bounds of one descriptor: the members of a block, or else just one. */
typedef struct Pieces {
    Bound *first, *end;
} Pieces;

static Pieces pieces_from(const Module *module, Bound *first)
{
    size_t descriptor = first->binding->descriptor;
    Bound *end = first + 1;
    while (descriptor != NONE && !module->descriptors.items[descriptor].is_array &&
           end < module->bounds.items + module->bounds.count && end->binding->descriptor == descriptor)
        end++;
    return (Pieces){first, end};
}

#define FOR_PIECES(pieces, module)                                                                                     \
    for (Pieces pieces = {(module)->bounds.items, (module)->bounds.items};                                             \
         (module)->bounds.count && pieces.end < (module)->bounds.items + (module)->bounds.count &&                     \
         (pieces = pieces_from(module, pieces.end), true);)

size_t length_now(const Module *module, size_t descriptor)
{
    size_t length = 0;
    FOR_EACH (i, module->bounds)
        length += module->bounds.items[i].binding->descriptor == descriptor;
    return module->descriptors.items[descriptor].is_array ? length : length > 0;
}

static void write_block(dshade_device *device, Pieces pieces, uint8_t *block)
{
    for (const Bound *piece = pieces.first; piece < pieces.end; piece++)
        if (piece->binding->kind != KIND_REFERENCE)
            memcpy(block + piece->binding->offset, piece->array->bytes, piece->bytes);
    for (const Bound *piece = pieces.first; piece < pieces.end; piece++) {
        if (piece->binding->kind != KIND_REFERENCE)
            continue;
        VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, piece->storage->buffer};
        VkDeviceAddress address = device->vk.GetBufferDeviceAddress(device->handle, &info);
        memcpy(block + piece->binding->offset, &address, sizeof address);
    }
}

static size_t bytes_in_block(const Bound *piece)
{
    return piece->binding->kind == KIND_REFERENCE ? sizeof(VkDeviceAddress) : bytes_of(piece->array);
}

static bool copy_piece(dshade_device *device, const Bound *piece, bool is_inward)
{
    Storage *block = piece->block, *own = piece->storage;
    if (!bytes_in_block(piece))
        return true;
    if (!start_command(device, (Access[]){{block, is_inward}, {own, !is_inward}}, 2))
        return false;
    size_t offset = piece->binding->offset;
    VkBufferCopy region = {is_inward ? 0 : offset, is_inward ? offset : 0, bytes_in_block(piece)};
    device->vk.CmdCopyBuffer(device->commands, (is_inward ? own : block)->buffer, (is_inward ? block : own)->buffer, 1,
                             &region);
    return true;
}

/* Each member is an array of its own, so the dispatch gets a buffer with copies of them all. */
static bool assemble(Module *module, Pieces pieces, size_t bytes, Storage **block)
{
    dshade_device *device = module->device;
    if (!(*block = pieces.first->block = create_storage(device, buffer_form(bytes))))
        return false;
    for (Bound *piece = pieces.first; piece < pieces.end; piece++) {
        piece->block = *block;
        FOR_EACH (i, module->bounds)
            if (&module->bounds.items[i] != piece && module->bounds.items[i].array == piece->array &&
                piece->binding->writes)
                return fail(DSHADE_RUN_UNSUPPORTED, "a member of a block that is written needs an array to itself");
        if (piece->binding->kind != KIND_REFERENCE && !copy_piece(device, piece, true))
            return false;
    }
    for (const Bound *piece = pieces.first; piece < pieces.end; piece++) {
        VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, piece->storage->buffer};
        if (piece->binding->kind != KIND_REFERENCE)
            continue;
        VkDeviceAddress address = device->vk.GetBufferDeviceAddress(device->handle, &info);
        if (!start_command(device, &(Access){*block, true}, 1))
            return false;
        device->vk.CmdUpdateBuffer(device->commands, (*block)->buffer, piece->binding->offset, sizeof address,
                                   &address);
    }
    return true;
}

bool take_blocks_apart(Module *module, bool has_run)
{
    FOR_PIECES (pieces, module) {
        for (const Bound *piece = pieces.first; has_run && piece->block && piece < pieces.end; piece++)
            has_run = !piece->binding->writes || piece->binding->kind == KIND_REFERENCE ||
                      copy_piece(module->device, piece, false);
        retire(module->device, pieces.first->block);
    }
    return has_run;
}

static bool describe_buffer(Module *module, const Descriptor *descriptor, Pieces pieces, VkDescriptorBufferInfo *info)
{
    dshade_device *device = module->device;
    bool is_uniform = descriptor->kind == KIND_UNIFORM_BUFFER, is_on_host = is_uniform, writes = false;
    size_t bytes = is_uniform ? round_up(descriptor->block_bytes, 16) : 0;
    for (const Bound *piece = pieces.first; piece < pieces.end; piece++) {
        bool is_reference = piece->binding->kind == KIND_REFERENCE;
        bytes = MAX(bytes, piece->binding->offset + (is_reference ? sizeof(VkDeviceAddress) : piece->bytes));
        bytes = MAX(bytes, piece->binding->member ? piece->binding->twin_stride : 0);
        is_on_host &= is_reference || !piece->storage;
        writes |= !is_reference && piece->binding->writes;
    }
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    size_t most = is_uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    if (bytes > most)
        return fail(DSHADE_RUN_UNSUPPORTED, "it has %zu bytes, and %s binds at most %zu", bytes,
                    device->properties.deviceName, most);
    Staged at = {.storage = pieces.first->storage};
    if (is_on_host) {
        if (!stage(device, bytes, &at))
            return false;
        write_block(device, pieces, memset(at.bytes, 0, bytes));
    } else if (pieces.first + 1 < pieces.end || pieces.first->binding->offset || descriptor->has_references ||
               bytes > at.storage->form.bytes) {
        if (!assemble(module, pieces, bytes, &at.storage) || !PUSH(module->accesses, (Access){at.storage, writes}))
            return false;
    }
    *info = (VkDescriptorBufferInfo){at.storage->buffer, at.offset, MAX(round_up(bytes, 4), 1)};
    return true;
}

static bool describe_image(dshade_device *device, const Bound *bound, VkDescriptorImageInfo *info)
{
    static const VkImageViewType types[][2] = {{VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D}};
    const Texels *texels = &bound->binding->texels;
    Kind kind = bound->binding->kind;
    bool is_sampled = kind == KIND_COMBINED || kind == KIND_SAMPLED_IMAGE;
    info->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    return (kind > KIND_COMBINED || find_sampler(device, bound, &info->sampler)) &&
           (kind == KIND_SAMPLER ||
            view_image(device, bound->storage, types[texels->is_cube ? 0 : texels->dimensions][texels->is_arrayed],
                       is_sampled, is_sampled && bound->channels < bound->format->channels, &info->imageView));
}

static bool describe_pieces(Module *module, Pieces pieces, uint8_t *push)
{
    const Bound *first = pieces.first;
    const Descriptor *descriptor = &module->descriptors.items[first->binding->descriptor];
    if (descriptor->kind == KIND_PUSH_CONSTANTS) {
        for (const Bound *piece = first; piece < pieces.end; piece++)
            if (piece->binding->offset + bytes_in_block(piece) > module->push_bytes)
                return fail(DSHADE_RUN_WRONG_SHAPE, "it does not fit the push constants");
        write_block(module->device, pieces, push);
        return true;
    }
    if (!RESERVE(module->infos, module->infos.count + 1))
        return false;
    DescriptorInfo *info = memset(&module->infos.items[module->infos.count++], 0, sizeof *info);
    if (descriptor->kind == KIND_UNIFORM_TEXELS || descriptor->kind == KIND_STORAGE_TEXELS)
        return view_texels(module->device, first->storage, first->format, first->bytes, &info->texels);
    if (descriptor->kind <= KIND_STORAGE_IMAGE || descriptor->kind == KIND_INPUT_ATTACHMENT)
        return describe_image(module->device, first, &info->image);
    return describe_buffer(module, descriptor, pieces, &info->buffer);
}

bool describe(Module *module, uint8_t *push, const Bound **culprit)
{
    module->infos.count = module->accesses.count = 0;
    FOR_PIECES (pieces, module) {
        *culprit = pieces.first;
        if (pieces.first->binding->descriptor != NONE && !describe_pieces(module, pieces, push))
            return false;
        for (const Bound *piece = pieces.first; piece < pieces.end; piece++) {
            /* On some devices, a render pass stores even an attachment that it only reads. */
            bool writes = piece->binding->writes || is_attachment(piece);
            if (piece->storage && (!piece->block || piece->binding->kind == KIND_REFERENCE) &&
                !PUSH(module->accesses, (Access){piece->storage, writes}))
                return false;
        }
    }
    return true;
}

static void write_set(Module *module, VkDescriptorSet set)
{
    const DescriptorInfo *info = module->infos.items;
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, UINT32_MAX,
                                  .descriptorCount = 1};
    FOR_PIECES (pieces, module) {
        size_t index = pieces.first->binding->descriptor;
        if (index == NONE || module->descriptors.items[index].kind == KIND_PUSH_CONSTANTS)
            continue;
        write.dstArrayElement = index == write.dstBinding ? write.dstArrayElement + 1 : 0;
        write.dstBinding = (uint32_t)index;
        write.descriptorType = module->descriptors.items[index].type;
        write.pImageInfo = &info->image;
        write.pBufferInfo = &info->buffer;
        write.pTexelBufferView = &info++->texels;
        module->device->vk.UpdateDescriptorSets(module->device->handle, 1, &write, 0, NULL);
    }
}

/* Doubles the supply, from a pool of just that size. */
static bool add_sets(const Module *module, Pipeline *pipeline, SetSupply *supply)
{
    dshade_device *device = module->device;
    uint32_t added = MAX(supply->sets.count, 1), totals[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1] = {0};
    FOR_EACH (i, module->descriptors)
        if (module->descriptors.items[i].kind != KIND_PUSH_CONSTANTS)
            totals[module->descriptors.items[i].type] += added * length_now(module, i);
    VkDescriptorPoolSize sizes[COUNT_OF(totals)];
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = added,
                                       .pPoolSizes = sizes};
    for (size_t type = 0; type < COUNT_OF(totals); type++)
        if (totals[type])
            sizes[pool.poolSizeCount++] = (VkDescriptorPoolSize){(VkDescriptorType)type, totals[type]};
    VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1,
                                       &pipeline->set_layout};
    if (!RESERVE(supply->sets, supply->sets.count + added) || !RESERVE(pipeline->pools, pipeline->pools.count + 1) ||
        !CALL(device, CreateDescriptorPool, device->handle, &pool, NULL, &one.descriptorPool) ||
        !PUSH(pipeline->pools, one.descriptorPool))
        return false;
    for (; added; added--, supply->sets.count++)
        if (!CALL(device, AllocateDescriptorSets, device->handle, &one, &supply->sets.items[supply->sets.count]))
            return false;
    return true;
}

/* Sets are kept, and have no dynamic offsets: on lavapipe, making one or binding such a one costs as much as a whole
 * small dispatch. */
static bool take_set(const Module *module, Pipeline *pipeline, VkDescriptorSet *set)
{
    uint64_t batch = module->device->batch;
    SetSupply *supply = &pipeline->supplies[batch % BATCHES_IN_FLIGHT];
    if (supply->batch != batch)
        *supply = (SetSupply){batch, .sets = supply->sets};
    if (supply->used == supply->sets.count && !add_sets(module, pipeline, supply))
        return false;
    *set = supply->sets.items[supply->used++];
    return true;
}

/* Nothing that a batch uses is destroyed before it has run, so within one, equal handles are the same objects. */
bool find_set(Module *module, Pipeline *pipeline, VkDescriptorSet *set)
{
    dshade_device *device = module->device;
    size_t count = module->infos.count, bytes = count * sizeof(DescriptorInfo);
    *set = VK_NULL_HANDLE;
    for (const WrittenSet *known = pipeline->recent; count && known < pipeline->recent + RECENT_SETS; known++)
        if (known->batch == device->batch && !memcmp(known->infos.items, module->infos.items, bytes))
            *set = known->handle;
    if (*set || !count)
        return true;
    WrittenSet *oldest = &pipeline->recent[pipeline->set_count++ % RECENT_SETS];
    if (!RESERVE(oldest->infos, count) || !take_set(module, pipeline, set))
        return false;
    write_set(module, *set);
    memcpy(oldest->infos.items, module->infos.items, bytes);
    oldest->batch = device->batch;
    oldest->handle = *set;
    return true;
}
