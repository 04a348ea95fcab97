// The device and its buffers: one descriptor set, and one command buffer.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { MOST_QUEUE_FAMILIES = 16 };

bool host_succeeded(VkResult result, const char *function)
{
    if (result < 0)
        fprintf(stderr, "vulkan: %s failed with VkResult %d\n", function, result);
    return result >= 0;
}

static bool find_device(Host *host)
{
    if (!host_open_instance(&host->instance, &host->gpu))
        return false;
    vkGetPhysicalDeviceProperties(host->gpu, &host->properties);

    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(host->gpu, &count, families);
    while (host->queue_family < count && !(families[host->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        host->queue_family++;
    if (host->queue_family == count || host->properties.apiVersion < VK_API_VERSION_1_2) {
        fprintf(stderr, "vulkan: %s has no Vulkan 1.2 compute queue\n", host_device_name(host));
        return false;
    }
    host->extension_count = MOST_EXTENSIONS;
    return CALL(vkEnumerateDeviceExtensionProperties, host->gpu, NULL, &host->extension_count, host->extensions);
}

static void chain(Features *features, void *feature, VkStructureType type)
{
    VkBaseOutStructure link = {type, features->core.pNext};
    memcpy(feature, &link, sizeof link);
    features->core.pNext = feature;
}

static bool create_device(Host *host)
{
    Features *features = &host->features;
    features->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    chain(features, &features->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain(features, &features->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);

    // The KHR extension took over the NV one's structure.
    const char *derivatives = "VK_KHR_compute_shader_derivatives";
    const struct {
        const char *name;
        void *feature;
        VkStructureType type;
    } wanted[] = {
        {"VK_EXT_shader_atomic_float", &features->atomics,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
        {"VK_EXT_shader_atomic_float2", &features->extrema,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT},
        {host_has_extension(host, derivatives) ? derivatives : "VK_NV_compute_shader_derivatives",
         &features->derivatives, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV},
        {"VK_KHR_pipeline_executable_properties", &features->statistics,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR},
    };
    const char *enabled[sizeof wanted / sizeof *wanted];
    uint32_t count = 0;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        if (host_has_extension(host, wanted[i].name)) {
            enabled[count++] = wanted[i].name;
            chain(features, wanted[i].feature, wanted[i].type);
        }
    vkGetPhysicalDeviceFeatures2(host->gpu, &features->core);
    features->core.features.robustBufferAccess = VK_FALSE; // its bounds checks would show in timings

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = host->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features->core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = enabled};
    if (!CALL(vkCreateDevice, host->gpu, &info, NULL, &host->device))
        return false;
    vkGetDeviceQueue(host->device, host->queue_family, 0, &host->queue);
    return true;
}

static void destroy_descriptors(Host *host)
{
    vkDestroyDescriptorPool(host->device, host->descriptor_pool, NULL);
    vkDestroyPipelineLayout(host->device, host->layout, NULL);
    vkDestroyDescriptorSetLayout(host->device, host->set_layout, NULL);
    host->descriptor_pool = VK_NULL_HANDLE;
    host->layout = VK_NULL_HANDLE;
    host->set_layout = VK_NULL_HANDLE;
}

static bool create_descriptors(Host *host)
{
    VkDescriptorSetLayoutBinding bindings[HOST_BINDINGS];
    VkDescriptorPoolSize sizes[HOST_BINDINGS];
    for (uint32_t i = 0; i < HOST_BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, host->bindings[i].type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){host->bindings[i].type, 1};
    }
    VkDescriptorSetLayoutCreateInfo set_layout = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = HOST_BINDINGS,
                                                  .pBindings = bindings};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &host->set_layout};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = HOST_BINDINGS,
                                       .pPoolSizes = sizes};
    if (!CALL(vkCreateDescriptorSetLayout, host->device, &set_layout, NULL, &host->set_layout) ||
        !CALL(vkCreatePipelineLayout, host->device, &layout, NULL, &host->layout) ||
        !CALL(vkCreateDescriptorPool, host->device, &pool, NULL, &host->descriptor_pool))
        return false;
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = host->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &host->set_layout};
    return CALL(vkAllocateDescriptorSets, host->device, &set, &host->set);
}

static bool create_commands(Host *host)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = host->queue_family};
    if (!CALL(vkCreateCommandPool, host->device, &pool, NULL, &host->command_pool))
        return false;
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = host->command_pool,
                                            .commandBufferCount = 1};
    return CALL(vkAllocateCommandBuffers, host->device, &commands, &host->commands);
}

Host *host_open(void)
{
    Host *host = calloc(1, sizeof *host);
    if (!host) {
        perror("vulkan");
        return NULL;
    }
    for (int i = 0; i < HOST_BINDINGS; i++)
        host->bindings[i].type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (find_device(host) && create_device(host) && create_descriptors(host) && create_commands(host))
        return host;
    host_close(host);
    return NULL;
}

