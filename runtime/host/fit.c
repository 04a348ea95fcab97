/* Gives an array the type, the layout and the form of what it is bound to. */
#include "kernel.h"

static size_t last_axis(const dshade_array *array)
{
    return array->shape.rank ? array->shape.axes[array->shape.rank - 1] : 1;
}

/* An array of shape (n, 3) is not one of float4, whatever n is. */
static bool splits_into(const Shape *shape, size_t element)
{
    size_t inner = 1;
    for (size_t i = shape->rank; i-- && inner < element;)
        inner *= shape->axes[i];
    return shape->rank < 2 || inner == element || shape->axes[shape->rank - 1] % element == 0;
}

bool check_count(const Holding *holding, const dshade_array *array)
{
    size_t count = array->shape.count, fixed = holding->fixed_count, element = holding->element_count;
    if (!element)
        return count == fixed || fail(DSHADE_RUN_WRONG_SHAPE, "it takes %zu numbers, not an array of shape %s", fixed,
                                      spell_shape(array).text);
    if (count >= fixed &&
        (element == 1 || ((count - fixed) % element == 0 && (fixed || splits_into(&array->shape, element)))))
        return true;
    if (fixed)
        return fail(DSHADE_RUN_WRONG_SHAPE, "it takes %zu numbers and then elements of %zu, not an array of shape %s",
                    fixed, element, spell_shape(array).text);
    return fail(DSHADE_RUN_WRONG_SHAPE, "it takes elements of %zu numbers, not an array of shape %s", element,
                spell_shape(array).text);
}

static bool place_in_buffer(Bound *bound, size_t least_bytes)
{
    bound->bytes = MAX(bytes_of(bound->array), least_bytes);
    Form form = buffer_form(bound->bytes);
    return place(bound->array, &form);
}

static bool refuse_texture(const Texels *texels, const dshade_array *array)
{
    static const char *const extents[] = {"texels", "columns", "rows, columns", "slices, rows, columns"};
    return fail(DSHADE_RUN_WRONG_SHAPE, "it takes an array of shape (%s%s%s%s, channels), not %s",
                texels->is_arrayed ? "layers, " : "", texels->is_cube ? "6 faces, " : "", extents[texels->dimensions],
                texels->is_multisampled ? ", samples" : "", spell_shape(array).text);
}

/* All of its form but the format and the bytes. */
static bool measure(const Texels *texels, const dshade_array *array, Form *form, size_t *channels)
{
    const Shape *shape = &array->shape;
    if (!texels->dimensions) {
        *channels = shape->rank > 1 && shape->count && last_axis(array) <= 4 && texels->channels > 1 ? last_axis(array)
                                                                                                     : texels->channels;
        return check_count(&(Holding){.element_count = *channels}, array);
    }
    size_t front = (size_t)texels->is_arrayed + texels->is_cube,
           rank = front + texels->dimensions + texels->is_multisampled;
    *channels = shape->rank > rank ? last_axis(array) : 1;
    if (shape->rank < rank || shape->rank > rank + 1 || *channels > 4 || !shape->count ||
        (texels->is_cube && (shape->axes[front - 1] != 6 || shape->axes[front] != shape->axes[front + 1])))
        return refuse_texture(texels, array);
    if (shape->levels > 1 &&
        (shape->halved_axes != texels->dimensions || shape->rank == rank || texels->is_multisampled))
        return fail(DSHADE_RUN_WRONG_SHAPE, "it has %zu dimensions, and the array's levels have %zu",
                    texels->dimensions, shape->halved_axes);
    *form = (Form){.dimensions = texels->dimensions, {1, 1, 1}, 1, shape->levels, .samples = 1};
    for (size_t i = 0; i < rank; i++) {
        uint32_t length = MIN(shape->axes[i], UINT16_MAX * 256);
        if (i < front)
            form->layers *= length;
        else
            *(i < front + texels->dimensions ? &form->extent[front + texels->dimensions - 1 - i] : &form->samples) =
                length;
    }
    return !texels->is_multisampled || (form->samples > 1 && !(form->samples & (form->samples - 1))) ||
           fail(DSHADE_RUN_WRONG_SHAPE, "it takes 2, 4, 8 or more samples, not %u", form->samples);
}

/* To a texture of floats, bytes and shorts are fractions, as in a picture's file. */
static bool normalize(dshade_array *array)
{
    Layouts *layouts = &array->device->layouts;
    Scalar own = array->layout->scalar;
    if (!is_integer(own) || own.bits > 16 || array->is_derivative)
        return true;
    const Layout *fractions = dense_layout(layouts, (Scalar){own.coding == SIGNED ? SNORM : UNORM, own.bits});
    if (!fractions || !arrange(array, dense_layout(layouts, own)))
        return false;
    array->layout = fractions;
    array->normalized = own;
    array->is_typed = false;
    return true;
}

