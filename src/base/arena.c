#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees only blocks. So that it finds overruns inside one, it is told what has been handed out. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): gcc before 14 lacks it */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16, LEAST_ALIGNMENT = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(bytes, length) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(bytes, length) ((void)0)
enum { GAP_BYTES = 0, LEAST_ALIGNMENT = 1 };
#endif

/* Most arenas hold one small function, so blocks start small, and grow with what the arena holds. */
enum { LEAST_BLOCK_BYTES = 1 << 9, MOST_BLOCK_BYTES = 1 << 16 };

typedef struct Block {
    struct Block *previous;
    max_align_t bytes[];
} Block;

struct Arena {
    Block *blocks;
    char *next;
    size_t room;
    size_t held; /* in all of its blocks */
    Allowance *allowance;
    Arena *first_child, *next_sibling;
    Arena **link; /* the pointer to it in its parent's list of children; NULL where it has no parent */
};

static _Noreturn void run_out(const Allowance *allowance, bool past_limit)
{
    allowance->run_out(allowance->data, past_limit);
    __builtin_unreachable();
}

_Noreturn void arena_run_out(const Arena *arena)
{
    run_out(arena->allowance, true);
}

_Noreturn void arena_fail(const Arena *arena)
{
    run_out(arena->allowance, false);
}

Arena *arena_create(Allowance *allowance)
{
    Arena *arena = calloc(1, sizeof(Arena));
    if (!arena)
        run_out(allowance, false);
    arena->allowance = allowance;
    return arena;
}

Arena *arena_create_under(Arena *parent)
{
    Arena *arena = arena_create(parent->allowance);
    arena->next_sibling = parent->first_child;
    if (arena->next_sibling)
        arena->next_sibling->link = &arena->next_sibling;
    arena->link = &parent->first_child;
    parent->first_child = arena;
    return arena;
}

void arena_destroy(Arena *arena)
{
    for (Arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        arena_destroy(child);
    }
    if (arena->link)
        *arena->link = arena->next_sibling;
    if (arena->next_sibling)
        arena->next_sibling->link = arena->link;
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    arena->allowance->bytes_left += arena->held;
    free(arena);
}

static char *add_block(Arena *arena, size_t bytes)
{
    Allowance *allowance = arena->allowance;
    if (bytes > allowance->bytes_left)
        run_out(allowance, true);
    Block *block = calloc(1, sizeof(Block) + bytes);
    if (!block)
        run_out(allowance, false);
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->held += bytes;
    allowance->bytes_left -= bytes;
    return (char *)block->bytes;
}

static size_t next_block_bytes(const Arena *arena)
{
    size_t bytes = arena->held / 4;
    return bytes < LEAST_BLOCK_BYTES ? LEAST_BLOCK_BYTES : bytes > MOST_BLOCK_BYTES ? MOST_BLOCK_BYTES : bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    return arena_alloc_aligned(arena, count, size, alignof(max_align_t));
}

void *arena_alloc_aligned(Arena *arena, size_t count, size_t size, size_t alignment)
{
    if (alignment < LEAST_ALIGNMENT)
        alignment = LEAST_ALIGNMENT;
    if (size && count > SIZE_MAX / 2 / size)
        arena_run_out(arena);
    size_t wanted = count * size, padding = (~(uintptr_t)arena->next + 1) & (alignment - 1);
    if (padding + wanted + GAP_BYTES >= arena->room) {
        size_t block_bytes = next_block_bytes(arena);
        if (wanted > block_bytes / 2)
            return add_block(arena, wanted);
        arena->next = add_block(arena, block_bytes);
        arena->room = block_bytes;
        padding = 0;
        ASAN_POISON_MEMORY_REGION(arena->next, block_bytes);
    }
    char *bytes = arena->next + padding;
    ASAN_UNPOISON_MEMORY_REGION(bytes, wanted);
    arena->next = bytes + wanted + GAP_BYTES;
    arena->room -= padding + wanted + GAP_BYTES;
    return bytes;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    /* Most lists and texts never grow a second time. */
    size_t larger = *capacity ? 2 * count : count + 1;
    /* A type's alignment is a power of two that divides its size. */
    size_t bits = size | alignof(max_align_t);
    void *copy = arena_alloc_aligned(arena, larger, size, bits & (~bits + 1));
    if (*capacity)
        memcpy(copy, items, *capacity * size);
    *capacity = larger;
    return copy;
}
