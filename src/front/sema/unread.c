#include "front/sema/unread.h"

#include <string.h>

#include "front/interface/kernels.h"
#include "front/lower/intrinsics.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

typedef struct ReachSearch {
    Front *front;
    TokenRanges ranges;
    Map seen; /* a set: each Decl whose tokens are among the ranges */
    NameUses uses;
} ReachSearch;

TokenRange initializer_of(const Front *front, const Decl *decl)
{
    uint32_t assign = find_initializer(front, decl->name_at);
    return assign ? (TokenRange){assign + 1, skip_item(front, assign)} : (TokenRange){0};
}

static void add_use(ReachSearch *search, uint32_t token, Decl *decl)
{
    Front *front = search->front;
    Decls named = decl ? with_uniforms_split(front, (Decls){&decl, 1, 0}) : (Decls){&decl, 1, 0};
    FOR_EACH (i, named)
        PUSH(front->arena, search->uses, (NameUse){token, named.items[i]});
    if (!decl || map_number(&search->seen, decl))
        return;
    map_put_number(&search->seen, decl, 1);
    PUSH(front->arena, search->ranges,
         decl->kind == DECL_FUNCTION ? (TokenRange){decl->first, decl->end} : initializer_of(front, decl));
}

static void search_range(ReachSearch *search, TokenRange range)
{
    Front *front = search->front;
    Map hidden = {.arena = front->arena}; /* name → the TokenRange in which it is a local's */
    for (uint32_t at = range.first; at < range.end; at++) {
        Name name = text_at(front, at);
        if (!is_name(front, at) && word_at(front, at) != W_DISCARD)
            continue;
        TokenRange *local = map_get(&hidden, name);
        bool is_hidden = local && at >= local->first && at < local->end;
        if (declares_variable(front, at) && !is_hidden) {
            /* In GLSL, a variable's own initializer still sees the outer one. */
            map_put(&hidden, name, local = NEW(front->arena, TokenRange));
            *local = (TokenRange){skip_item(front, at), end_of_scope(front, at)};
            continue;
        }
        bool is_member = word_at(front, at - 1) == W_DOT;
        if (is_hidden && !is_member && word_at(front, at - 1) != W_SCOPE)
            continue;
        Decl *decl = map_get(&front->namesakes, name), *referent = front->hlsl ? NULL : referent_named(front, name);
        if (!decl || referent)
            add_use(search, at, referent);
        for (; decl; decl = decl->namesake)
            if (!is_member || enclosing_struct(decl->scope))
                add_use(search, at, decl);
    }
}

NameUses names_in_reach(Front *front, TokenRange range)
{
    ReachSearch search = {front, .seen = {.arena = front->arena}};
    search_range(&search, range);
    /* Operators, constructors and properties are called with no name, on values of the file's own types. */
    bool names_own = front->slang.extensions.count;
    for (uint32_t at = range.first; at < range.end; at++)
        names_own |= map_number(&front->module->global_names, text_at(front, at));
    for (size_t i = 0; i < front->functions.count && names_own; i++) {
        Decl *function = front->functions.items[i];
        if (function->form != FORM_PLAIN || word_at(front, function->name_at) == W_OPERATOR)
            add_use(&search, function->name_at, function);
    }
    FOR_EACH (i, search.ranges)
        search_range(&search, search.ranges.items[i]);
    return search.uses;
}

bool global_may_change(Front *front, Decl *decl)
{
    return storage_of(front, decl) != STORAGE_READ_ONLY || !try_variable_type(front, decl) ||
           innermost(decl->type)->writable;
}

/* Those of all the functions, or all the methods, of that name. */
static unsigned traits_in(const Map *table, Name name)
{
    unsigned traits = 0;
    for (const Intrinsic *intrinsic = map_get(table, name); intrinsic; intrinsic = intrinsic->other)
        traits |= built_in_info(intrinsic->built_in)->traits;
    return traits;
}

