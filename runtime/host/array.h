/* An array's numbers are in one place at a time: on the host, on the device, or nowhere if all are 0. They move, and
 * change their layout, when a kernel wants them otherwise. */
#ifndef DSHADE_HOST_ARRAY_H
#define DSHADE_HOST_ARRAY_H

#include "storage.h"

typedef struct Track Track;

enum { MOST_AXES = 8 };

typedef struct Shape {
    size_t rank, axes[MOST_AXES];
    size_t levels, halved_axes;
    size_t count; /* of its numbers, in all levels */
} Shape;

struct dshade_array {
    size_t references;
    dshade_device *device;
    Shape shape;

    const Layout *layout;
    uint8_t *bytes;
    Storage *storage;
    const Format *format; /* that the layout came from, if it did */

    bool is_typed;      /* a kernel has seen it, so no later one may round it */
    bool is_derivative; /* but a gradient or a tangent may always be rounded */
    bool is_value;      /* of dshade_set: it has no derivatives, and does not change while it is shared */
    Scalar normalized;  /* the host's integers that stand for 0 to 1, or -1 to 1 */

    dshade_array *gradient, *tangent; /* NULL until they are wanted */
    Track *tracks;                    /* one for each tape that it is on */
};

static inline bool is_zero(const dshade_array *array)
{
    return !array || (!array->bytes && !array->storage);
}

static inline size_t bytes_of(const dshade_array *array)
{
    return bytes_for(array->layout, array->shape.count);
}

static inline Shape flat_shape(size_t count)
{
    return (Shape){1, {count}, .levels = 1, .count = count};
}

/* array.c */
dshade_array *create_zeros(dshade_device *device, const Shape *shape, const Layout *layout);
dshade_array *clone_array(dshade_array *array);
/* These two tell the array's tapes first. */
bool zero_array(dshade_array *array);
bool assign_array(dshade_array *to, dshade_array *from);
/* Such as "(4, 3)". */
typedef struct ShapeText {
    char text[24 * MOST_AXES];
} ShapeText;
ShapeText spell_shape(const dshade_array *array);

/* place.c */
void drop_numbers(dshade_array *array);
/* As its layout has them. They last until the next command or storage is made. */
const uint8_t *bytes_in(dshade_array *array);
/* Leaves it with bytes of its own, even if they are 0. */
bool bring_to_host(dshade_array *array);
bool arrange(dshade_array *array, const Layout *layout);
/* Puts it on the device, as it is laid out. */
bool place(dshade_array *array, const Form *form);

/* helpers.c */
/* No copy command takes an image of several samples. This copies between one and an image as many times wider. */
bool move_samples(dshade_device *device, Storage *to, Storage *from);
/* Copies or adds the first `lanes` floats of each texel. The strides count floats. */
bool move_lanes(dshade_array *to, size_t to_stride, dshade_array *from, size_t from_stride, size_t lanes, bool adds);

/* versions.c */
/* Lets its tapes save what it holds. A write that is `once` leaves alone all that has been read. */
bool prepare_for_write(dshade_array *array, bool once);

#endif
