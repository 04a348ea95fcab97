/* The later stages recurse into regions and callees, and some inline calls, so functions are measured first. */
#include "front/lower/limits.h"

#include "analysis/calls.h"
#include "ir/kernel.h"

enum { MAX_BODY_TOKENS = 1000000, MAX_LOOP_NESTING = 16, MAX_CALL_NESTING = 1000, MAX_INLINED_OPERATIONS = 1 << 24 };

/* Of a function with all its calls inlined. */
typedef struct Extent {
    size_t nesting; /* of its deepest call */
    size_t operations;
} Extent;

typedef struct Meter {
    Front *front;
    CallWalk walk;
    Map extents;
} Meter;

static Meter meter_for(Front *front)
{
    return (Meter){front, call_walk(front->arena, (Route){.edges = EDGES_WITH_RULES}), {.arena = front->arena}};
}

/* A callee that is still being measured adds nothing: recursion gets its own error later. */
static void add_callee(const Meter *meter, Extent *outer, const Function *callee, size_t depth)
{
    const Extent *inner = callee ? map_get(&meter->extents, callee) : NULL;
    if (inner && depth + inner->nesting >= outer->nesting)
        outer->nesting = depth + inner->nesting + 1;
    if (inner && outer->operations <= MAX_INLINED_OPERATIONS)
        outer->operations += inner->operations;
}

static void add_region(const Meter *meter, Extent *extent, const Region *region, size_t depth)
{
    FOR_INSTS (inst, region) {
        extent->operations++;
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            add_region(meter, extent, inst->regions[i], depth + 1);
        if (inst->op == OP_CALL)
            add_callee(meter, extent, inst->callee, depth);
    }
}

/* Once all that it leads to has been measured. */
static void measure_one(Meter *meter, const Function *function)
{
    Front *front = meter->front;
    Extent *extent = NEW(front->arena, Extent);
    if (function->body)
        add_region(meter, extent, function->body, 0);
    const Function *stand_ins[] = {function->primal, function->rules.forward, function->rules.backward,
                                   function->rules.substitute};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        add_callee(meter, extent, stand_ins[i], 0);
    map_put(&meter->extents, function, extent);
    if (extent->nesting <= MAX_CALL_NESTING)
        return;
    report_limit(front->context, function->span,
                 "calls, with the branches and loops around them, are nested deeper than the limit of %d in '%s'",
                 MAX_CALL_NESTING, function->stem);
    report_note(front->context, NULL, "call the functions one after another, or from a loop");
    give_up(front);
}

static const Extent *measure(Meter *meter, const Function *function)
{
    FOR_STEPS (meter->walk, function)
        if (meter->walk.step == AT_END)
            measure_one(meter, meter->walk.function);
    return map_get(&meter->extents, function);
}

static void check_inlined_size(Meter *meter, const Function *function)
{
    if (!function || measure(meter, function)->operations <= MAX_INLINED_OPERATIONS)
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
    Meter meter = meter_for(front);
    FOR_EACH (i, front->reach.functions) {
        const Function *function = front->reach.functions.items[i];
        measure(&meter, function);
        check_inlined_size(&meter, function->rules.forward);
        if (function->body)
            check_loops(front, function->body, 0);
    }
    FOR_EACH (i, front->module->kernels)
        check_inlined_size(&meter, front->module->kernels.items[i]->entry);
}

void check_entry_limits(Front *front, const Function *entry)
{
    Meter meter = meter_for(front);
    check_inlined_size(&meter, entry);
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
