/* Finds a device, opens it and closes it. */
#include "device.h"

#include <ctype.h>
#include <stdio.h>

#include "kernel.h"

enum { MOST_DEVICES = 32, MOST_QUEUE_FAMILIES = 16 };

bool is_usable(const dshade_device *device)
{
    return !device->ruin || fail(device->ruin, "%s", device->cause_of_ruin ? device->cause_of_ruin : "out of memory");
}

bool ruin(dshade_device *device)
{
    if (!device->ruin) {
        device->ruin = dshade_last_status();
        device->cause_of_ruin = copy_text(dshade_last_message(), strlen(dshade_last_message()));
    }
    return false;
}

bool has_succeeded(dshade_device *device, VkResult result, const char *function)
{
    const char *name = device->properties.deviceName;
    if (result >= 0)
        return true;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return fail(DSHADE_RUN_NO_MEMORY, "%s is out of memory, in %s",
                    result == VK_ERROR_OUT_OF_HOST_MEMORY ? "the host" : name, function);
    if (result != VK_ERROR_DEVICE_LOST)
        return fail(DSHADE_RUN_DRIVER_FAILED, "%s failed with VkResult %d on %s", function, result, name);
    note_failure(DSHADE_RUN_DEVICE_LOST,
                 "the device was lost (%s); a shader may have run too long, or used a bad address", name);
    return ruin(device);
}

/* It prints too, since no call is left to fail after a fault in closing the device. */
static VKAPI_ATTR VkBool32 VKAPI_CALL take_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                     VkDebugUtilsMessageTypeFlagsEXT types,
                                                     const VkDebugUtilsMessengerCallbackDataEXT *error, void *device)
{
    (void)severity, (void)types;
    note_failure(DSHADE_RUN_DRIVER_FAILED, "validation failed: %s", error->pMessage);
    fprintf(stderr, "%s\n", dshade_last_message());
    return ruin(device);
}

static bool create_instance(dshade_device *device)
{
    PFN_vkGetInstanceProcAddr find = open_vulkan_loader();
    if (!find)
        return false;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .enabledValidationFeatureCount = 1,
                                      &hazards};
    const char *layer = "VK_LAYER_KHRONOS_validation", *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    bool validates = getenv("DSHADE_VALIDATE_VULKAN");
    if (validates) {
        info.pNext = &checks;
        info.enabledLayerCount = info.enabledExtensionCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.ppEnabledExtensionNames = &extension;
    }
    VkInstance instance;
    VkResult result = ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail(DSHADE_RUN_NO_DEVICE, "DSHADE_VALIDATE_VULKAN is set, but there is no validation layer "
                                          "(Debian: vulkan-validationlayers)");
    if (result < 0) /* as where there is no driver, which leaves the list of devices empty */
        return result != VK_ERROR_OUT_OF_HOST_MEMORY || has_succeeded(device, result, "vkCreateInstance");
    device->instance = instance;
#define X(name) device->vk.name = (PFN_vk##name)find(instance, "vk" #name);
    INSTANCE_FUNCTIONS(X)
#undef X
    VkDebugUtilsMessengerCreateInfoEXT errors = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                 .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                 .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                 .pfnUserCallback = take_complaint,
                                                 .pUserData = device};
    return !validates || CALL(device, CreateDebugUtilsMessengerEXT, instance, &errors, NULL, &device->messenger);
}

typedef struct Candidates {
    uint32_t count;
    VkPhysicalDevice handles[MOST_DEVICES];
    char list[MOST_DEVICES * (VK_MAX_PHYSICAL_DEVICE_NAME_SIZE + 8)];
} Candidates;

static void find_candidates(const dshade_device *device, Candidates *found)
{
    found->count = MOST_DEVICES;
    if (!device->instance || device->vk.EnumeratePhysicalDevices(device->instance, &found->count, found->handles) < 0)
        found->count = 0;
    *found->list = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        VkPhysicalDeviceProperties properties;
        device->vk.GetPhysicalDeviceProperties(found->handles[i], &properties);
        size_t length = strlen(found->list);
        snprintf(found->list + length, sizeof found->list - length, "%u: %s\n", i, properties.deviceName);
    }
}

static bool is_chosen(const char *choice, uint32_t number, const char *name)
{
    char *end;
    unsigned long chosen = strtoul(choice, &end, 10);
    if (!*end && chosen < MOST_DEVICES)
        return chosen == number;
    for (size_t same = 0; *name; name++, same = 0) {
        while (choice[same] && tolower((unsigned char)name[same]) == tolower((unsigned char)choice[same]))
            same++;
        if (!choice[same])
            return true;
    }
    return false;
}

static int power_of(const VkPhysicalDeviceProperties *properties)
{
    switch (properties->apiVersion < VK_API_VERSION_1_1 ? VK_PHYSICAL_DEVICE_TYPE_OTHER : properties->deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 0;
    }
}

