/* Turns on what shaders may need, and lists it under the names that the report uses. */
#include "device.h"

/* After its type and link, each of Vulkan's structures of features is a row of VkBool32. */
typedef struct FeatureRow {
    VkStructureType type;
    void *next;
    VkBool32 has[sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32)];
} FeatureRow;

#define STRUCTURE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define NEVER 99

static const struct {
    const char *extension;
    uint32_t core_since; /* the minor version */
    VkStructureType type;
    const char *features; /* in the structure's order; those that are "-", or left off the end, stay off */
} offers[] = {
    {NULL, 0, STRUCTURE(FEATURES_2),
     "robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader tessellationShader "
     "sampleRateShading - - - - - - - - - - - multiViewport - - - - - - - fragmentStoresAndAtomics - "
     "shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample "
     "shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat shaderUniformBufferArrayDynamicIndexing "
     "shaderSampledImageArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing "
     "shaderStorageImageArrayDynamicIndexing shaderClipDistance shaderCullDistance shaderFloat64 shaderInt64 "
     "shaderInt16 shaderResourceResidency shaderResourceMinLod"},
    {"VK_KHR_16bit_storage", 1, STRUCTURE(16BIT_STORAGE_FEATURES),
     "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16"},
    {"VK_KHR_multiview", 1, STRUCTURE(MULTIVIEW_FEATURES), "multiview"},
    {"VK_KHR_relaxed_block_layout", 1, 0, NULL},
    {"VK_KHR_storage_buffer_storage_class", 1, 0, NULL},
    {"VK_KHR_variable_pointers", 1, STRUCTURE(VARIABLE_POINTERS_FEATURES),
     "variablePointersStorageBuffer variablePointers"},
    {"VK_EXT_descriptor_indexing", 2, STRUCTURE(DESCRIPTOR_INDEXING_FEATURES),
     "shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing "
     "shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing "
     "shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing "
     "shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing "
     "shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing "
     "- - - - - - - - - runtimeDescriptorArray"},
    {"VK_EXT_scalar_block_layout", 2, STRUCTURE(SCALAR_BLOCK_LAYOUT_FEATURES), "scalarBlockLayout"},
    {"VK_KHR_8bit_storage", 2, STRUCTURE(8BIT_STORAGE_FEATURES),
     "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"},
    {"VK_KHR_buffer_device_address", 2, STRUCTURE(BUFFER_DEVICE_ADDRESS_FEATURES), "bufferDeviceAddress"},
    {"VK_KHR_shader_atomic_int64", 2, STRUCTURE(SHADER_ATOMIC_INT64_FEATURES),
     "shaderBufferInt64Atomics shaderSharedInt64Atomics"},
    {"VK_KHR_shader_float16_int8", 2, STRUCTURE(SHADER_FLOAT16_INT8_FEATURES), "shaderFloat16 shaderInt8"},
    {"VK_KHR_shader_float_controls", 2, 0, NULL},
    {"VK_KHR_shader_subgroup_extended_types", 2, STRUCTURE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES),
     "shaderSubgroupExtendedTypes"},
    {"VK_KHR_uniform_buffer_standard_layout", 2, STRUCTURE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES),
     "uniformBufferStandardLayout"},
    {"VK_KHR_vulkan_memory_model", 2, STRUCTURE(VULKAN_MEMORY_MODEL_FEATURES),
     "vulkanMemoryModel vulkanMemoryModelDeviceScope"},
    {"VK_EXT_image_robustness", 3, STRUCTURE(IMAGE_ROBUSTNESS_FEATURES), "robustImageAccess"},
    {"VK_EXT_shader_demote_to_helper_invocation", 3, STRUCTURE(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES),
     "shaderDemoteToHelperInvocation"},
    {"VK_KHR_maintenance4", 3, STRUCTURE(MAINTENANCE_4_FEATURES), "maintenance4"},
    {"VK_KHR_shader_integer_dot_product", 3, STRUCTURE(SHADER_INTEGER_DOT_PRODUCT_FEATURES), "shaderIntegerDotProduct"},
    {"VK_KHR_shader_non_semantic_info", 3, 0, NULL},
    {"VK_KHR_shader_terminate_invocation", 3, STRUCTURE(SHADER_TERMINATE_INVOCATION_FEATURES),
     "shaderTerminateInvocation"},
    {"VK_KHR_zero_initialize_workgroup_memory", 3, STRUCTURE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES),
     "shaderZeroInitializeWorkgroupMemory"},
    {"VK_EXT_load_store_op_none", 3, 0, NULL}, /* Only its store operation is used, and that half is in 1.3. */
    {"VK_EXT_fragment_shader_interlock", NEVER, STRUCTURE(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT),
     "fragmentShaderSampleInterlock fragmentShaderPixelInterlock"},
    {"VK_EXT_robustness2", NEVER, STRUCTURE(ROBUSTNESS_2_FEATURES_EXT), "robustBufferAccess2 robustImageAccess2"},
    {"VK_EXT_shader_atomic_float", NEVER, STRUCTURE(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
     "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd "
     "shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd "
     "shaderImageFloat32Atomics shaderImageFloat32AtomicAdd"},
    {"VK_EXT_shader_atomic_float2", NEVER, STRUCTURE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT),
     "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax "
     "shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics "
     "shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax "
     "shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"},
    {"VK_EXT_shader_image_atomic_int64", NEVER, STRUCTURE(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT),
     "shaderImageInt64Atomics"},
    {"VK_EXT_shader_subgroup_ballot", NEVER, 0, NULL},
    {"VK_EXT_shader_subgroup_vote", NEVER, 0, NULL},
    {"VK_KHR_fragment_shader_barycentric", NEVER, STRUCTURE(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR),
     "fragmentShaderBarycentric"},
    {"VK_KHR_shader_clock", NEVER, STRUCTURE(SHADER_CLOCK_FEATURES_KHR), "shaderSubgroupClock shaderDeviceClock"},
    {"VK_KHR_shader_subgroup_uniform_control_flow", NEVER, STRUCTURE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR),
     "shaderSubgroupUniformControlFlow"},
    {"VK_KHR_workgroup_memory_explicit_layout", NEVER, STRUCTURE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
     "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout "
     "workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"},
    /* Debian 12's headers are older than these two. KHR's derivatives took over NV's structure. */
    {"VK_KHR_shader_maximal_reconvergence", NEVER, (VkStructureType)1000434000, "shaderMaximalReconvergence"},
    {"VK_KHR_compute_shader_derivatives", NEVER, STRUCTURE(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV),
     "computeDerivativeGroupQuads computeDerivativeGroupLinear"},
    {"VK_NV_compute_shader_derivatives", NEVER, STRUCTURE(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV),
     "computeDerivativeGroupQuads computeDerivativeGroupLinear"},
};

