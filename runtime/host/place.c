/* Moves an array's numbers, without changing them, to where and how they are wanted. */
#include "array.h"

void drop_numbers(dshade_array *array)
{
    free(array->bytes);
    retire(array->device, array->storage);
    array->bytes = NULL;
    array->storage = NULL;
}

static bool fill(dshade_array *array, Storage *storage)
{
    dshade_device *device = array->device;
    if (!array->storage)
        return array->bytes ? upload(device, storage, array->bytes, bytes_of(array)) : clear_storage(device, storage);
    if (storage->form.samples > 1 || array->storage->form.samples > 1)
        return move_samples(device, storage, array->storage);
    /* A larger buffer gains only padding, which a twin may read. */
    return (storage->form.bytes <= array->storage->form.bytes || clear_storage(device, storage)) &&
           copy_storage(device, storage, array->storage);
}

/* In one step. */
static bool move_to(dshade_array *array, Form form)
{
    Storage *storage = create_storage(array->device, form);
    if (!storage || !fill(array, storage)) {
        retire(array->device, storage);
        return false;
    }
    drop_numbers(array);
    array->storage = storage;
    return true;
}

static Form with_samples_in_rows(Form form)
{
    form.extent[0] *= form.samples;
    form.samples = 1;
    return form;
}

static bool leave_samples(dshade_array *array)
{
    return !array->storage || array->storage->form.samples <= 1 ||
           move_to(array, with_samples_in_rows(array->storage->form));
}

const uint8_t *bytes_in(dshade_array *array)
{
    if (array->storage)
        return leave_samples(array) ? download(array->device, array->storage) : NULL;
    return array->bytes ? array->bytes : (array->bytes = allocate(bytes_of(array), 1));
}

static bool convert_to(dshade_array *array, const Layout *layout)
{
    const uint8_t *old = bytes_in(array);
    uint8_t *bytes = old ? allocate(bytes_for(layout, array->shape.count), 1) : NULL;
    Rounding rounding = !array->is_typed ? MAY_DROP : array->is_derivative ? MAY_ROUND : MUST_BE_EXACT;
    if (!bytes ||
        !convert(cursor_at(layout, bytes, 0), cursor_at(array->layout, old, 0), array->shape.count, rounding)) {
        free(bytes);
        return false;
    }
    drop_numbers(array);
    array->bytes = bytes;
    return true;
}

bool bring_to_host(dshade_array *array)
{
    return array->storage ? convert_to(array, array->layout) : bytes_in(array) != NULL;
}

bool arrange(dshade_array *array, const Layout *layout)
{
    if (!layout || (layout != array->layout && !is_zero(array) && !convert_to(array, layout)))
        return false;
    array->format = layout == array->layout ? array->format : NULL;
    array->layout = layout;
    array->is_typed = true;
    return true;
}

static bool has_form(const dshade_array *array, const Form *form)
{
    return array->storage && is_same_form(&array->storage->form, form);
}

bool place(dshade_array *array, const Form *form)
{
    if (has_form(array, form))
        return true;
    if (form->samples > 1 && !is_zero(array)) {
        Form wide = with_samples_in_rows(*form);
        return place(array, &wide) && move_to(array, *form);
    }
    if (!leave_samples(array))
        return false;
    if (has_form(array, form))
        return true;
    bool is_between_images = form->format && array->storage && array->storage->image;
    return (!is_between_images || move_to(array, buffer_form(bytes_of(array)))) && move_to(array, *form);
}
