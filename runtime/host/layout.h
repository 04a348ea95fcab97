/* Where the numbers of an array lie in memory, and how each is coded. All conversion between the host's numbers, a
 * shader's structs and an image's texels is from one layout to another. */
#ifndef DSHADE_HOST_LAYOUT_H
#define DSHADE_HOST_LAYOUT_H

#include "base.h"

/* A number that is ABSENT takes no memory and is 0, like the gradient of an integer member. */
typedef enum Coding { ABSENT, FLOAT, SIGNED, UNSIGNED, UNORM, SNORM } Coding;

typedef struct Scalar {
    uint32_t coding, bits;
} Scalar;

/* Numbers of one type, side by side. */
typedef struct Run {
    size_t first_bit, count;
    Scalar scalar;
} Run;

typedef VEC(Run) Runs;

/* A head, and then an element that repeats. Equal layouts are one object. */
typedef struct Layout {
    Runs runs; /* the head's and then the element's, each from its own start */
    size_t head_runs;
    size_t head_bytes, stride;
    size_t head_count, element_count; /* of numbers */
    Scalar scalar;                    /* of all its numbers; ABSENT where they differ */
    bool is_dense;                    /* it is one number after another */
    struct Layout *next;
} Layout;

typedef struct Layouts {
    Layout *first;
    const Layout *of_type[DSHADE_UINT64 + 1];
} Layouts;

static inline bool is_same_scalar(Scalar a, Scalar b)
{
    return a.coding == b.coding && a.bits == b.bits;
}

static inline bool is_integer(Scalar scalar)
{
    return scalar.coding == SIGNED || scalar.coding == UNSIGNED;
}

Scalar scalar_of_type(dshade_type type);
/* Such as "float32". */
const char *name_of_type(dshade_type type);
/* The narrowest that holds it. */
dshade_type type_of_scalar(Scalar scalar);

/* Joins it to the last run if it can, unless that is among the first `closed`. */
bool add_run(Runs *runs, size_t closed, Run run);
/* Frees or keeps the draft's runs. It needs only those, `head_runs`, `head_bytes` and `stride`. */
const Layout *intern_layout(Layouts *layouts, Layout draft);
/* `count` numbers side by side, every `stride` bytes. */
const Layout *strided_layout(Layouts *layouts, Scalar scalar, size_t count, size_t stride);
const Layout *dense_layout(Layouts *layouts, Scalar scalar);
const Layout *layout_of_type(Layouts *layouts, dshade_type type);
void free_layouts(Layouts *layouts);

size_t bytes_for(const Layout *layout, size_t count);

/* A walk over the numbers in some memory. */
typedef struct Cursor {
    const Layout *layout;
    uint8_t *bytes;
    size_t run, within, base_bit;
} Cursor;

Cursor cursor_at(const Layout *layout, const void *bytes, size_t first);
Scalar scalar_at(const Cursor *cursor);

/* An integer is never rounded or wrapped. To drop a number is to put it where it is ABSENT. */
typedef enum Rounding { MAY_DROP, MAY_ROUND, MUST_BE_EXACT } Rounding;

/* The message of a failure says which number does not fit, and goes on from a name. */
bool convert(Cursor to, Cursor from, size_t count, Rounding rounding);

#endif
