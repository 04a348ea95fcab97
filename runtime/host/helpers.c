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

/* The weights of a triangle's corners solve (x, y, w) * weights = the pixel's centre, up to a factor. */
static const char vertices_source[] =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer Values { uint values[]; };\n"
    "layout(binding = 1) buffer Image { float image[]; };\n"
    "layout(binding = 2) readonly buffer Positions { float positions[]; };\n"
    "layout(binding = 3) readonly buffer Indices { uint indices[]; };\n"
    "layout(binding = 4) readonly buffer Owners { uint owners[]; };\n"
    "layout(push_constant) uniform Sizes {\n"
    "    uvec4 numbers; uint count, stride, width, channels, position_lanes, has_indices, interpolation, is_backward;\n"
    "} sizes;\n"
    "vec3 corner(uint vertex) {\n"
    "    uint at = vertex * sizes.position_lanes;\n"
    "    if (sizes.position_lanes == 0u) return vec3(vertex == 1u ? 3 : -1, vertex == 2u ? 3 : -1, 1);\n"
    "    return vec3(positions[at], positions[at + 1u], sizes.position_lanes == 4u ? positions[at + 3u] : 1.0);\n"
    "}\n"
    "void add(uint at, float share) {\n"
    "    for (uint seen = values[at], old = ~seen; share != 0.0 && seen != old;) {\n"
    "        old = seen;\n"
    "        seen = atomicCompSwap(values[at], old, floatBitsToUint(uintBitsToFloat(old) + share));\n"
    "    }\n"
    "}\n"
    "void main() {\n"
    "    uvec2 pixel = gl_GlobalInvocationID.xy;\n"
    "    uint texel = pixel.y * sizes.width + pixel.x;\n"
    "    if (pixel.x >= sizes.width) return;\n"
    "    uvec3 vertices = uvec3(0);\n"
    "    vec3 weights = vec3(1, 0, 0);\n"
    "    if (sizes.interpolation > 0u) {\n"
    "        uint owner = sizes.position_lanes == 0u ? 1u : owners[texel];\n"
    "        if (owner == 0u) return;\n"
    "        vertices = 3u * (owner - 1u) + uvec3(0, 1, 2);\n"
    "        if (sizes.has_indices != 0u)\n"
    "            vertices = uvec3(indices[vertices.x], indices[vertices.y], indices[vertices.z]);\n"
    "    }\n"
    "    if (sizes.interpolation > 1u) {\n"
    "        vec3 a = corner(vertices.x), b = corner(vertices.y), c = corner(vertices.z);\n"
    "        vec3 centre = vec3((2.0 * vec2(pixel) + 1.0) / vec2(sizes.width, gl_NumWorkGroups.y) - 1.0, 1);\n"
    "        weights = centre * mat3(cross(b, c), cross(c, a), cross(a, b));\n"
    "        if (sizes.interpolation == 2u) weights *= vec3(a.z, b.z, c.z);\n"
    "        weights /= weights.x + weights.y + weights.z;\n"
    "    }\n"
    "    for (uint lane = 0u; lane < sizes.count; lane++)\n"
    "        for (int k = 0; k < 3; k++) {\n"
    "            uint at = vertices[k] * sizes.stride + sizes.numbers[lane], cell = texel * sizes.channels + lane;\n"
    "            if (sizes.is_backward != 0u) add(at, weights[k] * image[cell]);\n"
    "            else image[cell] += weights[k] * uintBitsToFloat(values[at]);\n"
    "        }\n"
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

bool move_between_vertices_and_pixels(const Vertices *vertices, bool is_backward)
{
    dshade_array *image = vertices->image, *positions = vertices->positions;
    dshade_device *device = image->device;
    dshade_kernel *helper = find_helper(device, "vertices.comp", vertices_source, 0, NULL);
    dshade_array *nothing = dshade_array_create(device, DSHADE_UINT32, 0, NULL, NULL);
    const size_t *axes = image->shape.axes;
    struct {
        VertexLanes lanes;
        uint32_t width, channels, position_lanes, has_indices, interpolation, is_backward;
    } sizes = {vertices->lanes,
               axes[1],
               axes[2],
               positions ? positions->shape.axes[positions->shape.rank - 1] : 0,
               vertices->indices != NULL,
               vertices->interpolation,
               is_backward};
    bool is_ready = helper && nothing && arrange(vertices->values, layout_of_type(&device->layouts, DSHADE_FLOAT32)) &&
                    !dshade_bind_bits(helper, "values", vertices->values) &&
                    !dshade_bind_bits(helper, "image", image) &&
                    !dshade_bind_bits(helper, "positions", positions ? positions : nothing) &&
                    !dshade_bind_bits(helper, "indices", vertices->indices ? vertices->indices : nothing) &&
                    !dshade_bind_bits(helper, "owners", vertices->owners ? vertices->owners : nothing) &&
                    !dshade_set(helper, "sizes", DSHADE_UINT32, &sizes, sizeof sizes / sizeof(uint32_t));
    dshade_array_release(nothing);
    return run_helper(helper, is_ready, axes[1], axes[0], 1);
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