static bool choose_gpu(dshade_device *device, const char *choice)
{
    Candidates found;
    find_candidates(device, &found);
    for (uint32_t i = 0; i < found.count; i++) {
        VkPhysicalDeviceProperties properties;
        device->vk.GetPhysicalDeviceProperties(found.handles[i], &properties);
        if ((choice && *choice && !is_chosen(choice, i, properties.deviceName)) ||
            (device->gpu && power_of(&properties) <= power_of(&device->properties)))
            continue;
        device->gpu = found.handles[i];
        device->properties = properties;
    }
    if (!found.count)
        return fail(DSHADE_RUN_NO_DEVICE,
                    "there is no Vulkan device; lavapipe (Debian: mesa-vulkan-drivers) is one that needs no GPU");
    return device->gpu || fail(DSHADE_RUN_NO_DEVICE, "there is no Vulkan device '%s'; there are:\n%.*s", choice,
                               (int)strlen(found.list) - 1, found.list);
}

static bool choose_queue(dshade_device *device)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    bool is_found = false;
    device->vk.GetPhysicalDeviceQueueFamilyProperties(device->gpu, &count, families);
    for (uint32_t i = 0; i < count && !device->can_draw; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            is_found = true;
            device->queue_family = i;
            device->can_draw = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
        }
    return (is_found && device->properties.apiVersion >= VK_API_VERSION_1_1) ||
           fail(DSHADE_RUN_NO_DEVICE, "%s has no compute queue of Vulkan 1.1", device->properties.deviceName);
}

static bool start(dshade_device *device)
{
#define X(name) device->vk.name = (PFN_vk##name)device->vk.GetDeviceProcAddr(device->handle, "vk" #name);
    DEVICE_FUNCTIONS(X)
#undef X
    if (!device->vk.GetBufferDeviceAddress)
        device->vk.GetBufferDeviceAddress =
            (PFN_vkGetBufferDeviceAddress)device->vk.GetDeviceProcAddr(device->handle, "vkGetBufferDeviceAddressKHR");
    device->vk.GetDeviceQueue(device->handle, device->queue_family, 0, &device->queue);
    device->vk.GetPhysicalDeviceMemoryProperties(device->gpu, &device->memory);
    device->has_addresses = dshade_device_has(device, "bufferDeviceAddress");
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    return CALL(device, CreatePipelineCache, device->handle, &cache, NULL, &device->pipeline_cache) &&
           create_batches(device);
}

static void close_device(dshade_device *device)
{
    if (device->handle) {
        device->vk.DeviceWaitIdle(device->handle);
        device->finished_batch = UINT64_MAX;
        device->references = SIZE_MAX; /* so that releasing its own kernels does not close it again */
        FOR_EACH (i, device->helpers)
            dshade_kernel_release(device->helpers.items[i]);
        dshade_array_release(device->loop_tape);
        destroy_batches(device);
        destroy_retired(device, UINT64_MAX);
        destroy_samplers(device);
        device->vk.DestroyPipelineCache(device->handle, device->pipeline_cache, NULL);
        device->vk.DestroyDevice(device->handle, NULL);
    }
    if (device->messenger)
        device->vk.DestroyDebugUtilsMessengerEXT(device->instance, device->messenger, NULL);
    if (device->instance)
        device->vk.DestroyInstance(device->instance, NULL);
    free_layouts(&device->layouts);
    free(device->helpers.items);
    free(device->abilities);
    free(device->cause_of_ruin);
    free(device);
}

const char *dshade_list_devices(void)
{
    static _Thread_local Candidates found;
    dshade_device *device = allocate(1, sizeof *device);
    if (!device)
        return NULL;
    bool is_made = create_instance(device);
    find_candidates(device, &found);
    close_device(device);
    return is_made ? found.list : NULL;
}

dshade_device *dshade_device_open(const char *choice)
{
    dshade_device *device = allocate(1, sizeof *device);
    if (!device)
        return NULL;
    device->references = device->batch = device->epoch = 1;
    if (create_instance(device) && choose_gpu(device, choice ? choice : getenv("DSHADE_DEVICE")) &&
        choose_queue(device) && create_logical_device(device) && start(device))
        return device;
    close_device(device);
    return NULL;
}

void dshade_device_release(dshade_device *device)
{
    if (device && !--device->references)
        close_device(device);
}

const char *dshade_device_name(const dshade_device *device)
{
    return IS_GIVEN(device) ? device->properties.deviceName : NULL;
}

int dshade_device_has(const dshade_device *device, const char *name)
{
    return device && place_among(name, device->abilities) >= 0;
}

void dshade_device_set_guard(dshade_device *device, dshade_guard *guard, void *data)
{
    if (device) {
        device->guard = guard;
        device->guard_data = data;
    }
}

dshade_run_status dshade_device_wait(dshade_device *device)
{
    if (!IS_GIVEN(device) || !wait_for_batch(device, device->batch))
        return dshade_last_status();
    destroy_retired(device, UINT64_MAX);
    return DSHADE_RUN_DONE;
}

size_t dshade_device_count(const dshade_device *device, dshade_counter counter)
{
    return device && (size_t)counter < COUNT_OF(device->counters) ? device->counters[counter] : 0;
}
