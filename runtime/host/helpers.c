/* Kernels of the library's own, for moves that no copy command can make. */
#include <stdio.h>

#include "kernel.h"

enum { GROUP = 64, MOST_GROUPS = 65535 };

static const char lanes_source[] =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer To { float to[]; };\n"
    "layout(binding = 1) readonly buffer From { float from[]; };\n"
    "layout(push_constant) uniform Sizes { uint count, to_stride, from_stride, lanes, adds; } sizes;\n"
    "void main() {\n"
    "    for (uint i = gl_GlobalInvocationID.x; i < sizes.count; i += 64u * gl_NumWorkGroups.x)\n"
    "        for (uint k = 0u; k < sizes.lanes; k++) {\n"
    "            uint at = i * sizes.to_stride + k;\n"
    "            to[at] = (sizes.adds != 0u ? to[at] : 0.0) + from[i * sizes.from_stride + k];\n"
    "        }\n"
    "}\n";

static const char samples_source[] =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0, FORMAT) uniform SAMPLED samples;\n"
    "layout(binding = 1, FORMAT) uniform WIDE wide;\n"
    "void main() {\n"
    "    ivec3 at = ivec3(gl_GlobalInvocationID);\n"
    "    int count = imageSamples(samples);\n"
    "    if (at.x >= imageSize(wide).x) return;\n"
    "    if (IS_INWARD) imageStore(samples, ivec3(at.x / count, at.yz), at.x % count, imageLoad(wide, at));\n"
    "    else imageStore(wide, at, imageLoad(samples, ivec3(at.x / count, at.yz), at.x % count));\n"
    "}\n";

/* The device keeps it by its name. It does not keep the device open. */
static dshade_kernel *find_helper(dshade_device *device, const char *name, const char *source, size_t flag_count,
                                  const char *const *flags)
{
    FOR_EACH (i, device->helpers)
        if (is_same(device->helpers.items[i]->path, name))
            return device->helpers.items[i];
    dshade_kernel *helper = RESERVE(device->helpers, device->helpers.count + 1)
                                ? dshade_kernel_compile(device, name, source, NULL, flag_count, flags)
                                : NULL;
    if (helper && PUSH(device->helpers, helper))
        device->references--;
    return helper;
}

static bool run_helper(dshade_kernel *helper, bool is_ready, size_t x, size_t y, size_t z)
{
    if (!helper)
        return false;
    memcpy(helper->call.groups, (uint32_t[]){MIN((x + GROUP - 1) / GROUP, MOST_GROUPS), y, z},
           sizeof helper->call.groups);
    bool has_run = is_ready && launch(&helper->call, helper->passes[DSHADE_PLAIN], NULL);
    dshade_clear_arguments(helper);
    return has_run;
}

bool move_lanes(dshade_array *to, size_t to_stride, dshade_array *from, size_t from_stride, size_t lanes, bool adds)
{
    dshade_kernel *helper = find_helper(to->device, "lanes.comp", lanes_source, 0, NULL);
    uint32_t sizes[] = {bytes_of(to) / sizeof(float) / to_stride, to_stride, from_stride, lanes, adds};
    return run_helper(helper,
                      helper && !dshade_bind_bits(helper, "to", to) && !dshade_bind_bits(helper, "from", from) &&
                          !dshade_set(helper, "sizes", DSHADE_UINT32, sizes, COUNT_OF(sizes)),
                      sizes[0], 1, 1);
}

/* It borrows the storage, and is never the last to be released. */
static dshade_array as_array(dshade_device *device, Storage *storage)
{
    const Form *form = &storage->form;
    const Format *format = form->format;
    Shape shape = {4,
                   {form->layers, form->extent[1], form->extent[0], form->samples},
                   .levels = 1,
                   .count = form->bytes / texel_bytes(format) * format->channels};
    shape.rank += form->samples > 1;
    shape.axes[shape.rank - 1] = format->channels;
    return (dshade_array){1, device, shape, texel_layout(&device->layouts, format, format->channels),
                          .storage = storage};
}

bool move_samples(dshade_device *device, Storage *to, Storage *from)
{
    bool is_inward = to->form.samples > 1;
    const Format *format = to->form.format;
    const char *prefix = format->scalar.coding == SIGNED ? "i" : format->scalar.coding == UNSIGNED ? "u" : "";
    char words[4][64];
    snprintf(words[0], sizeof *words, "-DFORMAT=%s", format->name);
    snprintf(words[1], sizeof *words, "-DSAMPLED=%simage2DMSArray", prefix);
    snprintf(words[2], sizeof *words, "-DWIDE=%simage2DArray", prefix);
    snprintf(words[3], sizeof *words, "samples of %s, %s.comp", format->name, is_inward ? "in" : "out");
    const char *flags[] = {words[0], words[1], words[2], is_inward ? "-DIS_INWARD=true" : "-DIS_INWARD=false"};
    dshade_kernel *helper = find_helper(device, words[3], samples_source, COUNT_OF(flags), flags);
    dshade_array samples = as_array(device, is_inward ? to : from), wide = as_array(device, is_inward ? from : to);
    return run_helper(helper,
                      helper && samples.layout && wide.layout && !dshade_bind(helper, "samples", &samples) &&
                          !dshade_bind(helper, "wide", &wide),
                      wide.shape.axes[2], wide.shape.axes[1], wide.shape.axes[0]);
}
