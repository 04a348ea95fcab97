/* Device memory. A driver may allow only 4,096 allocations, so each is a slab of up to 64 equal slots. */
#ifndef DSHADE_HOST_SLABS_H
#define DSHADE_HOST_SLABS_H

#include "device.h"

typedef enum MemoryUse { FOR_BUFFER, FOR_IMAGE, FOR_STAGING } MemoryUse;

typedef struct Slot {
    Slab *slab;
    VkDeviceMemory memory;
    VkDeviceSize offset;
    uint8_t *mapped; /* NULL unless the host can read it quickly, or it is for staging */
} Slot;

bool take_slot(dshade_device *device, VkMemoryRequirements needs, MemoryUse use, Slot *slot);
void free_slot(dshade_device *device, Slot slot);

#endif
