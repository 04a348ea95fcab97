#include "diff/diff.h"

#include "diff/differ.h"
#include "diff/prepare/hazards.h"
#include "diff/report.h"

/* Points calls at the functions that the output has. A variant that only took globals as parameters is the user's own
 * function, and a helper that was also asked for has the name that was asked for. */
static void redirect_calls(const Differ *differ, const Function *function, Map *seen)
{
    if (!function->body || !function->generated || map_number(seen, function))
        return;
    map_put_number(seen, function, 1);
    FOR_NESTED (inst, function->body) {
        if (inst->op != OP_CALL)
            continue;
        while (map_get(&differ->replacements, inst->callee))
            inst->callee = map_get(&differ->replacements, inst->callee);
        while (inst->operands.count && !function_input(inst->callee, inst->operands.count - 1))
            inst->operands.count--;
        redirect_calls(differ, inst->callee, seen);
    }
}

static void mark_called(const Function *function, Map *called)
{
    if (!function->body || map_number(called, function))
        return;
    map_put_number(called, function, 1);
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_CALL)
            mark_called(inst->callee, called);
}

/* Most of what was generated was only a step on the way. */
static void free_unused_bodies(const Differ *differ)
{
    Map called = {.arena = differ->scratch};
    FOR_EACH (i, differ->derivatives)
        mark_called(differ->derivatives.items[i], &called);
    FOR_EACH (i, differ->generated)
        if (!map_number(&called, differ->generated.items[i]))
            drop_body(differ->generated.items[i]);
    FOR_EACH (i, differ->held_bodies)
        release_body(differ->held_bodies.items[i]);
}

void differentiate(Module *module, const DiffOptions *options)
{
    Arena *scratch = arena_create_under(module->arena);
    Map empty = {.arena = scratch}, seen = empty, searched = empty;
    Differ differ = {module, scratch, options, {empty, empty}, .discarded = NEW(module->arena, Global)};
    differ.flows = differ.activities = differ.rule_linears = differ.transposes = differ.namesakes = empty;
    differ.helpers = differ.linears = differ.replacements = differ.wrt = differ.deriving = empty;
    Name flag = intern(module->context, "discarded");
    *differ.discarded = (Global){flag, flag, type_scalar(module->types, SCALAR_BOOL), STORAGE_PRIVATE, .written = true};

    Functions derivatives = module_derivatives(module);
    FOR_EACH (i, derivatives) {
        differ.makes_bits |= makes_bits(derivatives.items[i], &searched);
        Globals wrt = derivatives.items[i]->primal->wrt;
        FOR_EACH (k, wrt)
            map_put_number(&differ.wrt, wrt.items[k], 1);
    }
    FOR_EACH (i, derivatives)
        derive(&differ, derivatives.items[i]);
    for (size_t i = 0; i < derivatives.count && !differ.failed; i++) {
        redirect_calls(&differ, derivatives.items[i], &seen);
        if (options->report)
            report_derivative(options->report, derivatives.items[i]);
    }
    free_unused_bodies(&differ);
    arena_destroy(scratch);
}
