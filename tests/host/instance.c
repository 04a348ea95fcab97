#include "instance.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(instance, name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static const char *const validation_layer = "VK_LAYER_KHRONOS_validation";

static VKAPI_ATTR VkBool32 VKAPI_CALL end_at_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT types,
                                                   const VkDebugUtilsMessengerCallbackDataEXT *error, void *unused)
{
    (void)severity, (void)types, (void)unused;
    fprintf(stderr, "vulkan: validation failed: %s\n", error->pMessage);
    _Exit(EXIT_FAILURE);
}

static VkResult create_instance(HostInstance *instance)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (!getenv("DSHADE_VALIDATE_VULKAN"))
        return vkCreateInstance(&info, NULL, &instance->handle);

    info.enabledLayerCount = info.enabledExtensionCount = 1;
    info.ppEnabledLayerNames = &validation_layer;
    info.ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    VkResult result = vkCreateInstance(&info, NULL, &instance->handle);
    if (result < 0)
        return result;
    VkDebugUtilsMessengerCreateInfoEXT errors = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                 .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                 .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                 .pfnUserCallback = end_at_error};
    return FUNCTION(instance->handle, vkCreateDebugUtilsMessengerEXT)(instance->handle, &errors, NULL,
                                                                      &instance->messenger);
}

bool host_open_instance(HostInstance *instance, VkPhysicalDevice *gpu)
{
    *instance = (HostInstance){0};
    uint32_t count = 1;
    VkResult result = create_instance(instance);
    if (result >= 0 && vkEnumeratePhysicalDevices(instance->handle, &count, gpu) >= 0 && count)
        return true;
    fputs(result == VK_ERROR_LAYER_NOT_PRESENT
              ? "vulkan: no validation layer (Debian: vulkan-validationlayers)\n"
              : "vulkan: no device; lavapipe (Debian: mesa-vulkan-drivers) is one that needs no GPU\n",
          stderr);
    return false;
}

void host_close_instance(HostInstance *instance)
{
    if (instance->messenger)
        FUNCTION(instance->handle, vkDestroyDebugUtilsMessengerEXT)(instance->handle, instance->messenger, NULL);
    vkDestroyInstance(instance->handle, NULL);
}

uint32_t host_validation_version(void)
{
    VkLayerProperties layers[64];
    uint32_t count = sizeof layers / sizeof *layers;
    if (vkEnumerateInstanceLayerProperties(&count, layers) < 0)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(layers[i].layerName, validation_layer))
            return layers[i].specVersion;
    return 0;
}
