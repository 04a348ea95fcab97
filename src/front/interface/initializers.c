/* A global that nothing uses is still initialized before the entry point, and doing that may change something else.
 * Which ones might is told from tokens alone, so that the others are never read. */
#include "front/interface/bindings.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/sema/unread.h"
#include "front/syntax/skip.h"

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

static bool may_have_effects(Front *front, TokenRange initializer)
{
    NameUses uses = calls_or_assigns(front, initializer) ? names_in_reach(front, initializer) : (NameUses){0};
    FOR_EACH (i, uses) {
        Decl *decl = uses.items[i].decl;
        if (decl && decl->kind == DECL_GLOBAL && can_be_written(front, decl))
            return true;
    }
    return false;
}

void reach_initializers_with_effects(Front *front)
{
    Decls globals = all_globals(front);
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        if (may_have_effects(front, initializer_of(front, decl))) {
            global_of(front, decl);
            reach_global(front, decl);
        }
    }
}