static void empty_binding(Host *host, Binding *binding)
{
    vkDestroySampler(host->device, binding->descriptor.sampler, NULL);
    vkDestroyImageView(host->device, binding->descriptor.imageView, NULL);
    vkDestroyImage(host->device, binding->image, NULL);
    vkFreeMemory(host->device, binding->image_memory, NULL);
    vkDestroyBuffer(host->device, binding->buffer, NULL);
    vkFreeMemory(host->device, binding->memory, NULL);
    *binding = (Binding){.type = binding->type};
}

void host_close(Host *host)
{
    host_free_pipelines(host);
    if (host->device) {
        for (int i = 0; i < HOST_BINDINGS; i++)
            empty_binding(host, &host->bindings[i]);
        vkDestroyCommandPool(host->device, host->command_pool, NULL);
        destroy_descriptors(host);
        vkDestroyDevice(host->device, NULL);
    }
    host_close_instance(&host->instance);
    free(host);
}

const char *host_device_name(const Host *host)
{
    return host->properties.deviceName;
}

uint32_t host_lanes(const Host *host)
{
    VkPhysicalDeviceSubgroupProperties waves = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &waves};
    vkGetPhysicalDeviceProperties2(host->gpu, &all);
    return waves.subgroupSize;
}

bool host_has_extension(const Host *host, const char *name)
{
    for (uint32_t i = 0; i < host->extension_count; i++)
        if (!strcmp(host->extensions[i].extensionName, name))
            return true;
    return false;
}

// Vulkan promises every buffer such a type. One on the device itself is faster.
static uint32_t mappable_memory_type(const Host *host, uint32_t allowed)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(host->gpu, &memory);
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t best = UINT32_MAX;
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory.memoryTypes[i].propertyFlags;
        if (!(allowed >> i & 1) || (flags & wanted) != wanted)
            continue;
        if (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
            return i;
        best = i < best ? i : best;
    }
    return best;
}

void *host_renew_binding(Host *host, uint32_t binding, size_t bytes)
{
    if (binding >= HOST_BINDINGS) {
        fprintf(stderr, "vulkan: binding %u is past this host's %d\n", binding, HOST_BINDINGS);
        return NULL;
    }
    Binding *own = &host->bindings[binding];
    empty_binding(host, own);
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = bytes,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    bool has_address = host->features.v12.bufferDeviceAddress;
    info.usage |= has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    if (!CALL(vkCreateBuffer, host->device, &info, NULL, &own->buffer))
        return NULL;

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host->device, own->buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = has_address ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .pNext = &flags,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = mappable_memory_type(host, needs.memoryTypeBits)};
    void *mapped;
    if (!CALL(vkAllocateMemory, host->device, &memory, NULL, &own->memory) ||
        !CALL(vkBindBufferMemory, host->device, own->buffer, own->memory, 0) ||
        !CALL(vkMapMemory, host->device, own->memory, 0, bytes, 0, &mapped))
        return NULL;
    return memset(mapped, 0, bytes);
}

bool host_publish_binding(Host *host, uint32_t binding, VkDescriptorType type)
{
    if (host->bindings[binding].type != type) {
        if (host->pipelines) {
            fprintf(stderr, "vulkan: binding %u cannot change its kind once a shader is loaded\n", binding);
            return false;
        }
        host->bindings[binding].type = type;
        destroy_descriptors(host);
        if (!create_descriptors(host))
            return false;
    }
    for (uint32_t i = 0; i < HOST_BINDINGS; i++) {
        const Binding *own = &host->bindings[i];
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = host->set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = own->type,
                                      .pImageInfo = &own->descriptor,
                                      .pBufferInfo = &(VkDescriptorBufferInfo){own->buffer, 0, VK_WHOLE_SIZE}};
        if (own->buffer)
            vkUpdateDescriptorSets(host->device, 1, &write, 0, NULL);
    }
    return true;
}

void *host_buffer(Host *host, uint32_t binding, size_t bytes)
{
    void *memory = host_renew_binding(host, binding, bytes);
    return memory && host_publish_binding(host, binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) ? memory : NULL;
}

uint64_t host_address(const Host *host, uint32_t binding)
{
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = host->bindings[binding].buffer};
    return host->features.v12.bufferDeviceAddress ? vkGetBufferDeviceAddress(host->device, &info) : 0;
}

void *host_uniforms(Host *host, uint32_t binding, size_t bytes)
{
    void *memory = host_renew_binding(host, binding, bytes);
    return memory && host_publish_binding(host, binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) ? memory : NULL;
}
