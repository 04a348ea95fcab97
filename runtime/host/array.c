/* Arrays, as the host sees them. */
#include "array.h"

#include <stdio.h>

/* No size in bits overflows below this. */
#define MOST_NUMBERS (SIZE_MAX >> 16)

dshade_array *create_zeros(dshade_device *device, const Shape *shape, const Layout *layout)
{
    dshade_array *array = layout ? allocate(1, sizeof *array) : NULL;
    if (!array)
        return NULL;
    *array = (dshade_array){1, device, *shape, .layout = layout};
    device->references++;
    return array;
}

static bool count_numbers(Shape *shape)
{
    for (size_t level = 0; level < shape->levels; level++) {
        size_t count = 1, widest = 0;
        for (size_t i = 0; i < shape->rank; i++) {
            bool is_halved = i + 1 < shape->rank && i + 1 + shape->halved_axes >= shape->rank;
            size_t length = is_halved ? shape->axes[i] >> level : shape->axes[i];
            if (length > MOST_NUMBERS / MAX(count, 1))
                return fail(DSHADE_RUN_WRONG_SHAPE, "an array cannot have %zu along axis %zu", shape->axes[i], i);
            widest = is_halved ? MAX(widest, length) : widest;
            count *= shape->axes[i] ? MAX(length, 1) : 0;
        }
        if (level && !widest)
            return fail(DSHADE_RUN_WRONG_SHAPE, "this texture has room for %zu levels, not %zu", level, shape->levels);
        shape->count += count;
    }
    return true;
}

static bool check_axes(size_t rank, const size_t *shape, size_t dimensions, size_t levels)
{
    if (rank > MOST_AXES)
        return fail(DSHADE_RUN_WRONG_SHAPE, "an array has at most %d axes, not %zu", MOST_AXES, rank);
    if (!levels || dimensions > 3 || (dimensions && dimensions >= rank))
        return fail(DSHADE_RUN_WRONG_SHAPE, "%zu axes cannot be %zu levels of %zu dimensions, with channels", rank,
                    levels, dimensions);
    return !rank || IS_GIVEN(shape);
}

dshade_array *dshade_array_create_levels(dshade_device *device, dshade_type type, size_t rank, const size_t *shape,
                                         size_t dimensions, size_t levels, const void *numbers)
{
    Shape own = {rank, .levels = levels, dimensions};
    if (!IS_GIVEN(device) || !check_axes(rank, shape, dimensions, levels))
        return NULL;
    for (size_t i = 0; i < rank; i++)
        own.axes[i] = shape[i];
    dshade_array *array =
        count_numbers(&own) ? create_zeros(device, &own, layout_of_type(&device->layouts, type)) : NULL;
    if (!array || !dshade_array_write(array, type, numbers, own.count))
        return array;
    dshade_array_release(array);
    return NULL;
}

dshade_array *dshade_array_create(dshade_device *device, dshade_type type, size_t rank, const size_t *shape,
                                  const void *numbers)
{
    return dshade_array_create_levels(device, type, rank, shape, 0, 1, numbers);
}

dshade_array *dshade_array_retain(dshade_array *array)
{
    if (array)
        array->references++;
    return array;
}

void dshade_array_release(dshade_array *array)
{
    if (!array || --array->references)
        return;
    drop_numbers(array);
    dshade_array_release(array->gradient);
    dshade_array_release(array->tangent);
    dshade_device_release(array->device);
    free(array);
}

size_t dshade_array_count(const dshade_array *array)
{
    return array ? array->shape.count : 0;
}

size_t dshade_array_rank(const dshade_array *array)
{
    return array ? array->shape.rank : 0;
}

const size_t *dshade_array_shape(const dshade_array *array)
{
    return IS_GIVEN(array) ? array->shape.axes : NULL;
}

dshade_type dshade_array_type(const dshade_array *array)
{
    Scalar own = array ? array->layout->scalar : (Scalar){0};
    return type_of_scalar(own.coding >= UNORM && array->normalized.bits == own.bits ? array->normalized : own);
}

ShapeText spell_shape(const dshade_array *array)
{
    ShapeText spelt = {"("};
    size_t length = 1;
    for (size_t i = 0; i < array->shape.rank; i++)
        length += (size_t)snprintf(spelt.text + length, sizeof spelt.text - length, "%s%zu", i ? ", " : "",
                                   array->shape.axes[i]);
    spelt.text[length] = ')';
    return spelt;
}

