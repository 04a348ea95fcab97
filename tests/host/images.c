// Textures and storage images. Each dispatch copies their texels in before it runs, and those of a storage image out.
#include <stdio.h>

#include "state.h"

enum { TEXEL_BYTES = 4 * sizeof(float) };

static uint32_t side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

static VkExtent3D extent_at(const HostImage *shape, uint32_t level)
{
    return (VkExtent3D){side_at(shape->width, level), side_at(shape->height, level), side_at(shape->depth, level)};
}

static size_t texels_before(const HostImage *shape, uint32_t level)
{
    size_t count = 0;
    while (level--) {
        VkExtent3D extent = extent_at(shape, level);
        count += (size_t)extent.width * extent.height * extent.depth;
    }
    return count;
}

size_t host_texel_count(const HostImage *shape)
{
    return texels_before(shape, shape->levels);
}

static VkImageSubresourceRange all_levels(const HostImage *shape)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, shape->levels, 0, 1};
}

static bool create_image(Host *host, Binding *binding, VkImageUsageFlags usage)
{
    const HostImage *shape = &binding->shape;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = shape->depth ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R32G32B32A32_SFLOAT,
                              .extent = extent_at(shape, 0),
                              .mipLevels = shape->levels,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (!CALL(vkCreateImage, host->device, &info, NULL, &binding->image))
        return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, binding->image, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> memory.memoryTypeIndex & 1))
        memory.memoryTypeIndex++;
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = binding->image,
                                  .viewType = shape->depth ? VK_IMAGE_VIEW_TYPE_3D : VK_IMAGE_VIEW_TYPE_2D,
                                  .format = info.format,
                                  .subresourceRange = all_levels(shape)};
    binding->descriptor.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    return CALL(vkAllocateMemory, host->device, &memory, NULL, &binding->image_memory) &&
           CALL(vkBindImageMemory, host->device, binding->image, binding->image_memory, 0) &&
           CALL(vkCreateImageView, host->device, &view, NULL, &binding->descriptor.imageView);
}

static bool create_sampler(Host *host, Binding *binding, HostSampler sampler)
{
    static const VkSamplerAddressMode modes[] = {[HOST_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                 [HOST_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 [HOST_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                                 [HOST_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    VkFilter filter = sampler.filter == HOST_NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode = sampler.filter == HOST_TRILINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                                               : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                .addressModeU = modes[sampler.address],
                                .addressModeV = modes[sampler.address],
                                .addressModeW = modes[sampler.address],
                                .maxLod = VK_LOD_CLAMP_NONE,
                                .borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
    return CALL(vkCreateSampler, host->device, &info, NULL, &binding->descriptor.sampler);
}

// `sampler` is NULL for a storage image.
static float *bind_image(Host *host, uint32_t number, HostImage shape, const HostSampler *sampler)
{
    if (!shape.width || !shape.height || !shape.levels) {
        fputs("vulkan: an image needs a width, a height and a level\n", stderr);
        return NULL;
    }
    float *texels = host_renew_binding(host, number, host_texel_count(&shape) * TEXEL_BYTES);
    if (!texels)
        return NULL;
    Binding *binding = &host->bindings[number];
    binding->shape = shape;
    VkDescriptorType type = sampler ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    bool made = create_image(host, binding, sampler ? VK_IMAGE_USAGE_SAMPLED_BIT : VK_IMAGE_USAGE_STORAGE_BIT) &&
                (!sampler || create_sampler(host, binding, *sampler));
    return made && host_publish_binding(host, number, type) ? texels : NULL;
}

float *host_texture(Host *host, uint32_t binding, HostImage shape, HostSampler sampler)
{
    return bind_image(host, binding, shape, &sampler);
}

float *host_storage_image(Host *host, uint32_t binding, HostImage shape)
{
    return bind_image(host, binding, shape, NULL);
}

static VkBufferImageCopy copy_of_level(const HostImage *shape, uint32_t level)
{
    return (VkBufferImageCopy){.bufferOffset = texels_before(shape, level) * TEXEL_BYTES,
                               .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                               .imageExtent = extent_at(shape, level)};
}

static void record_barrier(const Host *host, const Binding *binding, VkImageLayout old_layout)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = old_layout,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = binding->image,
                                    .subresourceRange = all_levels(&binding->shape)};
    vkCmdPipelineBarrier(host->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &barrier);
}

void host_record_uploads(const Host *host)
{
    for (const Binding *binding = host->bindings; binding < host->bindings + HOST_BINDINGS; binding++) {
        if (!binding->image)
            continue;
        record_barrier(host, binding, VK_IMAGE_LAYOUT_UNDEFINED);
        for (uint32_t level = 0; level < binding->shape.levels; level++) {
            VkBufferImageCopy copy = copy_of_level(&binding->shape, level);
            vkCmdCopyBufferToImage(host->commands, binding->buffer, binding->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        }
        record_barrier(host, binding, VK_IMAGE_LAYOUT_GENERAL);
    }
}

void host_record_downloads(const Host *host)
{
    for (const Binding *binding = host->bindings; binding < host->bindings + HOST_BINDINGS; binding++) {
        if (binding->type != VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
            continue;
        record_barrier(host, binding, VK_IMAGE_LAYOUT_GENERAL);
        VkBufferImageCopy copy = copy_of_level(&binding->shape, 0);
        vkCmdCopyImageToBuffer(host->commands, binding->image, VK_IMAGE_LAYOUT_GENERAL, binding->buffer, 1, &copy);
    }
}