static bool is_seen_as(Scalar scalar, Coding coding)
{
    return is_integer(scalar) ? scalar.coding == coding : coding == FLOAT;
}

static const Format *choose_format(const Binding *binding, const dshade_array *array, size_t channels)
{
    const Texels *texels = &binding->texels;
    bool is_sampled = binding->kind == KIND_COMBINED || binding->kind == KIND_SAMPLED_IMAGE;
    if (texels->format || (texels->compares && is_sampled))
        return texels->format ? texels->format : &depth_format;
    if (array->format && is_seen_as(array->format->scalar, texels->coding) && array->format->channels >= channels &&
        (array->format != &depth_format || is_sampled))
        return array->format;
    const Format *own = array->layout->scalar.bits < 64 ? format_for(array->layout->scalar, channels) : NULL;
    return own && is_seen_as(own->scalar, texels->coding) && !own->packed_bits[0]
               ? own
               : format_for((Scalar){texels->coding, 32}, channels);
}

static bool check_abilities(const Bound *bound, VkFormatFeatureFlags abilities)
{
    static const VkFormatFeatureFlags needs[] = {[KIND_COMBINED] = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT,
                                                 [KIND_SAMPLED_IMAGE] = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT,
                                                 [KIND_STORAGE_IMAGE] = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
                                                 [KIND_UNIFORM_TEXELS] = VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT,
                                                 [KIND_STORAGE_TEXELS] = VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT,
                                                 [KIND_INPUT_ATTACHMENT] = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                                                 [KIND_TARGET] = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                                                 [KIND_DEPTH] = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT};
    return abilities & needs[bound->binding->kind] ||
           fail(DSHADE_RUN_UNSUPPORTED, "%s cannot use the format %s there",
                bound->array->device->properties.deviceName, bound->format->name);
}

static bool place_texel_buffer(Bound *bound)
{
    dshade_device *device = bound->array->device;
    VkFormatProperties can;
    device->vk.GetPhysicalDeviceFormatProperties(device->gpu, bound->format->handle, &can);
    uint32_t most = device->properties.limits.maxTexelBufferElements;
    return check_abilities(bound, can.bufferFeatures) &&
           (bytes_of(bound->array) / texel_bytes(bound->format) <= most ||
            fail(DSHADE_RUN_UNSUPPORTED, "%s has at most %u texels in a buffer", device->properties.deviceName,
                 most)) &&
           place_in_buffer(bound, texel_bytes(bound->format));
}

/* A store may not fill channels that the array lacks, since a later pass could read them, and they have no gradient. */
static bool check_channels(const Bound *bound)
{
    const Binding *binding = bound->binding;
    size_t channels = bound->channels, seen = binding->texels.channels, most = bound->format->channels;
    bool is_stored = binding->writes && binding->kind != KIND_TARGET && !binding->frame_role;
    size_t least = is_stored && binding->texels.format ? MIN(seen, most) : 1;
    most = is_stored && !binding->texels.format ? MIN(seen, most) : most;
    return (channels >= least && channels <= most) ||
           fail(DSHADE_RUN_WRONG_SHAPE, "it has %zu channels, and an array of shape %s has %zu",
                channels < least ? least : most, spell_shape(bound->array).text, channels);
}

static bool fit_texels(Bound *bound)
{
    const Binding *binding = bound->binding;
    dshade_array *array = bound->array;
    Form form = {0};
    if (!measure(&binding->texels, array, &form, &bound->channels) ||
        (binding->texels.coding == FLOAT && !normalize(array)))
        return false;
    bound->format = choose_format(binding, array, bound->channels);
    if (!check_channels(bound) ||
        !arrange(array, texel_layout(&array->device->layouts, bound->format, bound->channels)))
        return false;
    array->format = form.format = bound->format;
    form.bytes = bytes_of(array);
    return binding->texels.dimensions ? place(array, &form) && check_abilities(bound, array->storage->abilities)
                                      : place_texel_buffer(bound);
}

/* A derivative adds only to whole elements, so the last one needs its padding even where the array has none. */
static bool place_twin(Bound *bound)
{
    size_t stride = MAX(bound->binding->twin_stride, 1);
    bound->format = bound->binding->frame_role ? NULL : bound->binding->texels.format;
    return bound->format
               ? place_texel_buffer(bound)
               : place_in_buffer(bound, MAX(round_up(bytes_of(bound->array), stride), bound->binding->twin_stride));
}

static bool only_gains(const Binding *twin)
{
    return twin->is_gradient && !twin->frame_role && !has_text(twin->primal, "role", "output");
}

