/* Keys of several parts, for a Map that remembers what was made for each. */
#ifndef DSHADE_BASE_KEY_H
#define DSHADE_BASE_KEY_H

#include "base/context.h"

/* Two keys are equal when their pointers are. A part is any pointer that lasts as long as the Map, a Key too. */
typedef const void *Key;

#define KEY(context, ...) key_of_bytes((context), (Key[]){__VA_ARGS__}, sizeof((Key[]){__VA_ARGS__}))
Key key_with_number(Context *context, Key key, size_t number);
Key key_of_bytes(Context *context, const void *bytes, size_t length);

#endif
