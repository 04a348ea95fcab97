// picture VERTEX.spv FRAGMENT.spv, or picture COMPUTE.spv: prints the 8 by 8 RGBA pixels that they make, a row a line.
// It draws three vertices, or runs one group. Set 0 holds, by binding:
//     0 a texture of 4 by 4 texels with 3 levels, whose floats count up from 0    1 a linear, clamping sampler
//     2 those two combined    3 the picture, as a storage image    4 a uniform buffer of the floats 0, 1, 2, ...
// The push constants are the same floats, and specialization constant 0 is the integer 8.
// It ends at its first failure, and frees nothing.
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include <glib.h>

#include "instance.h"

enum { SIDE = 8, TEXTURE_SIDE = 4, LEVELS = 3, FLOATS = SIDE * SIDE * 4, PUSHED_BYTES = 128, BINDINGS = 5 };
static const VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
static const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;

typedef struct {
    VkImage image;
    VkImageView view;
} Image;

typedef struct {
    VkPhysicalDevice gpu;
    VkDevice device;
    VkCommandBuffer commands;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkBuffer buffer;
    float *floats;
    Image texture, picture;
} Scene;

static void check(VkResult result, const char *what)
{
    if (result < 0) {
        fprintf(stderr, "picture: %s failed with VkResult %d\n", what, result);
        exit(EXIT_FAILURE);
    }
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)
#define INFO(Name, TYPE, ...) (&(Vk##Name){.sType = VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__})

static void open_device(Scene *scene)
{
    HostInstance instance;
    VkCommandPool pool;
    g_setenv("DSHADE_VALIDATE_VULKAN", "1", true);
    if (!host_open_instance(&instance, &scene->gpu))
        exit(EXIT_FAILURE);
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(scene->gpu, &features);
    const VkDeviceQueueCreateInfo *queue =
        INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    CALL(vkCreateDevice, scene->gpu,
         INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue,
              .pEnabledFeatures = &features),
         NULL, &scene->device);
    CALL(vkCreateCommandPool, scene->device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = 0), NULL,
         &pool);
    CALL(vkAllocateCommandBuffers, scene->device,
         INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1),
         &scene->commands);
    CALL(vkBeginCommandBuffer, scene->commands, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0));
}

static VkDeviceMemory allocate(const Scene *scene, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(scene->gpu, &all);
    uint32_t type = 0;
    while (type + 1 < all.memoryTypeCount &&
           (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags))
        type++;
    VkDeviceMemory memory;
    CALL(vkAllocateMemory, scene->device,
         INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type), NULL,
         &memory);
    return memory;
}

