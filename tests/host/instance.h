// A Vulkan 1.2 instance. Where the environment sets DSHADE_VALIDATE_VULKAN, as the tests do, it has Khronos's
// validation layer, and that layer's first error ends the program.
#ifndef DSHADE_HOST_INSTANCE_H
#define DSHADE_HOST_INSTANCE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

typedef struct {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
} HostInstance;

// Gives the first device. On failure it says why on stderr, and the instance must still be closed.
bool host_open_instance(HostInstance *instance, VkPhysicalDevice *gpu);
void host_close_instance(HostInstance *instance);

// The last version of Vulkan that the validation layer knows, or 0 if there is no layer.
uint32_t host_validation_version(void);

#endif
