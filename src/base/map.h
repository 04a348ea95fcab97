/* A table from pointers to pointers or small numbers. It has no order to leak into output. */
#ifndef DSHADE_BASE_MAP_H
#define DSHADE_BASE_MAP_H

#include "base/arena.h"

typedef struct MapSlot MapSlot;

typedef union MapValue {
    const void *pointer;
    size_t number;
} MapValue;

/* Start one as `{.arena = arena}`. A key that was never put gives NULL or 0. A set gives its members the number 1. */
typedef struct Map {
    Arena *arena;
    MapSlot *slots;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, const void *value);
size_t map_number(const Map *map, const void *key);
void map_put_number(Map *map, const void *key, size_t number);

/* For a Map whose keys are all indices, and none a pointer. What is claimed stays in place until the next claim. */
MapValue map_at_index(const Map *map, size_t index);
MapValue *map_claim_index(Map *map, size_t index);

#endif