static bool only_asks_size(const Front *front, uint32_t at)
{
    if (word_at(front, at + 1) == W_DOT)
        return (traits_in(&front->language.methods, text_at(front, at + 2)) & TRAIT_MEASURES) &&
               word_at(front, at + 3) == W_PAREN;
    return word_at(front, at - 1) == W_PAREN &&
           (traits_in(&front->language.functions, text_at(front, at - 2)) & TRAIT_MEASURES);
}

/* Whether the tokens [first, end) are all of one argument of a call that is not known to leave it alone. */
static bool may_be_out_argument(Front *front, uint32_t first, uint32_t end)
{
    Word before = word_at(front, first - 1), after = word_at(front, end);
    if ((before != W_PAREN && before != W_COMMA) || (after != W_CLOSE_PAREN && after != W_COMMA))
        return false;
    while (word_at(front, end) == W_COMMA)
        end = skip_item(front, end + 1);
    if (word_at(front, end) != W_CLOSE_PAREN)
        return true;
    Name callee = text_at(front, front->partner[end] - 1);
    if (map_get(&front->namesakes, callee))
        return true;
    const Intrinsic *intrinsic = map_get(&front->language.functions, callee);
    bool only_reads = intrinsic || map_get(&front->language.types, callee);
    for (; intrinsic; intrinsic = intrinsic->other)
        only_reads &= !strpbrk(intrinsic->form->letters, "oOep") && !has_trait(intrinsic->built_in, TRAIT_WRITES);
    return !only_reads;
}

static bool may_write(Front *front, NameUse use)
{
    uint32_t end = use.token + 1;
    while (word_at(front, end) == W_BRACKET || word_at(front, end) == W_DOT)
        end = word_at(front, end) == W_DOT ? end + 2 : skip_token(front, end);
    bool is_resource = use.decl->type && type_contains(use.decl->type, TYPE_RESOURCE);
    if (word_at(front, end) == W_PAREN || (is_resource && word_at(front, use.token + 1) == W_DOT))
        return !is_resource || traits_in(&front->language.methods, text_at(front, end - 1)) != TRAIT_FETCHES;
    Word before = word_at(front, use.token - 1);
    bool is_handle = is_resource && end == use.token + 1;
    bool is_argument = before == W_PAREN || before == W_COMMA;
    /* A resource that is copied, or a reference in a block, may be written under another name. */
    if ((is_handle && !is_argument) || before == W_DOT || before == W_SCOPE)
        return true;
    return changes_operand(word_at(front, end)) || before == W_INCREMENT || before == W_DECREMENT ||
           may_be_out_argument(front, use.token, end);
}

static void add_global(Front *front, Globals *globals, Global *global)
{
    FOR_EACH (i, *globals)
        if (globals->items[i] == global)
            return;
    PUSH(front->arena, *globals, global);
}

static void resolve_global(Front *front, void *decl)
{
    global_of(front, decl);
    memory_of(front, decl);
}

static void reach_variable(Front *front, Reach *reach, NameUse use)
{
    if (only_asks_size(front, use.token))
        return;
    bool is_read = quietly(front, resolve_global, use.decl);
    bool writes = global_may_change(front, use.decl) && may_write(front, use);
    reach->has_other_effects |= writes && !is_read;
    if (is_read)
        add_global(front, &reach->named, use.decl->global);
    if (is_read && writes)
        add_global(front, &reach->written, use.decl->global);
}

static bool has_rule_attribute(const Front *front, const Decl *function)
{
    for (Word word = W_FORWARD_RULE; word <= W_SUBSTITUTE; word++)
        if (find_attribute(front, function->first, function->name_at, word))
            return true;
    return map_get(&front->rules_of, function->name);
}

/* A static local stands for itself as memory that no other code can name. It is one global for all who reach it. */
static void reach_static_local(Front *front, Reach *reach, uint32_t at)
{
    Qualifiers qualifiers = 0;
    uint32_t name_at = skip_type(front, skip_qualifiers(front, at, &qualifiers));
    if ((qualifiers & QUALIFIER(W_CONST)) || word_at(front, at - 1) == W_CONST ||
        word_at(front, name_at + 1) == W_PAREN)
        return;
    const Token *key = &front->tokens[at];
    Decl *moved = map_get(&front->statics.moved, &front->tokens[name_at]);
    if (moved)
        map_put(&front->made, key, global_of(front, moved));
    if (!map_get(&front->made, key)) {
        Global *local = NEW(front->arena, Global);
        Name name = text_at(front, name_at);
        *local = (Global){name, name, type_void(front->types), STORAGE_MEMORY, .span = span_at(front, name_at)};
        map_put(&front->made, key, local);
    }
    add_global(front, &reach->named, map_get(&front->made, key));
    add_global(front, &reach->written, map_get(&front->made, key));
}

