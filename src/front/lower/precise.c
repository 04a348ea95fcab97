/* `precise` forbids regrouping and fusing all that a variable's value is computed from. A derivative may keep only a
 * part of that computation, so the mark goes on the instructions: on all those of each function that declares or names
 * something precise, which asks for more than the language does, and never for less. */
#include <string.h>

#include "analysis/calls.h"
#include "front/lower/lower.h"
#include "front/lower/reach.h"
#include "front/syntax/skip.h"

/* Before GLSL 4.00, a variable may have that name. */
static bool is_qualifier(const Front *front, uint32_t at, const char *word)
{
    return word_at(front, at) == W_IDLE_QUALIFIER && !strcmp(text_at(front, at), word) &&
           skip_qualifiers(front, at, NULL) > at;
}

static bool ends_declarator(Word word)
{
    return word == W_COMMA || word == W_SEMICOLON || word == W_BRACKET || word == W_COLON || word == W_ASSIGN;
}

static bool says_precise(const Front *front, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++)
        if (is_qualifier(front, at, "precise") || map_number(&front->precise_names, text_at(front, at)))
            return true;
    return false;
}

/* Those that the declaration declares after `at`, in the braces of a block too. */
static void note_declared_names(Front *front, uint32_t at)
{
    uint32_t end = at;
    while (end < front->end && word_at(front, end) != W_SEMICOLON)
        end = skip_token(front, end);
    for (; at < end; at++)
        if (is_name(front, at) && ends_declarator(word_at(front, at + 1)))
            map_put_number(&front->precise_names, text_at(front, at), 1);
}

static bool file_says_precise(const Front *front)
{
    return map_number(&front->module->used_names, intern(front->context, "precise"));
}

void read_precisions(Front *front)
{
    for (uint32_t at = 0; at < front->end && !front->hlsl; at++)
        front->module->lowers_precision |= is_qualifier(front, at, "mediump") || is_qualifier(front, at, "lowp");
    for (size_t i = 0; i < front->passages.count && file_says_precise(front); i++) {
        const Passage *passage = &front->passages.items[i];
        if (passage->decl && passage->decl->kind == DECL_FUNCTION)
            continue;
        for (uint32_t at = passage->first; at < passage->end; at++) {
            if (!is_qualifier(front, at, "precise"))
                continue;
            note_declared_names(front, at);
            /* A list or a constructor fills a field without naming it. */
            if (passage->scope->kind == SCOPE_MEMBERS && passage->scope->owner && passage->scope->owner->name)
                map_put_number(&front->precise_names, passage->scope->owner->name, 1);
        }
    }
}

bool is_precise_function(const Front *front, const Decl *definition)
{
    if (!file_says_precise(front))
        return false;
    FOR_EACH (i, definition->declarations)
        if (says_precise(front, definition->declarations.items[i]->first, definition->declarations.items[i]->end))
            return true;
    return says_precise(front, definition->first, definition->end);
}

static void mark_callees(CallWalk *walk, const Region *body)
{
    FOR_NESTED (call, body)
        if (call->op == OP_CALL && call->is_precise)
            FOR_STEPS (*walk, call->callee)
                if (walk->inst)
                    walk->inst->is_precise = true;
}

void spread_precise(Front *front)
{
    CallWalk walk = call_walk(front->arena, (Route){0});
    /* DXC follows a precise value into the functions that compute it. GLSL stops at a call. */
    for (size_t i = 0; i < front->reach.functions.count && front->hlsl; i++)
        if (front->reach.functions.items[i]->body)
            mark_callees(&walk, front->reach.functions.items[i]->body);
}
