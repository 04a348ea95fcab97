/* Binary search in a VEC that is sorted by a uint32_t. */
#ifndef DSHADE_BASE_SEARCH_H
#define DSHADE_BASE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* How many of `count` keys, which lie `stride` bytes apart, are at most `limit`. */
size_t count_keys_up_to(const uint32_t *first_key, size_t count, size_t stride, uint32_t limit);

/* How many items are at most `limit`: the index of the first that is greater. */
#define COUNT_UP_TO(vec, limit) count_keys_up_to((vec).items, (vec).count, sizeof *(vec).items, (limit))
/* Likewise, of one field of each. */
#define COUNT_UP_TO_BY(vec, field, limit)                                                                              \
    ((vec).count ? count_keys_up_to(&(vec).items->field, (vec).count, sizeof *(vec).items, (limit)) : 0)

#endif
