/* Gathers commands, puts barriers between those that need them, and submits them. */
#include "storage.h"

/* A full batch is submitted, so that the device works while the host goes on. */
enum { COMMANDS_IN_BATCH = 128 };
/* Memory that is given up is kept for so many batches, since a loop will soon want the like again. */
enum { BATCHES_OF_GRACE = 16 };

static Batch *batch_numbered(dshade_device *device, uint64_t number)
{
    return &device->batches[number % BATCHES_IN_FLIGHT];
}

bool create_batches(dshade_device *device)
{
    for (Batch *batch = device->batches; batch < device->batches + BATCHES_IN_FLIGHT; batch++) {
        VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = device->queue_family};
        VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        if (!CALL(device, CreateCommandPool, device->handle, &pool, NULL, &batch->pool) ||
            !CALL(device, CreateFence, device->handle, &fence, NULL, &batch->fence))
            return false;
        VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = batch->pool,
                                                .commandBufferCount = 1};
        if (!CALL(device, AllocateCommandBuffers, device->handle, &commands, &batch->commands))
            return false;
    }
    return true;
}

static void destroy_framebuffers(dshade_device *device, Batch *batch)
{
    FOR_EACH (i, batch->framebuffers)
        device->vk.DestroyFramebuffer(device->handle, batch->framebuffers.items[i], NULL);
    batch->framebuffers.count = 0;
}

void destroy_batches(dshade_device *device)
{
    retire(device, device->staging);
    for (Batch *batch = device->batches; batch < device->batches + BATCHES_IN_FLIGHT; batch++) {
        device->vk.DestroyCommandPool(device->handle, batch->pool, NULL);
        device->vk.DestroyFence(device->handle, batch->fence, NULL);
        destroy_framebuffers(device, batch);
        free(batch->framebuffers.items);
    }
}

static bool finish_next_batch(dshade_device *device)
{
    Batch *batch = batch_numbered(device, device->finished_batch + 1);
    if (!CALL(device, WaitForFences, device->handle, 1, &batch->fence, VK_TRUE, UINT64_MAX) ||
        !CALL(device, ResetFences, device->handle, 1, &batch->fence) ||
        !CALL(device, ResetCommandPool, device->handle, batch->pool, 0))
        return ruin(device);
    destroy_framebuffers(device, batch);
    if (++device->finished_batch > BATCHES_OF_GRACE)
        destroy_retired(device, device->finished_batch - BATCHES_OF_GRACE);
    return true;
}

static bool begin_batch(dshade_device *device)
{
    if (!is_usable(device))
        return false;
    if (device->commands)
        return true;
    VkCommandBuffer commands = batch_numbered(device, device->batch)->commands;
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!CALL(device, BeginCommandBuffer, commands, &info))
        return false;
    device->commands = commands;
    return true;
}

static void add_barrier(dshade_device *device, VkPipelineStageFlags stages, VkAccessFlags accesses)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, accesses};
    device->vk.CmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &barrier, 0, NULL,
                                  0, NULL);
}

static bool submit(dshade_device *device)
{
    Batch *batch = batch_numbered(device, device->batch);
    add_barrier(device, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &batch->commands};
    if (!CALL(device, EndCommandBuffer, batch->commands) || !is_usable(device) ||
        !CALL(device, QueueSubmit, device->queue, 1, &info, batch->fence))
        return ruin(device); /* results that the arrays are taken to hold will never come */
    retire(device, device->staging);
    device->staging = NULL;
    device->commands = NULL;
    device->bound_pipeline = VK_NULL_HANDLE;
    device->command_count = 0;
    device->counters[DSHADE_SUBMISSIONS]++;
    device->batch++;
    return device->batch - device->finished_batch <= BATCHES_IN_FLIGHT || finish_next_batch(device);
}

bool submit_if_full(dshade_device *device)
{
    return is_usable(device) && (device->command_count < COMMANDS_IN_BATCH || submit(device));
}

bool wait_for_batch(dshade_device *device, uint64_t batch)
{
    if (!is_usable(device) || (batch >= device->batch && device->commands && !submit(device)))
        return false;
    while (device->finished_batch < MIN(batch, device->batch - 1))
        if (!finish_next_batch(device))
            return false;
    return is_usable(device);
}

bool start_command(dshade_device *device, const Access *accesses, size_t count)
{
    if (!begin_batch(device))
        return false;
    bool is_blocked = false;
    for (const Access *access = accesses; access < accesses + count; access++)
        is_blocked |= access->storage->write_epoch == device->epoch ||
                      (access->writes && access->storage->read_epoch == device->epoch);
    if (is_blocked) {
        add_barrier(device, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
        device->epoch++;
        device->counters[DSHADE_BARRIERS]++;
    }
    for (const Access *access = accesses; access < accesses + count; access++) {
        Storage *storage = access->storage;
        *(access->writes ? &storage->write_epoch : &storage->read_epoch) = device->epoch;
        storage->last_batch = device->batch;
        storage->write_batch = access->writes ? device->batch : storage->write_batch;
    }
    device->command_count++;
    return true;
}

bool create_framebuffer(dshade_device *device, const VkFramebufferCreateInfo *info, VkFramebuffer *framebuffer)
{
    Batch *batch = batch_numbered(device, device->batch);
    return RESERVE(batch->framebuffers, batch->framebuffers.count + 1) &&
           CALL(device, CreateFramebuffer, device->handle, info, NULL, framebuffer) &&
           PUSH(batch->framebuffers, *framebuffer);
}
