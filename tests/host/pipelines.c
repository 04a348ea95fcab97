// Loads shaders, and runs them.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { MOST_STATISTICS = 64 };

struct HostPipeline {
    VkPipeline handle;
    HostPipeline *next;
};

// The name of the feature behind a SPIR-V capability, if the device lacks it. Drivers need not check, and may crash.
static const char *missing_feature(const Features *has, uint32_t capability)
{
    switch (capability) {
    case 9: return has->v12.shaderFloat16 ? NULL : "shaderFloat16";
    case 10: return has->core.features.shaderFloat64 ? NULL : "shaderFloat64";
    case 11: return has->core.features.shaderInt64 ? NULL : "shaderInt64";
    case 22: return has->core.features.shaderInt16 ? NULL : "shaderInt16";
    case 4433: return has->v11.storageBuffer16BitAccess ? NULL : "storageBuffer16BitAccess";
    case 5288: return has->derivatives.computeDerivativeGroupQuads ? NULL : "computeDerivativeGroupQuads";
    case 5350: return has->derivatives.computeDerivativeGroupLinear ? NULL : "computeDerivativeGroupLinear";
    case 6033: return has->atomics.shaderBufferFloat32AtomicAdd ? NULL : "shaderBufferFloat32AtomicAdd";
    default: return NULL;
    }
}

static bool device_can_run(const Host *host, const char *path, const uint32_t *words, size_t count)
{
    enum { MAGIC = 0x07230203, HEADER_WORDS = 5, OP_CAPABILITY = 0x00020011 };
    if (count < HEADER_WORDS || words[0] != MAGIC) {
        fprintf(stderr, "vulkan: %s is not SPIR-V\n", path);
        return false;
    }
    for (size_t i = HEADER_WORDS; i + 1 < count && words[i] == OP_CAPABILITY; i += 2) {
        const char *feature = missing_feature(&host->features, words[i + 1]);
        if (feature) {
            fprintf(stderr, "vulkan: %s needs %s, which %s lacks\n", path, feature, host_device_name(host));
            return false;
        }
    }
    return true;
}

// Older compilers know derivatives in compute shaders only by NV's extension. KHR's is the same under another name,
// which takes as many words, and some devices have only that one.
static void rename_derivatives(const Host *host, uint32_t *words, size_t count)
{
    static const char old[] = "SPV_NV_compute_shader_derivatives", new[] = "SPV_KHR_compute_shader_derivatives";
    if (!host_has_extension(host, "VK_KHR_compute_shader_derivatives"))
        return;
    for (size_t i = 0; (count - i) * sizeof *words >= sizeof new; i++)
        if (!memcmp(words + i, old, sizeof old))
            memcpy(words + i, new, sizeof new);
}

static uint32_t *read_words(const char *path, size_t *count)
{
    FILE *file = fopen(path, "rb");
    long bytes = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    uint32_t *words = bytes >= 0 && !fseek(file, 0, SEEK_SET) ? malloc((size_t)bytes + 1) : NULL;
    if (words)
        *count = fread(words, sizeof *words, (size_t)bytes / sizeof *words, file);
    else
        fprintf(stderr, "vulkan: %s: %s\n", path, strerror(errno));
    if (file)
        fclose(file);
    return words;
}

static bool create_pipeline(Host *host, const uint32_t *words, size_t count, VkPipeline *pipeline)
{
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = count * sizeof *words, .pCode = words};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .pName = "main"},
                                        .layout = host->layout};
    if (host->features.statistics.pipelineExecutableInfo)
        info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (!CALL(vkCreateShaderModule, host->device, &code, NULL, &info.stage.module))
        return false;
    bool built = CALL(vkCreateComputePipelines, host->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    vkDestroyShaderModule(host->device, info.stage.module, NULL);
    return built;
}

HostPipeline *host_load(Host *host, const char *path)
{
    size_t count = 0;
    uint32_t *words = read_words(path, &count);
    rename_derivatives(host, words, count);
    HostPipeline *pipeline = malloc(sizeof *pipeline);
    bool built = words && pipeline && device_can_run(host, path, words, count) &&
                 create_pipeline(host, words, count, &pipeline->handle);
    free(words);
    if (!built) {
        free(pipeline);
        return NULL;
    }
    pipeline->next = host->pipelines;
    host->pipelines = pipeline;
    return pipeline;
}

bool host_dispatch(Host *host, const HostPipeline *pipeline, uint32_t x, uint32_t y, uint32_t z)
{
    VkCommandBuffer commands = host->commands;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!CALL(vkBeginCommandBuffer, commands, &begin))
        return false;
    host_record_uploads(host);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, host->layout, 0, 1, &host->set, 0, NULL);
    vkCmdDispatch(commands, x, y, z);
    host_record_downloads(host);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    return CALL(vkEndCommandBuffer, commands) && CALL(vkQueueSubmit, host->queue, 1, &submit, VK_NULL_HANDLE) &&
           CALL(vkQueueWaitIdle, host->queue);
}

long host_statistic(const Host *host, const HostPipeline *pipeline, const char *name)
{
    if (!host->features.statistics.pipelineExecutableInfo)
        return -1;
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(host->device,
                                                                      "vkGetPipelineExecutableStatisticsKHR");
    VkPipelineExecutableInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                        .pipeline = pipeline->handle};
    VkPipelineExecutableStatisticKHR all[MOST_STATISTICS];
    uint32_t count = MOST_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (!CALL(get_statistics, host->device, &info, &count, all))
        return -1;
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(all[i].name, name))
            return (long)all[i].value.u64;
    return -1;
}

void host_free_pipelines(Host *host)
{
    while (host->pipelines) {
        HostPipeline *pipeline = host->pipelines;
        host->pipelines = pipeline->next;
        vkDestroyPipeline(host->device, pipeline->handle, NULL);
        free(pipeline);
    }
}
