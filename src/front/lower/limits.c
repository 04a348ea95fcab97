/* The later stages recurse into regions and callees, and some inline calls, so functions are measured first. */
#include "front/lower/limits.h"

#include "ir/kernel.h"

enum { MAX_BODY_TOKENS = 1000000, MAX_LOOP_NESTING = 16, MAX_CALL_NESTING = 1000, MAX_INLINED_OPERATIONS = 1 << 24 };

/* Of a function with all its calls inlined. Zero while it is being measured: recursion gets its own error later. */
typedef struct Extent {
    size_t nesting, operations;
} Extent;

typedef struct Meter {
    Front *front;
    Map extents;
} Meter;

static Extent measure(Meter *meter, const Function *function, size_t depth);

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void add_inner(Extent *outer, Extent inner)
{
    outer->nesting = larger(outer->nesting, inner.nesting + 1);
    if (outer->operations <= MAX_INLINED_OPERATIONS)
        outer->operations += inner.operations;
}

static Extent measure_region(Meter *meter, const Region *region, size_t depth)
{
    Extent extent = {0};
    FOR_INSTS (inst, region) {
        extent.operations++;
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            add_inner(&extent, measure_region(meter, inst->regions[i], depth + 1));
        if (inst->op == OP_CALL)
            add_inner(&extent, measure(meter, inst->callee, depth + 1));
    }
    return extent;
}

static Extent measure(Meter *meter, const Function *function, size_t depth)
{
    Front *front = meter->front;
    Extent *known = map_get(&meter->extents, function);
    if (depth + (known ? known->nesting : 0) > MAX_CALL_NESTING) {
        report_limit(front->context, function->span,
                     "calls, with the branches and loops around them, are nested deeper than the limit of %d in '%s'",
                     MAX_CALL_NESTING, function->stem);
        report_note(front->context, NULL, "call the functions one after another, or from a loop");
        give_up(front);
    }
    if (known)
        return *known;
    known = NEW(front->arena, Extent);
    map_put(&meter->extents, function, known);
    Extent extent = function->body ? measure_region(meter, function->body, depth) : *known;
    const Function *stand_ins[] = {function->primal, function->forward_rule, function->backward_rule,
                                   function->substitute};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (stand_ins[i])
            add_inner(&extent, measure(meter, stand_ins[i], depth + 1));
    return *known = extent;
}

static void check_inlined_size(Meter *meter, const Function *function)
{
    if (!function || measure(meter, function, 0).operations <= MAX_INLINED_OPERATIONS)
        return;
    report_limit(meter->front->context, function->span,
                 "with its calls inlined, '%s' has more than the limit of %d operations", function->stem,
                 MAX_INLINED_OPERATIONS);
    report_note(meter->front->context, NULL, "write repeated calls as a loop");
    give_up(meter->front);
}

/* The time that it takes to reverse a nest doubles with each loop. */
static void check_loops(Front *front, const Region *region, int depth)
{
    FOR_INSTS (inst, region) {
        if (inst->op == OP_LOOP && depth == MAX_LOOP_NESTING) {
            report_limit(front->context, inst->span, "loops are nested deeper than the limit of %d", MAX_LOOP_NESTING);
            report_note(front->context, NULL, "move the inner loops into a function");
            give_up(front);
        }
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            check_loops(front, inst->regions[i], depth + (inst->op == OP_LOOP));
    }
}

void check_derivative_limits(Front *front)
{
    Meter meter = {front, {.arena = front->arena}};
    FOR_EACH (i, front->pending_functions) {
        const Function *function = front->pending_functions.items[i];
        measure(&meter, function, 0);
        check_inlined_size(&meter, function->forward_rule);
        if (function->body)
            check_loops(front, function->body, 0);
    }
    FOR_EACH (i, front->module->kernels)
        check_inlined_size(&meter, front->module->kernels.items[i]->entry);
}

void check_entry_limits(Front *front, const Function *entry)
{
    check_inlined_size(&(Meter){front, {.arena = front->arena}}, entry);
}

void check_body_length(Front *front, const Decl *definition)
{
    if (front->partner[definition->body_at] <= definition->body_at + MAX_BODY_TOKENS)
        return;
    report_limit(front->context, span_at(front, definition->name_at), "'%s' is longer than the limit of %d tokens",
                 definition->name, MAX_BODY_TOKENS);
    report_note(front->context, NULL, "write repeated code as a loop, and keep large data in a buffer");
    give_up(front);
}

void fail_too_deep(Front *front, const Inst *branch)
{
    report_limit(front->context, branch->span, "branches are nested deeper than the limit of %d", MAX_BRANCH_NESTING);
    report_note(front->context, NULL,
                "each case of a switch, 'else if' and early exit puts what follows one level deeper; "
                "move some into functions of their own");
    give_up(front);
}
