/* The features and extensions that Vulkan asks of a device before it takes the module. Most follow from a capability;
 * the rest follow from what the code does, or how its buffers are laid out. */
#include <string.h>

#include "back/reflect/state.h"

static const struct {
    SpvCapability capability;
    const char *feature;
} features[] = {
    {SpvCapabilityGeometry, "geometryShader"},
    {SpvCapabilityTessellation, "tessellationShader"},
    {SpvCapabilityFloat64, "shaderFloat64"},
    {SpvCapabilityInt64, "shaderInt64"},
    {SpvCapabilityInt64ImageEXT, "shaderImageInt64Atomics"},
    {SpvCapabilityInt16, "shaderInt16"},
    {SpvCapabilityTessellationPointSize, "shaderTessellationAndGeometryPointSize"},
    {SpvCapabilityGeometryPointSize, "shaderTessellationAndGeometryPointSize"},
    {SpvCapabilityImageGatherExtended, "shaderImageGatherExtended"},
    {SpvCapabilityStorageImageMultisample, "shaderStorageImageMultisample"},
    {SpvCapabilityClipDistance, "shaderClipDistance"},
    {SpvCapabilityCullDistance, "shaderCullDistance"},
    {SpvCapabilityImageCubeArray, "imageCubeArray"},
    {SpvCapabilitySampleRateShading, "sampleRateShading"},
    {SpvCapabilitySparseResidency, "shaderResourceResidency"},
    {SpvCapabilityMinLod, "shaderResourceMinLod"},
    {SpvCapabilitySampledCubeArray, "imageCubeArray"},
    {SpvCapabilityImageMSArray, "shaderStorageImageMultisample"},
    {SpvCapabilityInterpolationFunction, "sampleRateShading"},
    {SpvCapabilityStorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"},
    {SpvCapabilityStorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"},
    {SpvCapabilityMultiViewport, "multiViewport"},
    {SpvCapabilityDrawParameters, "shaderDrawParameters"},
    {SpvCapabilityMultiView, "multiview"},
    {SpvCapabilityVariablePointersStorageBuffer, "variablePointersStorageBuffer"},
    {SpvCapabilityVariablePointers, "variablePointers"},
    {SpvCapabilityShaderViewportIndex, "shaderOutputViewportIndex"},
    {SpvCapabilityShaderLayer, "shaderOutputLayer"},
    {SpvCapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess"},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
    {SpvCapabilityStoragePushConstant16, "storagePushConstant16"},
    {SpvCapabilityStorageInputOutput16, "storageInputOutput16"},
    {SpvCapabilityRuntimeDescriptorArray, "runtimeDescriptorArray"},
    {SpvCapabilityUniformBufferArrayNonUniformIndexing, "shaderUniformBufferArrayNonUniformIndexing"},
    {SpvCapabilitySampledImageArrayNonUniformIndexing, "shaderSampledImageArrayNonUniformIndexing"},
    {SpvCapabilityStorageBufferArrayNonUniformIndexing, "shaderStorageBufferArrayNonUniformIndexing"},
    {SpvCapabilityStorageImageArrayNonUniformIndexing, "shaderStorageImageArrayNonUniformIndexing"},
    {SpvCapabilityInputAttachmentArrayNonUniformIndexing, "shaderInputAttachmentArrayNonUniformIndexing"},
    {SpvCapabilityUniformTexelBufferArrayNonUniformIndexing, "shaderUniformTexelBufferArrayNonUniformIndexing"},
    {SpvCapabilityStorageTexelBufferArrayNonUniformIndexing, "shaderStorageTexelBufferArrayNonUniformIndexing"},
    {SpvCapabilityFloat16, "shaderFloat16"},
    {SpvCapabilityInt8, "shaderInt8"},
    {SpvCapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess"},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
    {SpvCapabilityStoragePushConstant8, "storagePushConstant8"},
    {SpvCapabilityVulkanMemoryModel, "vulkanMemoryModel"},
    {SpvCapabilityVulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
    {SpvCapabilityComputeDerivativeGroupQuadsNV, "computeDerivativeGroupQuads"},
    {SpvCapabilityComputeDerivativeGroupLinearNV, "computeDerivativeGroupLinear"},
    {SpvCapabilityRayTracingKHR, "rayTracingPipeline"},
    {SpvCapabilityRayQueryKHR, "rayQuery"},
    {SpvCapabilityTransformFeedback, "transformFeedback"},
    {SpvCapabilityGeometryStreams, "geometryStreams"},
    {SpvCapabilityFragmentDensityEXT, "fragmentDensityMap"},
    {SpvCapabilityPhysicalStorageBufferAddresses, "bufferDeviceAddress"},
    {SpvCapabilityCooperativeMatrixNV, "cooperativeMatrix"},
    {SpvCapabilityFragmentShaderSampleInterlockEXT, "fragmentShaderSampleInterlock"},
    {SpvCapabilityFragmentShaderPixelInterlockEXT, "fragmentShaderPixelInterlock"},
    {SpvCapabilityFragmentShaderShadingRateInterlockEXT, "fragmentShaderShadingRateInterlock"},
    {SpvCapabilityDemoteToHelperInvocationEXT, "shaderDemoteToHelperInvocation"},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, "workgroupMemoryExplicitLayout"},
    {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, "workgroupMemoryExplicitLayout8BitAccess"},
    {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, "workgroupMemoryExplicitLayout16BitAccess"},
    {SpvCapabilityDotProductKHR, "shaderIntegerDotProduct"},
    {SpvCapabilityFragmentBarycentricKHR, "fragmentShaderBarycentric"},
    {SpvCapabilityFragmentShadingRateKHR, "pipelineFragmentShadingRate"},
    {SpvCapabilityRayTraversalPrimitiveCullingKHR, "rayTraversalPrimitiveCulling"},
};

/* In the order of their capabilities, from GroupNonUniform on. */
static const char *const subgroup_operations[] = {
    "basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"};

/* Any other SPV_X is VK_X. */
static const struct {
    const char *spirv, *vulkan;
} extensions[] = {
    {"SPV_EXT_fragment_fully_covered", "VK_EXT_conservative_rasterization"},
    {"SPV_EXT_fragment_invocation_density", "VK_EXT_fragment_density_map"},
    {"SPV_EXT_physical_storage_buffer", "VK_EXT_buffer_device_address"},
    {"SPV_EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"},
    {"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
    {"SPV_EXT_shader_atomic_float_min_max", "VK_EXT_shader_atomic_float2"},
    {"SPV_EXT_shader_image_int64", "VK_EXT_shader_image_atomic_int64"},
    {"SPV_EXT_demote_to_helper_invocation", "VK_EXT_shader_demote_to_helper_invocation"},
    {"SPV_KHR_float_controls", "VK_KHR_shader_float_controls"},
    {"SPV_KHR_integer_dot_product", "VK_KHR_shader_integer_dot_product"},
    {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"},
    {"SPV_KHR_physical_storage_buffer", "VK_KHR_buffer_device_address"},
    {"SPV_KHR_post_depth_coverage", "VK_EXT_post_depth_coverage"},
    {"SPV_KHR_ray_cull_mask", "VK_KHR_ray_tracing_maintenance1"},
    {"SPV_KHR_ray_tracing", "VK_KHR_ray_tracing_pipeline"},
    {"SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"},
    {"SPV_KHR_subgroup_uniform_control_flow", "VK_KHR_shader_subgroup_uniform_control_flow"},
    {"SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"},
    {"SPV_KHR_terminate_invocation", "VK_KHR_shader_terminate_invocation"},
    {"SPV_NV_shader_invocation_reorder", "VK_NV_ray_tracing_invocation_reorder"},
    {"SPV_NV_shading_rate", "VK_NV_shading_rate_image"},
};

typedef struct Finder {
    const Reflector *reflector;
    DeviceNeeds needs;
    SpvExecutionModel model;
} Finder;

static void add_once(Arena *arena, NameList *names, const char *name)
{
    FOR_EACH (i, *names)
        if (!strcmp(names->items[i], name))
            return;
    PUSH(arena, *names, name);
}

void add_feature(Arena *arena, DeviceNeeds *needs, const char *feature)
{
    add_once(arena, &needs->features, feature);
}

static void need(Finder *finder, const char *feature)
{
    add_feature(finder->reflector->arena, &finder->needs, feature);
}

static void add_capability(Finder *finder, SpvCapability capability)
{
    PUSH(finder->reflector->arena, finder->needs.capabilities, capability);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (features[i].capability == capability)
            need(finder, features[i].feature);
    if (capability >= SpvCapabilityGroupNonUniform && capability <= SpvCapabilityGroupNonUniformQuad) {
        add_once(finder->reflector->arena, &finder->needs.subgroup_operations,
                 subgroup_operations[0]); /* each of the others implies it */
        add_once(finder->reflector->arena, &finder->needs.subgroup_operations,
                 subgroup_operations[capability - SpvCapabilityGroupNonUniform]);
    }
}

static void add_extension(Finder *finder, const char *name)
{
    const char *vulkan = format_string(finder->reflector->arena, "VK%s", name + strcspn(name, "_"));
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        vulkan = strcmp(name, extensions[i].spirv) ? vulkan : extensions[i].vulkan;
    add_once(finder->reflector->arena, &finder->needs.extensions, vulkan);
    if (!strcmp(name, "SPV_KHR_maximal_reconvergence"))
        need(finder, "shaderMaximalReconvergence");
    else if (!strcmp(name, "SPV_KHR_subgroup_uniform_control_flow"))
        need(finder, "shaderSubgroupUniformControlFlow");
}

/* There is a feature for each kind of memory, scalar and operation, beyond those on integers of 32 bits. */
static void add_atomic(Finder *finder, SpvOp op, Id pointer)
{
    const IdFacts *facts = finder->reflector->facts;
    const uint32_t *scalar = pointee_of(facts, pointer);
    bool is_float = opcode_of(scalar) == SpvOpTypeFloat;
    if (!is_float && scalar[2] == 32)
        return;
    SpvStorageClass storage = facts[facts[pointer].type].definition[2];
    const char *memory = storage == SpvStorageClassWorkgroup ? "Shared"
                         : storage == SpvStorageClassImage   ? "Image"
                                                             : "Buffer";
    const char *operation = op == SpvOpAtomicFAddEXT                               ? "AtomicAdd"
                            : op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT ? "AtomicMinMax"
                                                                                   : "Atomics";
    need(finder, format_string(finder->reflector->arena, "shader%s%s%u%s", memory, is_float ? "Float" : "Int",
                               scalar[2], operation));
    if (is_float)
        add_once(finder->reflector->arena, &finder->needs.extensions,
                 scalar[2] == 16 || strstr(operation, "MinMax") ? "VK_EXT_shader_atomic_float2"
                                                                : "VK_EXT_shader_atomic_float");
}

static void add_subgroup_operation(Finder *finder, const uint32_t *at)
{
    const IdFacts *facts = finder->reflector->facts;
    const uint32_t *type = facts[opcode_of(at) == SpvOpGroupNonUniformAllEqual ? facts[at[4]].type : at[1]].definition;
    type = opcode_of(type) == SpvOpTypeVector ? facts[type[2]].definition : type;
    if (opcode_of(type) == SpvOpTypeInt ? type[2] != 32 : opcode_of(type) == SpvOpTypeFloat && type[2] == 16)
        need(finder, "shaderSubgroupExtendedTypes");
}

static void add_instruction(Finder *finder, const uint32_t *at)
{
    SpvOp op = opcode_of(at);
    if (op == SpvOpCapability)
        add_capability(finder, at[1]);
    else if (op == SpvOpExtension)
        add_extension(finder, (const char *)(at + 1));
    else if (op == SpvOpEntryPoint)
        finder->model = at[1];
    else if (op == SpvOpExecutionModeId && at[2] == SpvExecutionModeLocalSizeId)
        need(finder, "maintenance4");
    else if (op == SpvOpVariable && at[3] == SpvStorageClassWorkgroup && length_of_instruction(at) > 4)
        need(finder, "shaderZeroInitializeWorkgroupMemory");
    else if (op == SpvOpReadClockKHR)
        need(finder, finder->reflector->facts[at[3]].definition[3] == SpvScopeDevice ? "shaderDeviceClock"
                                                                                     : "shaderSubgroupClock");
    else if (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap)
        add_subgroup_operation(finder, at);
    else if (atomic_pointer(at))
        add_atomic(finder, op, atomic_pointer(at));
}

static void add_layout(Finder *finder, const HostShape *block, bool is_uniform)
{
    if (!has_standard_layout(block, PACKING_STD430))
        need(finder, "scalarBlockLayout");
    else if (is_uniform && !has_standard_layout(block, PACKING_STD140))
        need(finder, "uniformBufferStandardLayout");
}

static void add_descriptor(Finder *finder, const Descriptor *descriptor)
{
    static const char *const indexing[] = {
#define X(name, word, feature) feature,
        DESCRIPTORS(X)
#undef X
    };
    if (descriptor->use.has_varying_index && indexing[descriptor->kind])
        need(finder, indexing[descriptor->kind]);
    if (descriptor->shape && descriptor->shape->kind == HOST_STRUCT)
        add_layout(finder, descriptor->shape, descriptor->kind == DESCRIPTOR_UNIFORM_BUFFER);
    if (!descriptor->is_read_only && finder->model <= SpvExecutionModelFragment)
        need(finder, finder->model == SpvExecutionModelFragment ? "fragmentStoresAndAtomics"
                                                                : "vertexPipelineStoresAndAtomics");
}

DeviceNeeds find_needs(const Reflector *reflector)
{
    const Reflection *found = reflector->found;
    Finder finder = {reflector, .model = SpvExecutionModelGLCompute};
    FOR_INSTRUCTIONS (at, reflector->module)
        add_instruction(&finder, at);
    FOR_EACH (i, found->descriptors)
        add_descriptor(&finder, &found->descriptors.items[i]);
    FOR_EACH (i, found->referents)
        add_layout(&finder, found->referents.items[i].shape, false);
    FOR_EACH (i, found->outputs)
        if (found->outputs.items[i].index > 0)
            need(&finder, "dualSrcBlend");
    if (finder.model == SpvExecutionModelMeshEXT || finder.model == SpvExecutionModelTaskEXT)
        need(&finder, finder.model == SpvExecutionModelMeshEXT ? "meshShader" : "taskShader");
    if (reflector->is_hlsl && reflector->module.items[VERSION_AT] == SPIRV_VERSION(1, 0))
        add_once(reflector->arena, &finder.needs.extensions, "VK_KHR_relaxed_block_layout");
    return finder.needs;
}
