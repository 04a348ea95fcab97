#include "base/map.h"

struct MapSlot {
    uintptr_t key; /* 0 where the slot is free */
    MapValue value;
};

static MapSlot *find(const Map *map, uintptr_t key)
{
    size_t at = (size_t)(((uint64_t)key * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
    for (;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

static MapValue look_up(const Map *map, uintptr_t key)
{
    return map->count ? find(map, key)->value : (MapValue){0};
}

static MapValue *claim(Map *map, uintptr_t key)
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
    return &slot->value;
}

void *map_get(const Map *map, const void *key)
{
    return (void *)look_up(map, (uintptr_t)key).pointer;
}

void map_put(Map *map, const void *key, const void *value)
{
    claim(map, (uintptr_t)key)->pointer = value;
}

size_t map_number(const Map *map, const void *key)
{
    return look_up(map, (uintptr_t)key).number;
}

void map_put_number(Map *map, const void *key, size_t number)
{
    claim(map, (uintptr_t)key)->number = number;
}

MapValue map_at_index(const Map *map, size_t index)
{
    return look_up(map, index + 1);
}

MapValue *map_claim_index(Map *map, size_t index)
{
    return claim(map, index + 1);
}
