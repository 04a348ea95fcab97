// What the parts of the host share.
#ifndef DSHADE_HOST_STATE_H
#define DSHADE_HOST_STATE_H

#include <vulkan/vulkan.h>

#include "host.h"
#include "instance.h"

enum { MOST_EXTENSIONS = 512 };

typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT extrema;
    VkPhysicalDeviceComputeShaderDerivativesFeaturesNV derivatives;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
} Features;

// An image has a buffer too: the texels that the program sees.
typedef struct {
    VkDescriptorType type;
    VkBuffer buffer;
    VkDeviceMemory memory, image_memory;
    VkImage image;
    VkDescriptorImageInfo descriptor;
    HostImage shape;
} Binding;

struct Host {
    HostInstance instance;
    VkPhysicalDevice gpu;
    VkPhysicalDeviceProperties properties;
    VkExtensionProperties extensions[MOST_EXTENSIONS];
    uint32_t extension_count;
    Features features;
    uint32_t queue_family;
    VkDevice device;
    VkQueue queue;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    Binding bindings[HOST_BINDINGS];
    HostPipeline *pipelines;
};

// host.c
bool host_succeeded(VkResult result, const char *function);
#define CALL(function, ...) host_succeeded(function(__VA_ARGS__), #function)
// Empties the binding, and gives it a zeroed buffer, whose memory it returns. NULL on failure.
void *host_renew_binding(Host *host, uint32_t binding, size_t bytes);
// Shows shaders what the binding now holds.
bool host_publish_binding(Host *host, uint32_t binding, VkDescriptorType type);

// images.c
void host_record_uploads(const Host *host);
void host_record_downloads(const Host *host);

// pipelines.c
void host_free_pipelines(Host *host);

#endif
