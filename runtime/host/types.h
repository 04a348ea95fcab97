/* The report's types, as layouts. docs/report.md describes their JSON. */
#ifndef DSHADE_HOST_TYPES_H
#define DSHADE_HOST_TYPES_H

#include <jansson.h>

#include "layout.h"

/* Each gives NULL, 0 or false for a key that is not there. */
static inline const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline size_t number_at(const json_t *object, const char *key)
{
    double number = json_number_value(json_object_get(object, key));
    return number > 0 && number <= UINT32_MAX ? (size_t)number : 0;
}

static inline bool truth_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline bool has_text(const json_t *object, const char *key, const char *text)
{
    return is_same(text_at(object, key), text);
}

/* The arrays that a type can take: those of `fixed_count` numbers, and any number of elements more. */
typedef struct Holding {
    const Layout *layout; /* NULL if it has no numbers */
    size_t fixed_count, element_count;
    size_t references; /* its addresses, which are not among its numbers */
} Holding;

/* Of a scalar, a vector or a matrix. A bool is a word. */
Scalar scalar_in(const json_t *type);

bool find_holding(Layouts *layouts, const json_t *type, Holding *holding);
/* Where each number of `primal` has its derivative, in a twin of type `twin`. */
bool find_twin_holding(Layouts *layouts, const json_t *primal, const json_t *twin, Holding *holding);

/* The open array that is all of the type, perhaps inside a block; or NULL. */
const json_t *sole_array(const json_t *type);
/* NULL where it has none of that name. */
const json_t *member_named(const json_t *type, const char *name, size_t length);
/* How many numbers it has, if each open array is empty. */
size_t count_in(const json_t *type);

/* Which numbers a path such as `.lights[1].colour` names. It gives false with no message. */
bool follow_path(const json_t *type, const char *path, size_t *first, size_t *count);

enum { MOST_PATH_BYTES = 256 };
/* The path to the `leaf`: the vector, matrix or scalar that has that number. Gives which of that one's own numbers it
 * is. */
size_t spell_path(const json_t *type, size_t number, char path[MOST_PATH_BYTES], const json_t **leaf);

#endif
