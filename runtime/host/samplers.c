/* Samplers. A device makes each state once. */
#include "kernel.h"

enum { NEAREST = 1, BILINEAR, TRILINEAR, CLAMP = 1, AT_MOST = 3 };

/* Comparisons are in the order of VkCompareOp. */
static const char filters[] = "nearest, bilinear, trilinear", addresses[] = "clamp, repeat, mirror, border",
                  comparisons[] = "<, ==, <=, >, !=, >=";

static bool parse_word(const char *word, const char *words, uint8_t *number)
{
    *number = (uint8_t)(place_among(word, words) + 1);
    return !word || *number || fail(DSHADE_RUN_WRONG_CALL, "expected one of %s, but found '%s'", words, word);
}

bool parse_sampler(const char *filter, const char *address, const char *comparison, SamplerState *state)
{
    return parse_word(filter, filters, &state->filter) && parse_word(address, addresses, &state->address) &&
           parse_word(comparison, comparisons, &state->comparison);
}

static bool create_sampler(dshade_device *device, SamplerState state, VkSampler *sampler)
{
    static const VkSamplerAddressMode modes[] = {VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                                 VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    VkFilter filter = state.filter == NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerAddressMode mode = modes[state.address - 1];
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode = state.filter == TRILINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                                        : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                .addressModeU = mode,
                                .addressModeV = mode,
                                .addressModeW = mode,
                                .compareEnable = state.comparison > 0,
                                .compareOp = (VkCompareOp)state.comparison,
                                .maxLod = VK_LOD_CLAMP_NONE};
    return CALL(device, CreateSampler, device->handle, &info, NULL, sampler);
}

bool find_sampler(dshade_device *device, const Bound *bound, VkSampler *sampler)
{
    const Binding *binding = bound->binding;
    SamplerState state = bound->argument->sampler, declared = binding->mode;
    bool can_filter = !bound->storage || bound->format == &depth_format ||
                      bound->storage->abilities & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    state.filter = state.filter                                        ? state.filter
                   : declared.filter                                   ? declared.filter
                   : bound->storage && binding->texels.coding != FLOAT ? NEAREST
                                                                       : BILINEAR;
    state.address = state.address ? state.address : declared.address ? declared.address : CLAMP;
    state.comparison = !binding->texels.compares ? 0 : state.comparison ? state.comparison : AT_MOST;
    if (state.filter != NEAREST && !can_filter)
        return fail(DSHADE_RUN_UNSUPPORTED, "%s cannot filter the format %s", device->properties.deviceName,
                    bound->format->name);
    VkSampler *known = &device->samplers[state.filter - 1][state.address - 1][state.comparison];
    if (!*known && !create_sampler(device, state, known))
        return false;
    *sampler = *known;
    return true;
}

void destroy_samplers(dshade_device *device)
{
    for (size_t filter = 0; filter < FILTERS; filter++)
        for (size_t address = 0; address < ADDRESS_MODES; address++)
            for (size_t comparison = 0; comparison < COMPARISONS; comparison++)
                device->vk.DestroySampler(device->handle, device->samplers[filter][address][comparison], NULL);
}
