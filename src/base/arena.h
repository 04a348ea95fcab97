/* Memory that lives until its arena is destroyed, and growable arrays in it. */
#ifndef DSHADE_BASE_ARENA_H
#define DSHADE_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

/* What some arenas may hold between them. */
typedef struct Allowance {
    size_t bytes_left;
    /* Called where that is too little, or the system has no more. It must not return. */
    void (*run_out)(void *data, bool past_limit);
    void *data;
} Allowance;

/* `allowance` must outlive it. */
Arena *arena_create(Allowance *allowance);
/* One for passing needs. It shares its parent's allowance, and is destroyed with its parent if not before, so a run
 * that is broken off leaks nothing. */
Arena *arena_create_under(Arena *parent);
/* Its memory goes back to the C library, so that AddressSanitizer reports any later use. */
void arena_destroy(Arena *arena);

/* Zeroed, and never NULL. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
void *arena_alloc_aligned(Arena *arena, size_t count, size_t size, size_t alignment);
/* Ends as an allocation past the allowance does. */
_Noreturn void arena_run_out(const Arena *arena);
/* Ends as one does that the system has no memory for. */
_Noreturn void arena_fail(const Arena *arena);

/* `items`, or a larger copy of it, with room for element number `count`. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);

#define NEW(arena, T) NEW_ARRAY(arena, T, 1)
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc_aligned((arena), (count), sizeof(T), _Alignof(T)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed VEC is empty. The item that is pushed must not itself push to the same VEC. */
#define VEC(T)                                                                                                         \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        size_t count, capacity;                                                                                        \
    }
#define PUSH(arena, vec, ...)                                                                                          \
    ((vec).items = arena_grow((arena), (vec).items, (vec).count, &(vec).capacity, sizeof(*(vec).items)),               \
     (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)
#define LAST(vec) ((vec).items[(vec).count - 1])
#define FOR_EACH(index, vec) for (size_t index = 0; index < (vec).count; index++)

#endif
