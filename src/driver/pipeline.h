/* One run, from the arguments to all that they ask for. */
#ifndef DSHADE_DRIVER_PIPELINE_H
#define DSHADE_DRIVER_PIPELINE_H

#include "driver/dshade.h"
#include "driver/options.h"

enum { PART_COUNT = DSHADE_IR + 1 };

typedef struct Products {
    Text parts[PART_COUNT]; /* one that is not made has no arena */
    const char *paths[PART_COUNT];
    Strings includes;
    bool changes_text; /* beyond putting included files in their places */
} Products;

/* `source` is NULL where the input is to be read. Adds to `products` as it goes, all but the messages. */
void run_pipeline(Context *context, Options *options, const Text *source, Products *products);

#endif
