#include "slabs.h"

enum { MOST_SLOTS = 64, SLAB_BYTES = 8 << 20 };

struct Slab {
    VkDeviceMemory memory;
    uint8_t *mapped;
    uint32_t type;
    MemoryUse use;
    size_t slot_bytes, slot_count;
    uint64_t taken; /* a bit for each slot */
    Slab *next;
};

static const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                   readable = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                                   local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

static bool has_flags(const dshade_device *device, uint32_t type, VkMemoryPropertyFlags flags)
{
    return (device->memory.memoryTypes[type].propertyFlags & flags) == flags;
}

/* Vulkan promises a type for the last wish of each use. */
static uint32_t choose_type(const dshade_device *device, uint32_t allowed, MemoryUse use)
{
    const VkMemoryPropertyFlags wishes[][3] = {[FOR_BUFFER] = {local | readable, local, 0},
                                               [FOR_IMAGE] = {local, 0, 0},
                                               [FOR_STAGING] = {readable, visible, visible}};
    for (size_t wish = 0; wish < COUNT_OF(*wishes); wish++)
        for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++)
            if (allowed >> type & 1 && has_flags(device, type, wishes[use][wish]))
                return type;
    return 0;
}

/* There are eight sizes to each doubling. What was a multiple of the alignment stays one. */
static size_t slot_bytes_for(VkMemoryRequirements needs)
{
    size_t bytes = round_up(needs.size, needs.alignment), step = 1;
    while (16 * step <= bytes && bytes <= SLAB_BYTES)
        step *= 2;
    return round_up(bytes, step);
}

static Slab *add_slab(dshade_device *device, Slab wanted)
{
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, device->has_addresses ? &flags : NULL,
                                 wanted.slot_count * wanted.slot_bytes, wanted.type};
    if (info.allocationSize > device->memory.memoryHeaps[device->memory.memoryTypes[wanted.type].heapIndex].size) {
        has_succeeded(device, VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory");
        return NULL;
    }
    if (!CALL(device, AllocateMemory, device->handle, &info, NULL, &wanted.memory))
        return NULL;
    bool is_mapped =
        wanted.use == FOR_STAGING || (wanted.use == FOR_BUFFER && has_flags(device, wanted.type, readable) &&
                                      dshade_device_has(device, "mapped_arrays"));
    void *mapped = NULL;
    Slab *slab = !is_mapped || CALL(device, MapMemory, device->handle, wanted.memory, 0, VK_WHOLE_SIZE, 0, &mapped)
                     ? allocate(1, sizeof *slab)
                     : NULL;
    if (!slab) {
        device->vk.FreeMemory(device->handle, wanted.memory, NULL);
        return NULL;
    }
    wanted.mapped = mapped;
    wanted.next = device->slabs;
    *slab = wanted;
    return device->slabs = slab;
}

bool take_slot(dshade_device *device, VkMemoryRequirements needs, MemoryUse use, Slot *slot)
{
    Slab wanted = {.type = choose_type(device, needs.memoryTypeBits, use), use, slot_bytes_for(needs)};
    wanted.slot_count = MIN(MAX(SLAB_BYTES / wanted.slot_bytes, 1), MOST_SLOTS);
    uint64_t full = UINT64_MAX >> (MOST_SLOTS - wanted.slot_count);
    Slab *slab = device->slabs;
    while (slab && (slab->type != wanted.type || slab->use != use || slab->slot_bytes != wanted.slot_bytes ||
                    slab->taken == full))
        slab = slab->next;
    if (!slab && !(slab = add_slab(device, wanted)))
        return false;
    size_t index = 0;
    while (slab->taken >> index & 1)
        index++;
    slab->taken |= (uint64_t)1 << index;
    size_t offset = index * slab->slot_bytes;
    *slot = (Slot){slab, slab->memory, offset, slab->mapped ? slab->mapped + offset : NULL};
    return true;
}

void free_slot(dshade_device *device, Slot slot)
{
    Slab *slab = slot.slab, **link = &device->slabs;
    if (!slab || (slab->taken &= ~((uint64_t)1 << slot.offset / slab->slot_bytes)))
        return;
    while (*link != slab)
        link = &(*link)->next;
    *link = slab->next;
    device->vk.FreeMemory(device->handle, slab->memory, NULL);
    free(slab);
}
