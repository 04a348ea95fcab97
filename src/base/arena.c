#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees only blocks. So that it finds overruns inside one, it is told what has been handed out. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): gcc before 14 lacks it */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(bytes, length) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(bytes, length) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { BLOCK_BYTES = 1 << 17 };

typedef struct Block {
    struct Block *previous;
    max_align_t bytes[];
} Block;

struct Arena {
    Block *blocks;
    char *next;
    size_t room;
};

static void *checked(void *memory)
{
    if (!memory) {
        fputs("dshade: error: out of memory\n", stderr);
        abort();
    }
    return memory;
}

Arena *arena_create(void)
{
    return checked(calloc(1, sizeof(Arena)));
}

void arena_destroy(Arena *arena)
{
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    free(arena);
}

static char *add_block(Arena *arena, size_t bytes)
{
    Block *block = checked(calloc(1, sizeof(Block) + bytes));
    block->previous = arena->blocks;
    arena->blocks = block;
    return (char *)block->bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        checked(NULL);
    size_t wanted = count * size;
    if (wanted > BLOCK_BYTES / 4)
        return add_block(arena, wanted);
    size_t bytes = (wanted + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t) + GAP_BYTES;
    if (bytes >= arena->room) {
        arena->next = add_block(arena, BLOCK_BYTES);
        arena->room = BLOCK_BYTES;
        ASAN_POISON_MEMORY_REGION(arena->next, BLOCK_BYTES);
    }
    ASAN_UNPOISON_MEMORY_REGION(arena->next, wanted);
    arena->next += bytes;
    arena->room -= bytes;
    return arena->next - bytes;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    size_t larger = count < 2 ? 2 : 2 * count;
    void *copy = arena_alloc(arena, larger, size);
    if (*capacity)
        memcpy(copy, items, *capacity * size);
    *capacity = larger;
    return copy;
}
