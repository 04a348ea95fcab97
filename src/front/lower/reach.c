/* The work list: each function and global that a derivative reaches is lowered once. */
#include "front/lower/reach.h"
#include "front/lower/calls.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

static bool first_reach(Front *front, const void *thing)
{
    if (front->now.typing_only || map_number(&front->reach.seen, thing))
        return false;
    map_put_number(&front->reach.seen, thing, 1);
    return true;
}

void reach_function(Front *front, Function *function)
{
    if (!function || !first_reach(front, function))
        return;
    PUSH(front->arena, front->reach.functions, function);
}

void reach_global(Front *front, Decl *decl)
{
    Decls reached = first_reach(front, decl) ? with_uniforms_split(front, (Decls){&decl, 1, 0}) : (Decls){0};
    FOR_EACH (i, reached)
        if (reached.items[i] == decl || first_reach(front, reached.items[i]))
            PUSH(front->arena, front->reach.globals, reached.items[i]);
}

void forget_reached(Front *front, size_t count)
{
    for (size_t i = count; i < front->reach.functions.count; i++) {
        Function *function = front->reach.functions.items[i];
        map_put_number(&front->reach.seen, function, 0);
        map_put_number(&front->reach.linked, function, 0);
        if (map_get(&front->decl_of, function))
            drop_body(function);
    }
    front->reach.functions.count = front->reach.functions_lowered = count;
}

static void try_body(Front *front, void *data)
{
    Decl *definition = data;
    lower_body(front, definition, definition->function);
    bypass_switches(front, definition->function);
}

static void lower_function(Front *front, Function *function)
{
    Diagnostics *diagnostics = &front->context->diagnostics;
    Decl *definition = map_get(&front->decl_of, function);
    link_rules(front, function);
    reach_function(front, function->primal);
    reach_function(front, function->rules.forward);
    reach_function(front, function->rules.backward);
    reach_function(front, function->rules.substitute);
    if (!definition)
        return;
    FOR_EACH (i, definition->declarations) {
        const Decl *decl = definition->declarations.items[i];
        note_reached(front, decl);
        function->no_diff = function->no_diff || decl->no_diff || (decl->pattern && decl->pattern->no_diff);
    }
    attempt(front, read_edges, definition);
    size_t reported = diagnostics->count;
    if (!definition->body_at && !dispatches(definition)) {
        if (function->generated && !has_rule(function))
            report_error(front->context, function->span, "'%s' is called, but has no definition", function->name);
        return;
    }
    for (size_t moves = SIZE_MAX; moves != front->statics.moves;) {
        moves = front->statics.moves;
        diagnostics->count = reported;
        if (attempt(front, try_body, definition))
            return;
        drop_body(function);
    }
    if (function->generated || definition->slang.reprinted)
        return; /* the output cannot do without it */
    for (size_t i = reported; i < diagnostics->count; i++)
        PUSH(front->arena, function->unread.reasons, diagnostics->items[i]);
    diagnostics->count = reported;
}

static void try_initializer(Front *front, void *decl)
{
    lower_global_initializer(front, decl);
}

static void lower_global(Front *front, Decl *decl)
{
    (decl->slang.reprinted ? attempt : quietly)(front, try_initializer, decl);
}

void lower_reached(Front *front)
{
    while (front->reach.functions_lowered < front->reach.functions.count ||
           front->reach.globals_lowered < front->reach.globals.count)
        if (front->reach.functions_lowered < front->reach.functions.count)
            lower_function(front, front->reach.functions.items[front->reach.functions_lowered++]);
        else
            lower_global(front, front->reach.globals.items[front->reach.globals_lowered++]);
    check_global_objects(front);
    spread_precise(front);
}