static void create_buffer(Scene *scene)
{
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
    CALL(vkCreateBuffer, scene->device,
         INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = FLOATS * sizeof(float), .usage = usage), NULL,
         &scene->buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(scene->device, scene->buffer, &needs);
    VkDeviceMemory memory =
        allocate(scene, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CALL(vkBindBufferMemory, scene->device, scene->buffer, memory, 0);
    CALL(vkMapMemory, scene->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&scene->floats);
    for (int i = 0; i < FLOATS; i++)
        scene->floats[i] = (float)i;
}

static void finish_writes(const Scene *scene, const VkImageMemoryBarrier *image)
{
    const VkMemoryBarrier *barrier = INFO(MemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdPipelineBarrier(scene->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, barrier, 0, NULL,
                         image != NULL, image);
}

static Image create_image(const Scene *scene, uint32_t side, uint32_t levels, VkImageUsageFlags usage)
{
    Image made;
    CALL(vkCreateImage, scene->device,
         INFO(ImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
              .extent = {side, side, 1}, .mipLevels = levels, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
              .usage = usage),
         NULL, &made.image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(scene->device, made.image, &needs);
    CALL(vkBindImageMemory, scene->device, made.image, allocate(scene, needs, 0), 0);
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, 1};
    CALL(vkCreateImageView, scene->device,
         INFO(ImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = made.image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
              .format = format, .subresourceRange = all),
         NULL, &made.view);
    finish_writes(scene, INFO(ImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = general, .image = made.image,
                              .subresourceRange = all));
    return made;
}

static VkBufferImageCopy level_at(VkDeviceSize offset, uint32_t level, uint32_t side)
{
    return (VkBufferImageCopy){offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                               .imageExtent = {side, side, 1}};
}

static void create_images(Scene *scene)
{
    scene->texture =
        create_image(scene, TEXTURE_SIDE, LEVELS, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    scene->picture = create_image(scene, SIDE, 1,
                                  VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                      VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    VkDeviceSize offset = 0;
    for (uint32_t level = 0, side = TEXTURE_SIDE; level < LEVELS; level++, side /= 2) {
        VkBufferImageCopy copy = level_at(offset, level, side);
        vkCmdCopyBufferToImage(scene->commands, scene->buffer, scene->texture.image, general, 1, &copy);
        offset += sizeof(float) * 4 * side * side;
    }
    finish_writes(scene, NULL);
}

static void create_descriptors(Scene *scene)
{
    static const VkDescriptorType types[BINDINGS] = {
        VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_ALL, NULL};
        sizes[i] = (VkDescriptorPoolSize){types[i], 1};
    }
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkSampler sampler;
    CALL(vkCreateDescriptorSetLayout, scene->device,
         INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS,
              .pBindings = bindings),
         NULL, &layout);
    CALL(vkCreatePipelineLayout, scene->device,
         INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &layout,
              .pushConstantRangeCount = 1,
              .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, PUSHED_BYTES}),
         NULL, &scene->layout);
    CALL(vkCreateDescriptorPool, scene->device,
         INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = BINDINGS,
              .pPoolSizes = sizes),
         NULL, &pool);
    CALL(vkAllocateDescriptorSets, scene->device,
         INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, .descriptorSetCount = 1,
              .pSetLayouts = &layout),
         &scene->set);
    VkSamplerAddressMode clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    CALL(vkCreateSampler, scene->device,
         INFO(SamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
              .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .addressModeU = clamp, .addressModeV = clamp,
              .maxLod = LEVELS),
         NULL, &sampler);
    for (uint32_t i = 0; i < BINDINGS; i++) {
        VkImageView view = types[i] == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? scene->picture.view : scene->texture.view;
        vkUpdateDescriptorSets(scene->device, 1,
                               INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = scene->set, .dstBinding = i,
                                    .descriptorCount = 1, .descriptorType = types[i],
                                    .pImageInfo = &(VkDescriptorImageInfo){sampler, view, general},
                                    .pBufferInfo = &(VkDescriptorBufferInfo){scene->buffer, 0, VK_WHOLE_SIZE}),
                               0, NULL);
    }
}

static VkPipelineShaderStageCreateInfo load_stage(const Scene *scene, const char *path, VkShaderStageFlagBits stage)
{
    static const int32_t eight = 8;
    static const VkSpecializationMapEntry entry = {0, 0, sizeof eight};
    static const VkSpecializationInfo specialization = {1, &entry, sizeof eight, &eight};
    char *code;
    gsize size;
    check(g_file_get_contents(path, &code, &size, NULL) ? VK_SUCCESS : VK_ERROR_UNKNOWN, path);
    VkShaderModule module;
    CALL(vkCreateShaderModule, scene->device,
         INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = (const uint32_t *)code),
         NULL, &module);
    return *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .module = module,
                 .pName = "main", .pSpecializationInfo = &specialization);
}

static void bind(const Scene *scene, VkPipelineBindPoint point, VkPipeline pipeline)
{
    vkCmdBindPipeline(scene->commands, point, pipeline);
    vkCmdBindDescriptorSets(scene->commands, point, scene->layout, 0, 1, &scene->set, 0, NULL);
    vkCmdPushConstants(scene->commands, scene->layout, VK_SHADER_STAGE_ALL, 0, PUSHED_BYTES, scene->floats);
}

