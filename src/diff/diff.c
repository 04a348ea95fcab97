#include "diff/diff.h"

#include "diff/differ.h"
#include "diff/report.h"

/* Points a call at the function that the output has. A variant that only took globals as parameters is the user's own
 * function, and a helper that was also asked for has the name that was asked for. */
static void redirect_call(const Differ *differ, Inst *call)
{
    while (map_get(&differ->replacements, call->callee))
        call->callee = map_get(&differ->replacements, call->callee);
    while (call->operands.count && !function_input(call->callee, call->operands.count - 1))
        call->operands.count--;
}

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

void differentiate(Module *module, const DiffOptions *options)
{
    Arena *scratch = arena_create_under(module->arena);
    Map empty = {.arena = scratch};
    Differ differ = {module, scratch, options, {empty, empty}, .discarded = module->discarded};
    differ.flows = differ.activities = differ.rule_linears = differ.transposes = differ.namesakes = empty;
    differ.helpers = differ.linears = differ.replacements = differ.wrt = differ.deriving = empty;

    Functions derivatives = module_derivatives(module);
    differ.makes_bits = effects_of_all(scratch, derivatives, (Route){.edges = EDGES_DIFFERENTIATED}).makes_bits;
    FOR_EACH (i, derivatives) {
        Globals wrt = derivatives.items[i]->primal->wrt;
        FOR_EACH (k, wrt)
            map_put_number(&differ.wrt, wrt.items[k], 1);
    }
    FOR_EACH (i, derivatives)
        derive(&differ, derivatives.items[i]);
    CallWalk walk = call_walk(scratch, (Route){.visits = is_generated});
    for (size_t i = 0; i < derivatives.count && !differ.failed; i++) {
        FOR_STEPS (walk, derivatives.items[i])
            if (walk.inst && walk.inst->op == OP_CALL)
                redirect_call(&differ, walk.inst);
        if (options->report)
            report_derivative(options->report, derivatives.items[i]);
    }
    free_unused_bodies(&differ);
    arena_destroy(scratch);
}
