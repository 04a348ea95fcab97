/* A global that nothing uses is still initialized before the entry point, and doing that may change something else.
 * Which ones might is told from tokens alone, so that the others are never read. */
#include "front/shader/qualifiers.h"

typedef struct Search {
    Front *front;
    Map seen; /* names */
    TokenRanges ranges;
} Search;

static bool calls_or_assigns(Front *front, TokenRange range)
{
    for (uint32_t at = range.first; at < range.end; at++)
        if (changes_operand(word_at(front, at)) ||
            (is_name(front, at) && word_at(front, at + 1) == W_PAREN && !starts_type(front, at)))
            return true;
    return false;
}

static bool can_be_written(Front *front, Decl *global)
{
    const Type *resource = resource_type_of(front, global);
    return resource ? resource->writable : storage_of(front, global) != STORAGE_READ_ONLY;
}

/* Whether a global of that name can be written. Adds the functions of that name to the search. */
static bool look_at(Search *search, Name name)
{
    if (map_number(&search->seen, name))
        return false;
    map_put_number(&search->seen, name, 1);
    for (Decl *decl = map_get(&search->front->namesakes, name); decl; decl = decl->namesake) {
        if (decl->kind == DECL_FUNCTION)
            PUSH(search->front->arena, search->ranges, (TokenRange){decl->first, decl->end});
        else if (can_be_written(search->front, decl))
            return true;
    }
    return false;
}

static bool may_have_effects(Front *front, TokenRange initializer)
{
    Search search = {front, .seen = {.arena = front->arena}};
    if (calls_or_assigns(front, initializer))
        PUSH(front->arena, search.ranges, initializer);
    FOR_EACH (i, search.ranges)
        for (uint32_t at = search.ranges.items[i].first; at < search.ranges.items[i].end; at++)
            if (is_name(front, at) && look_at(&search, text_at(front, at)))
                return true;
    return false;
}

void reach_initializers_with_effects(Front *front)
{
    Decls globals = all_globals(front);
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        uint32_t assign = find_initializer(front, decl->name_at);
        if (assign && may_have_effects(front, (TokenRange){assign + 1, skip_item(front, assign)})) {
            global_of(front, decl);
            reach_global(front, decl);
        }
    }
}
