/* A device, and its one queue of commands.
 *
 * Commands gather in a batch, which is submitted when it is full or when the host needs a result. Batches are numbered
 * from 1, and finish in order. */
#ifndef DSHADE_HOST_DEVICE_H
#define DSHADE_HOST_DEVICE_H

#include "functions.h"
#include "layout.h"

typedef struct Storage Storage;
typedef struct Slab Slab;

typedef struct Batch {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    VEC(VkFramebuffer) framebuffers;
} Batch;

enum { BATCHES_IN_FLIGHT = 3, FILTERS = 3, ADDRESS_MODES = 4, COMPARISONS = 7 };

struct dshade_device {
    size_t references;
    Functions vk;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice gpu;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize most_buffer_bytes;
    VkDevice handle;
    VkQueue queue;
    uint32_t queue_family;
    bool can_draw, has_addresses;
    bool compiles_quickly; /* hints to unroll are dropped, as they can cost a driver minutes */
    char *abilities;       /* the names for dshade_device_has, with spaces between */

    dshade_run_status ruin; /* once it is set, so does every later command fail */
    char *cause_of_ruin;

    Batch batches[BATCHES_IN_FLIGHT];
    uint64_t batch, finished_batch; /* the one that takes commands, and the last that is known to have run */
    VkCommandBuffer commands;       /* NULL until the batch has begun */
    size_t command_count;
    VkPipeline bound_pipeline;
    uint64_t epoch;   /* goes up at each barrier */
    Storage *staging; /* what the host writes for this batch, up to `staged` */
    size_t staged;

    Slab *slabs;
    Storage *retired;
    Layouts layouts;
    VkPipelineCache pipeline_cache;
    VkSampler samplers[FILTERS][ADDRESS_MODES][COMPARISONS];
    VEC(dshade_kernel *) helpers;
    dshade_array *loop_tape; /* the buffer of --tape; NULL until a kernel wants it */

    dshade_guard *guard;
    void *guard_data;
    dshade_tape *tape; /* that is recording */
    size_t counters[DSHADE_PEAK_BYTES + 1];
};

/* device.c */
bool has_succeeded(dshade_device *device, VkResult result, const char *function);
#define CALL(device, function, ...) has_succeeded(device, (device)->vk.function(__VA_ARGS__), "vk" #function)
bool is_usable(const dshade_device *device);
/* Makes the last failure that of every later command. Always false. */
bool ruin(dshade_device *device);

/* features.c */
/* With every feature that a shader may need, of those that it has. */
bool create_logical_device(dshade_device *device);

/* batch.c */
bool create_batches(dshade_device *device);
void destroy_batches(dshade_device *device);

typedef struct Access {
    Storage *storage;
    bool writes;
} Access;

/* Readies device->commands for one that uses these, with a barrier if an earlier one is in its way. */
bool start_command(dshade_device *device, const Access *accesses, size_t count);
bool submit_if_full(dshade_device *device);
bool wait_for_batch(dshade_device *device, uint64_t batch);
/* It lasts until the batch has run. */
bool create_framebuffer(dshade_device *device, const VkFramebufferCreateInfo *info, VkFramebuffer *framebuffer);

#endif