typedef struct Request {
    FeatureRow rows[COUNT_OF(offers)]; /* the first heads the chain; one that is not in it has no type */
    const char *extensions[COUNT_OF(offers)];
    uint32_t extension_count;
} Request;

/* A user can see how a program fares on a lesser device. */
static bool is_hidden(const char *name)
{
    return place_among(name, getenv("DSHADE_WITHOUT")) >= 0;
}

static bool add_ability(dshade_device *device, const char *name)
{
    return is_hidden(name) || append_text(&device->abilities, " %s", name);
}

static bool choose_extensions(dshade_device *device, const VkExtensionProperties *offered, uint32_t count,
                              Request *request)
{
    FeatureRow *last = NULL;
    for (size_t i = 0; i < COUNT_OF(offers); i++) {
        bool is_core = VK_API_VERSION_MINOR(device->properties.apiVersion) >= offers[i].core_since, has = is_core;
        for (uint32_t k = 0; k < count && !has; k++)
            has = is_same(offered[k].extensionName, offers[i].extension) && !is_hidden(offers[i].extension);
        if (!has || (last && last->type == offers[i].type))
            continue;
        if (!is_core)
            request->extensions[request->extension_count++] = offers[i].extension;
        if (offers[i].extension && !add_ability(device, offers[i].extension))
            return false;
        if (!offers[i].features)
            continue;
        request->rows[i].type = offers[i].type;
        if (last)
            last->next = &request->rows[i];
        last = &request->rows[i];
    }
    return true;
}

static bool choose_features(dshade_device *device, FeatureRow *row, const char *names)
{
    for (size_t i = 0; i < COUNT_OF(row->has); i++) {
        char name[VK_MAX_EXTENSION_NAME_SIZE] = {0};
        names += strspn(names, " ");
        memcpy(name, names, strcspn(names, " "));
        names += strlen(name);
        row->has[i] = row->has[i] && *name && *name != '-' && !is_hidden(name);
        if (row->has[i] && !add_ability(device, name))
            return false;
    }
    return true;
}

static bool add_subgroup_operations(dshade_device *device)
{
    static const char *const operations[] = {"basic",     "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative",
                                             "clustered", "quad"};
    device->subgroups.sType = STRUCTURE(SUBGROUP_PROPERTIES);
    VkPhysicalDeviceProperties2 all = {.sType = STRUCTURE(PROPERTIES_2), .pNext = &device->subgroups};
    device->vk.GetPhysicalDeviceProperties2(device->gpu, &all);
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (device->subgroups.supportedOperations >> i & 1 && !add_ability(device, operations[i]))
            return false;
    return true;
}

static void find_largest_buffer(dshade_device *device)
{
    VkPhysicalDeviceMaintenance4Properties buffers = {STRUCTURE(MAINTENANCE_4_PROPERTIES), .maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceMaintenance3Properties memory = {.sType = STRUCTURE(MAINTENANCE_3_PROPERTIES)};
    VkPhysicalDeviceProperties2 all = {.sType = STRUCTURE(PROPERTIES_2), .pNext = &memory};
    if (dshade_device_has(device, "VK_KHR_maintenance4"))
        memory.pNext = &buffers;
    device->vk.GetPhysicalDeviceProperties2(device->gpu, &all);
    device->most_buffer_bytes = MIN(memory.maxMemoryAllocationSize, buffers.maxBufferSize);
}

bool create_logical_device(dshade_device *device)
{
    uint32_t count;
    if (!CALL(device, EnumerateDeviceExtensionProperties, device->gpu, NULL, &count, NULL))
        return false;
    Request request = {0};
    VkExtensionProperties *offered = allocate(count, sizeof *offered);
    bool is_chosen = offered && CALL(device, EnumerateDeviceExtensionProperties, device->gpu, NULL, &count, offered) &&
                     choose_extensions(device, offered, count, &request);
    free(offered);
    if (!is_chosen || !add_subgroup_operations(device) || !add_ability(device, "mapped_arrays"))
        return false;
    find_largest_buffer(device);
    device->vk.GetPhysicalDeviceFeatures2(device->gpu, (VkPhysicalDeviceFeatures2 *)request.rows);
    for (size_t i = 0; i < COUNT_OF(offers); i++)
        if (request.rows[i].type && !choose_features(device, &request.rows[i], offers[i].features))
            return false;

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = request.rows,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = request.extension_count,
                               .ppEnabledExtensionNames = request.extensions};
    VkDevice handle;
    if (!CALL(device, CreateDevice, device->gpu, &info, NULL, &handle))
        return false;
    device->handle = handle;
    return true;
}