static void reach_built_in(const Front *front, Reach *reach, Name name)
{
    const Intrinsic *known = map_get(&front->language.functions, name);
    reach->uses_wave |= known ? is_wave_operation(known->built_in, known->form) : names_unknown_wave_operation(name);
    reach->has_other_effects |= known ? family_of(known->built_in) == FAMILY_BARRIER : names_unknown_barrier(name);
}

static void reach_word(Front *front, Reach *reach, uint32_t at)
{
    Name name = text_at(front, at);
    Global *variable = built_in_global(front, name, at);
    if (word_at(front, at) == W_STATIC)
        reach_static_local(front, reach, at);
    if (variable)
        add_global(front, &reach->named, variable);
    if (variable && variable->storage != STORAGE_READ_ONLY)
        add_global(front, &reach->written, variable);
    if (word_at(front, at + 1) == W_PAREN)
        reach_built_in(front, reach, name);
    reach->has_other_effects |= is_listed(name, "discard demote clip");
}

static Reach *reach_of(Front *front, TokenRange range, const Decl *own)
{
    Reach *reach = NEW(front->arena, Reach);
    NameUses uses = names_in_reach(front, range);
    FOR_EACH (i, uses) {
        NameUse use = uses.items[i];
        if (!use.decl)
            reach_word(front, reach, use.token);
        else if (use.decl->kind == DECL_GLOBAL)
            reach_variable(front, reach, use);
        else if (use.decl != own && has_rule_attribute(front, use.decl))
            reach->ruled = use.decl->name;
    }
    return reach;
}

/* Its definition is in another file, which may bind all the resources that this one does. */
static Reach *reach_from_elsewhere(Front *front)
{
    Reach *reach = NEW(front->arena, Reach);
    FOR_EACH (i, front->module->twinned)
        add_global(front, &reach->named, front->module->twinned.items[i]);
    return reach;
}

const Reach *initializer_reach(Front *front, const Decl *variable)
{
    TokenRange initializer = initializer_of(front, variable);
    return initializer.end ? reach_of(front, initializer, NULL) : NULL;
}

void find_reaches(Front *front)
{
    FOR_EACH (i, front->reach.functions) {
        Function *function = front->reach.functions.items[i];
        const Decl *decl = map_get(&front->decl_of, function);
        if (!decl || function->body)
            continue;
        function->unread.reach =
            decl->body_at ? reach_of(front, (TokenRange){decl->type_at, decl->end}, decl) : reach_from_elsewhere(front);
        function->uses_wave = function->unread.reach->uses_wave;
        FOR_EACH (k, function->unread.reach->written)
            function->unread.reach->written.items[k]->written = true;
    }
    for (size_t i = 0; i < front->reach.globals.count &&
                       (front->module->twinned.count || front->asked.wrt.count || front->module->kernels.count);
         i++) {
        const Decl *decl = front->reach.globals.items[i];
        if (decl->global && !decl->global->memory)
            decl->global->reach = initializer_reach(front, decl);
    }
}

bool may_be_passed_on(Front *front, const Global *resource)
{
    const Decl *decl = map_get(&front->decl_of, resource);
    for (uint32_t at = decl->site.end; at < front->end; at++) {
        Word next = word_at(front, at + 1);
        if (text_at(front, at) != decl->name || next == W_BRACKET || next == W_DOT || declares_variable(front, at))
            continue;
        uint32_t callee = word_at(front, at - 1) == W_PAREN ? at - 2 : at;
        if (word_at(front, callee) != W_KERNEL_ATTRIBUTE &&
            !map_get(&front->language.functions, text_at(front, callee)))
            return true;
    }
    return false;
}