static bool stand_in(Bound *bound, size_t lanes)
{
    const Binding *binding = bound->binding;
    dshade_array *owner = bound->array;
    Layouts *layouts = &owner->device->layouts;
    const Scalar single = {FLOAT, 32};
    bound->owner_stride = owner->layout == strided_layout(layouts, single, bound->channels, 16) ? 4 : bound->channels;
    Shape shape = flat_shape(owner->shape.count / bound->channels * binding->twin_stride / 4);
    bound->array = bound->temporary = create_zeros(owner->device, &shape, layout_of_type(layouts, DSHADE_FLOAT32));
    bound->owner = owner;
    return bound->array && arrange(owner, strided_layout(layouts, single, bound->channels, 4 * bound->owner_stride)) &&
           (only_gains(binding) || is_zero(owner) ||
            move_lanes(bound->array, binding->twin_stride / 4, owner, bound->owner_stride, lanes, false)) &&
           place_twin(bound);
}

bool settle_stand_in(const Bound *bound)
{
    const Binding *binding = bound->binding;
    return !bound->owner || !binding->writes ||
           move_lanes(bound->owner, bound->owner_stride, bound->array, binding->twin_stride / 4,
                      MIN(bound->channels, binding->twin_lanes), only_gains(binding));
}

/* The word in a texel of an integer image may hold several numbers. Its derivative then has a channel for each. */
static bool widen_for_words(const Binding *primal, Bound *bound)
{
    Shape *shape = &bound->array->shape;
    size_t lanes = bound->binding->twin_lanes, numbers = primal->texels.channels == 1 ? lanes : bound->channels;
    if (!text_at(json_object_get(sole_array(bound->binding->type), "element"), "scalar"))
        return fail(DSHADE_RUN_UNSUPPORTED, "its texels have several words, each of several numbers");
    if (numbers == bound->channels)
        return true;
    if (bound->channels > 1 || shape->rank == MOST_AXES || !is_zero(bound->array))
        return fail(DSHADE_RUN_WRONG_SHAPE, "its words hold %zu numbers each, and its derivative has %zu channels",
                    numbers, bound->channels);
    shape->rank += shape->rank == primal->texels.dimensions + primal->texels.is_arrayed + primal->texels.is_cube +
                                      primal->texels.is_multisampled;
    shape->axes[shape->rank - 1] = bound->channels = numbers;
    shape->count *= numbers;
    return true;
}

/* A texel of the twin has as many floats as the shader sees, which may be more or fewer than the array has. So passes
 * that share an image may each have another twin, and then all but one get a stand-in. */
static bool fit_twin_of_texels(const Binding *primal, Bound *bound)
{
    const Binding *binding = bound->binding;
    dshade_array *array = bound->array;
    if (!measure(&primal->texels, array, &(Form){0}, &bound->channels) ||
        (primal->texels.coding != FLOAT && !widen_for_words(primal, bound)))
        return false;
    size_t channels = bound->channels, lanes = binding->twin_lanes;
    bool can_hold = lanes == channels || (lanes > channels && !primal->writes),
         is_single = binding->twin_scalar.bits == 32;
    if (!can_hold && !is_single)
        return fail(DSHADE_RUN_UNSUPPORTED, "its twin has %zu halves for each texel of %zu channels", lanes, channels);
    const Layout *layout =
        can_hold ? strided_layout(&array->device->layouts, binding->twin_scalar, channels, binding->twin_stride) : NULL;
    if (can_hold && (!array->storage || array->layout == layout || !is_single))
        return arrange(array, layout) && place_twin(bound);
    return stand_in(bound, MIN(lanes, channels));
}

/* The target may have other channels than the shader gives it, and the twin may have more. */
static bool fit_twin_of_target(const Binding *target, Bound *bound)
{
    const Binding *binding = bound->binding;
    const Shape *shape = &bound->array->shape;
    size_t channels = 0;
    if (!measure(&binding->texels, bound->array, &(Form){0}, &channels))
        return false;
    if (channels == target->texels.channels)
        return fit_texels(bound);
    bound->channels = channels;
    if (!stand_in(bound, MIN(channels, binding->twin_lanes)))
        return false;
    bound->array->shape =
        (Shape){3, {shape->axes[0], shape->axes[1], binding->twin_stride / 4}, 1, .count = bound->array->shape.count};
    bool fits = fit_texels(bound);
    bound->channels = channels;
    return fits;
}

