/* uthash with its memory in an arena. Each HASH_ADD needs a variable `Arena *arena` in scope. */
#ifndef DSHADE_BASE_TABLE_H
#define DSHADE_BASE_TABLE_H

#include "base/arena.h"

#define uthash_malloc(size) arena_alloc(arena, 1, size)
#define uthash_free(pointer, size) ((void)0)
#define uthash_fatal(message) __builtin_unreachable() /* an arena never gives NULL */
#include <uthash.h>

#endif
