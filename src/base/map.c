#include "base/map.h"

struct MapSlot {
    const void *key;
    union {
        const void *pointer;
        size_t number;
    };
};

static MapSlot *find(const Map *map, const void *key)
{
    size_t at = (size_t)(((uint64_t)(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
    for (;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

static MapSlot *claim(Map *map, const void *key)
{
    if (3 * map->count >= 2 * map->capacity) {
        Map old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : 8;
        map->slots = NEW_ARRAY(map->arena, MapSlot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *find(map, old.slots[i].key) = old.slots[i];
    }
    MapSlot *slot = find(map, key);
    map->count += !slot->key;
    slot->key = key;
    return slot;
}

void *map_get(const Map *map, const void *key)
{
    return map->count ? (void *)find(map, key)->pointer : NULL;
}

void map_put(Map *map, const void *key, const void *value)
{
    claim(map, key)->pointer = value;
}

size_t map_number(const Map *map, const void *key)
{
    return map->count ? find(map, key)->number : 0;
}

void map_put_number(Map *map, const void *key, size_t number)
{
    claim(map, key)->number = number;
}