/* The derivative lies where the array's own numbers do, or twice as wide if they are halves. */
static bool fit_twin_of_bits(const Binding *primal, Bound *bound)
{
    const dshade_array *own = bound->argument->array;
    size_t stride = number_at(sole_array(primal->type), "stride"), twin_stride = bound->binding->twin_stride;
    bool is_raw = own && (bound->argument->is_bits || primal->is_by_bytes);
    Scalar scalar = {FLOAT, is_raw ? own->layout->scalar.bits : 32};
    size_t lanes = is_raw ? 1 : MAX(primal->holding.element_count, 1);
    scalar.bits *= twin_stride == 2 * stride ? 2 : 1;
    if ((is_raw && !own->layout->is_dense) || scalar.bits < 16 || scalar.bits > 64 ||
        (twin_stride != stride && (twin_stride != 2 * stride || scalar.bits != 32)))
        return fail(DSHADE_RUN_WRONG_TYPE, "it has a gradient only as the bits of an array of %s",
                    twin_stride == stride ? "floats or halves" : "halves");
    return arrange(bound->array, strided_layout(&bound->array->device->layouts, scalar, lanes,
                                                is_raw ? scalar.bits / 8 : twin_stride)) &&
           place_twin(bound);
}

static bool fit_twin(const Call *call, Bound *bound)
{
    const Binding *binding = bound->binding, *primal = call->kernel->parameters.items[binding->parameter].plain;
    if (binding->frame_role == FRAME_OUTPUT_TWIN && !binding->scratch)
        return fit_twin_of_target(primal, bound);
    if (has_texels(binding) && binding->texels.dimensions)
        return fit_texels(bound);
    if (!primal || !bound->argument->array) /* only a rule of the user's reaches it */
        return arrange(bound->array, binding->holding.layout ? binding->holding.layout : bound->array->layout) &&
               place_twin(bound);
    if (binding->twin_kind == TWIN_OF_TEXELS)
        return fit_twin_of_texels(primal, bound);
    if (binding->twin_kind == TWIN_OF_WORDS || bound->argument->is_bits)
        return fit_twin_of_bits(primal, bound);
    return check_count(binding->holding.fixed_count + binding->holding.element_count ? &binding->holding
                                                                                     : &primal->holding,
                       bound->array) &&
           arrange(bound->array, binding->holding.layout) && place_twin(bound);
}

/* The vertex shader reads words. */
static bool fit_vertices(Bound *bound)
{
    const Binding *binding = bound->binding;
    dshade_array *array = bound->array;
    const json_t *type = json_object_get(binding->item, "type");
    Scalar scalar = binding->kind == KIND_INDICES ? (Scalar){UNSIGNED, 32}
                    : text_at(type, "scalar")     ? (Scalar){scalar_in(type).coding, 32}
                                                  : (Scalar){FLOAT, 32};
    bound->channels = binding->kind == KIND_INPUT     ? count_in(type)
                      : binding->kind == KIND_INDICES ? 3
                                                      : last_axis(array);
    if (binding->kind == KIND_POSITIONS && (array->shape.rank < 2 || bound->channels < 2 || bound->channels > 4))
        return fail(DSHADE_RUN_WRONG_SHAPE, "it takes an array of shape (vertices, 2 to 4), not %s",
                    spell_shape(array).text);
    return check_count(&(Holding){.element_count = bound->channels}, array) &&
           arrange(array, dense_layout(&array->device->layouts, scalar)) && place_in_buffer(bound, 0);
}

/* A buffer of words must reach the last half or byte. */
static bool fit_bits(Bound *bound)
{
    dshade_array *array = bound->array;
    if (!array->is_typed && is_same_scalar(array->layout->scalar, (Scalar){FLOAT, 64}) && !bound->argument->is_bits &&
        !bound->binding->is_alias)
        return fail(DSHADE_RUN_WRONG_TYPE, "it is addressed by bytes, so it would see the bits of doubles; give an "
                                           "array of another type, or bind this one as bits");
    array->is_typed = true;
    return place_in_buffer(bound, round_up(bytes_of(array), 4));
}

static bool fit_by_kind(const Call *call, Bound *bound, bool stays_on_host)
{
    const Binding *binding = bound->binding;
    dshade_array *array = bound->array;
    if (is_twin(binding))
        return fit_twin(call, bound);
    if (has_texels(binding))
        return fit_texels(bound);
    if (binding->kind == KIND_INPUT || binding->kind == KIND_POSITIONS || binding->kind == KIND_INDICES)
        return fit_vertices(bound);
    if (!binding->is_alias && (bound->argument->is_bits || binding->is_by_bytes))
        return fit_bits(bound);
    if (!binding->is_alias && (!check_count(&binding->holding, array) || !arrange(array, binding->holding.layout)))
        return false;
    bound->bytes = bytes_of(array);
    return stays_on_host ? bring_to_host(array) : place_in_buffer(bound, 0);
}

bool fit(const Call *call, Bound *bound, bool stays_on_host)
{
    if (!fit_by_kind(call, bound, stays_on_host))
        return false;
    bound->storage = bound->array->storage;
    bound->layout = bound->array->layout;
    return true;
}
