#include "diff/diff.h"

#include "diff/calls.h"
#include "diff/report.h"
#include "ir/signature.h"

/* Most of what was generated was only a step on the way. */
static void free_unused_bodies(const Differ *differ)
{
    CallWalk called = call_walk(differ->scratch, (Route){0});
    FOR_EACH (i, differ->derivatives)
        FOR_STEPS (called, differ->derivatives.items[i])
            continue;
    FOR_EACH (i, differ->generated)
        if (!was_reached(&called, differ->generated.items[i]))
            drop_body(differ->generated.items[i]);
    FOR_EACH (i, differ->held_bodies)
        release_body(differ->held_bodies.items[i]);
}

static bool has_higher_orders(Arena *arena, Functions derivatives)
{
    CallWalk walk = call_walk(arena, (Route){.edges = EDGES_WITH_RULES});
    FOR_EACH (i, derivatives)
        FOR_STEPS (walk, derivatives.items[i]->primal)
            if (walk.function->primal && kind_is_backward(walk.function->kind))
                return true;
    return false;
}

void differentiate(Module *module, const DiffOptions *options)
{
    Arena *scratch = arena_create_under(module->arena);
    Map empty = {.arena = scratch};
    Differ differ = {module, scratch, options, {empty, empty}, .discarded = module->discarded};
    differ.flows = differ.activities = differ.rule_linears = differ.transposed = differ.call_groups = empty;
    differ.namesakes = differ.wrappers = differ.linears = differ.replacements = differ.wrt = differ.deriving = empty;

    Functions derivatives = module_derivatives(module);
    differ.makes_bits = effects_of_all(scratch, derivatives, (Route){.edges = EDGES_DIFFERENTIATED}).makes_bits;
    differ.has_higher_orders = has_higher_orders(scratch, derivatives);
    FOR_EACH (i, derivatives) {
        Globals wrt = derivatives.items[i]->primal->wrt;
        FOR_EACH (k, wrt)
            map_put_number(&differ.wrt, wrt.items[k], 1);
    }
    FOR_EACH (i, derivatives)
        derive(&differ, derivatives.items[i]);
    if (!differ.failed)
        settle_calls(&differ, derivatives);
    for (size_t i = 0; i < derivatives.count && !differ.failed && options->report; i++)
        report_derivative(options->report, derivatives.items[i]);
    free_unused_bodies(&differ);
    arena_destroy(scratch);
}
