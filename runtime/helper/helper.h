/* What dshade-vulkan and dshade-fit share: their side of src/driver/orders.h. */
#ifndef DSHADE_HELPER_H
#define DSHADE_HELPER_H

#include "base.h"
#include "lifetime.h"

/* One --at or --range. */
typedef struct Placement {
    const char *name; /* empty for every float */
    bool is_range, is_used;
    VEC(double) numbers;
} Placement;

typedef VEC(Placement) Placements;

/* Gives `take` each field on standard input. Their text lasts. */
void read_fields(void (*take)(void *order, const char *key, char *value), void *order);
Placement read_placement(char *text, bool is_range);

/* Says "end", and does not wait for the driver to tidy up. */
_Noreturn void end_process(void);
/* A helper ends at its first failure, and frees only what it would otherwise pile up. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);
#define MUST(condition) ((condition) ? (void)0 : give_up("%s", dshade_last_message()))
void *must_allocate(size_t count, size_t size);

/* A dshade_guard. dshade outlives the crash, and reports it. */
void accept_crash(void *unused, const char *last_words);

#endif