static const Layout *layout_of_host(dshade_array *array, dshade_type type, size_t count)
{
    if (!IS_GIVEN(array) ||
        (count != array->shape.count && !fail(DSHADE_RUN_WRONG_SHAPE, "an array of shape %s has %zu numbers, not %zu",
                                              spell_shape(array).text, array->shape.count, count)))
        return NULL;
    Layouts *layouts = &array->device->layouts;
    const Layout *layout = layout_of_type(layouts, type);
    Scalar integer = array->normalized;
    if (!layout || !is_same_scalar(layout->scalar, integer))
        return layout;
    return dense_layout(layouts, (Scalar){integer.coding == SIGNED ? SNORM : UNORM, integer.bits});
}

static bool is_all_zeros(const uint8_t *bytes, size_t count)
{
    return !bytes || !count || (!*bytes && !memcmp(bytes, bytes + 1, count - 1));
}

bool zero_array(dshade_array *array)
{
    if (!array)
        return true;
    if (!prepare_for_write(array, false))
        return false;
    drop_numbers(array);
    return true;
}

dshade_run_status dshade_array_write(dshade_array *array, dshade_type type, const void *numbers, size_t count)
{
    const Layout *given = layout_of_host(array, type, count);
    if (!given || is_all_zeros(numbers, bytes_for(given, count)))
        return status_of(given && zero_array(array));
    uint8_t *bytes = allocate(bytes_of(array), 1);
    if (!bytes || !convert(cursor_at(array->layout, bytes, 0), cursor_at(given, numbers, 0), count, MAY_DROP) ||
        !zero_array(array)) {
        free(bytes);
        return dshade_last_status();
    }
    array->bytes = bytes;
    return DSHADE_RUN_DONE;
}

dshade_run_status dshade_array_read(dshade_array *array, dshade_type type, void *numbers, size_t count)
{
    const Layout *wanted = layout_of_host(array, type, count);
    if (!wanted || (count && !IS_GIVEN(numbers)) || !is_usable(array->device))
        return dshade_last_status();
    if (!count)
        return DSHADE_RUN_DONE;
    if (is_zero(array))
        return status_of(memset(numbers, 0, bytes_for(wanted, count)));
    const uint8_t *bytes = bytes_in(array);
    return status_of(bytes &&
                     convert(cursor_at(wanted, numbers, 0), cursor_at(array->layout, bytes, 0), count, MAY_DROP));
}

bool assign_array(dshade_array *to, dshade_array *from)
{
    if (to == from)
        return true;
    uint8_t *bytes = from->bytes ? allocate(bytes_of(from), 1) : NULL;
    Storage *storage = from->storage ? create_storage(to->device, from->storage->form) : NULL;
    if (!bytes != !from->bytes || !storage != !from->storage ||
        (storage && !copy_storage(to->device, storage, from->storage)) || !zero_array(to)) {
        free(bytes);
        retire(to->device, storage);
        return false;
    }
    to->bytes = bytes ? memcpy(bytes, from->bytes, bytes_of(from)) : NULL;
    to->storage = storage;
    to->layout = from->layout;
    to->format = from->format;
    to->normalized = from->normalized;
    to->is_typed = from->is_typed && !to->is_derivative;
    return true;
}

dshade_array *clone_array(dshade_array *array)
{
    dshade_array *clone = create_zeros(array->device, &array->shape, array->layout);
    if (clone && !assign_array(clone, array)) {
        dshade_array_release(clone);
        return NULL;
    }
    if (clone)
        clone->is_derivative = array->is_derivative;
    return clone;
}

dshade_run_status dshade_array_copy(dshade_array *to, dshade_array *from)
{
    return status_of(IS_GIVEN(from) && layout_of_host(to, DSHADE_FLOAT32, from->shape.count) &&
                     (to->device == from->device || fail(DSHADE_RUN_WRONG_CALL, "the arrays are of two devices")) &&
                     assign_array(to, from));
}

static dshade_array *derivative_of(dshade_array *array, dshade_array **derivative)
{
    dshade_type type = is_same_scalar(array->layout->scalar, (Scalar){FLOAT, 64}) ? DSHADE_FLOAT64 : DSHADE_FLOAT32;
    if (!*derivative &&
        (*derivative = create_zeros(array->device, &array->shape, layout_of_type(&array->device->layouts, type))))
        (*derivative)->is_derivative = true;
    return *derivative;
}

dshade_array *dshade_array_gradient(dshade_array *array)
{
    return IS_GIVEN(array) ? derivative_of(array, &array->gradient) : NULL;
}

dshade_array *dshade_array_tangent(dshade_array *array)
{
    return IS_GIVEN(array) ? derivative_of(array, &array->tangent) : NULL;
}
