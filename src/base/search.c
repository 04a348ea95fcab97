#include "base/search.h"

size_t count_keys_up_to(const uint32_t *first_key, size_t count, size_t stride, uint32_t limit)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (first_key[middle * (stride / sizeof *first_key)] <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