static void dispatch(const Scene *scene, const char *path)
{
    VkPipeline pipeline;
    CALL(vkCreateComputePipelines, scene->device, VK_NULL_HANDLE, 1,
         INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
              .stage = load_stage(scene, path, VK_SHADER_STAGE_COMPUTE_BIT), .layout = scene->layout),
         NULL, &pipeline);
    bind(scene, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(scene->commands, 1, 1, 1);
}

static VkPipeline create_graphics(const Scene *scene, VkRenderPass pass, char **paths)
{
    const VkPipelineShaderStageCreateInfo stages[] = {load_stage(scene, paths[0], VK_SHADER_STAGE_VERTEX_BIT),
                                                      load_stage(scene, paths[1], VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkPipeline pipeline;
    VkGraphicsPipelineCreateInfo *info =
        INFO(GraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages,
             .layout = scene->layout, .renderPass = pass);
    info->pVertexInputState =
        INFO(PipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .flags = 0);
    info->pInputAssemblyState = INFO(PipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    info->pViewportState = INFO(PipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                .viewportCount = 1, .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                                .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}});
    info->pRasterizationState =
        INFO(PipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1);
    info->pMultisampleState = INFO(PipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT);
    info->pColorBlendState =
        INFO(PipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
             .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xF});
    CALL(vkCreateGraphicsPipelines, scene->device, VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    return pipeline;
}

static void draw(const Scene *scene, char **paths)
{
    VkAttachmentDescription attachment = {.format = format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .initialLayout = general,
                                          .finalLayout = general};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &(VkAttachmentReference){0, general}};
    VkRenderPass pass;
    VkFramebuffer frame;
    CALL(vkCreateRenderPass, scene->device,
         INFO(RenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = 1, .pAttachments = &attachment,
              .subpassCount = 1, .pSubpasses = &subpass),
         NULL, &pass);
    CALL(vkCreateFramebuffer, scene->device,
         INFO(FramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = pass, .attachmentCount = 1,
              .pAttachments = &scene->picture.view, .width = SIDE, .height = SIDE, .layers = 1),
         NULL, &frame);
    vkCmdBeginRenderPass(scene->commands,
                         INFO(RenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass, .framebuffer = frame,
                              .renderArea = {.extent = {SIDE, SIDE}}, .clearValueCount = 1,
                              .pClearValues = &(VkClearValue){.color = {{0}}}),
                         VK_SUBPASS_CONTENTS_INLINE);
    bind(scene, VK_PIPELINE_BIND_POINT_GRAPHICS, create_graphics(scene, pass, paths));
    vkCmdDraw(scene->commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(scene->commands);
}

static void print_picture(const Scene *scene)
{
    VkBufferImageCopy copy = level_at(0, 0, SIDE);
    VkQueue queue;
    finish_writes(scene, NULL);
    vkCmdCopyImageToBuffer(scene->commands, scene->picture.image, general, scene->buffer, 1, &copy);
    finish_writes(scene, NULL);
    CALL(vkEndCommandBuffer, scene->commands);
    vkGetDeviceQueue(scene->device, 0, 0, &queue);
    CALL(vkQueueSubmit, queue, 1,
         INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &scene->commands), VK_NULL_HANDLE);
    CALL(vkQueueWaitIdle, queue);
    for (int i = 0; i < FLOATS; i++)
        printf("%.9g%c", scene->floats[i], (i + 1) % (4 * SIDE) ? ' ' : '\n');
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fputs("usage: picture VERTEX.spv FRAGMENT.spv | picture COMPUTE.spv\n", stderr);
        return EXIT_FAILURE;
    }
    Scene scene;
    open_device(&scene);
    create_buffer(&scene);
    create_images(&scene);
    create_descriptors(&scene);
    if (argc == 2)
        dispatch(&scene, argv[1]);
    else
        draw(&scene, argv + 1);
    print_picture(&scene);
    return EXIT_SUCCESS;
}
