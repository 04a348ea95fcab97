/* Resources that are filled in the order in which threads happen to arrive. A backward kernel cannot find those places
 * again, so such a resource gets no twin unasked. */
#include "analysis/calls.h"
#include "front/interface/kernels.h"
#include "ir/built_in_call.h"

typedef struct AppendSearch {
    Arena *arena;
    Marks tickets; /* the integers that follow from the result of a counter or of an atomic */
} AppendSearch;

static bool is_ticket(const AppendSearch *search, const Value *value)
{
    return value_region(value) && is_marked(&search->tickets, value->serial);
}

static void pass_on(AppendSearch *search, const Value *to, const Value *from)
{
    if (is_ticket(search, from))
        set_mark(&search->tickets, to->serial);
}

static void follow_call(AppendSearch *search, const Inst *call)
{
    const Region *body = call->callee->body;
    FOR_EACH (i, call->results)
        if (body)
            pass_on(search, call->results.items[i], body->yields.items[i]);
        else if (is_external(call) && (call->callee->effects & EFFECT_WRITES))
            set_mark(&search->tickets, call->results.items[i]->serial);
}

static void follow_tickets(AppendSearch *search, const Inst *inst)
{
    if (inst->op == OP_CALL)
        follow_call(search, inst);
    FOR_EACH (i, inst->results) {
        const Value *result = inst->results.items[i];
        if (inst->op == OP_IF)
            for (int side = 0; side < 2; side++)
                pass_on(search, result, inst->regions[side]->yields.items[i]);
        else if (inst->op != OP_LOOP && inst->op != OP_LOAD && (inst->op != OP_CALL || is_external(inst)))
            FOR_EACH (k, inst->operands)
                pass_on(search, result, inst->operands.items[k]);
    }
}

static bool is_at_ticket(const AppendSearch *search, const Inst *access)
{
    bool has_index =
        access->op == OP_CALL && access->operands.count > 1 && access->operands.items[0]->type->kind == TYPE_RESOURCE;
    return is_ticket(search, access->operands.items[has_index]);
}

/* Threads that take their work from a queue load by their tickets too. Their results have a gradient all the same. */
static bool takes_work(const AppendSearch *search, const Function *function)
{
    FOR_NESTED (inst, function->body) {
        const Global *global = read_global(search->arena, inst);
        if (global && !written_global(search->arena, inst) && is_at_ticket(search, inst))
            return true;
    }
    return false;
}

static void mark_appends(AppendSearch *search, const Function *function)
{
    for (size_t before = SIZE_MAX; before != search->tickets.count;) {
        before = search->tickets.count;
        FOR_NESTED (inst, function->body)
            follow_tickets(search, inst);
    }
    bool counts_places = search->tickets.count && !takes_work(search, function);
    FOR_NESTED (inst, function->body) {
        const Global *global = written_global(search->arena, inst);
        if (global && !global->memory->is_shared && !global->memory->twin && !global->memory->appended_at &&
            (built_in_of(inst) == BUILT_IN_APPEND || (counts_places && is_at_ticket(search, inst))))
            global->memory->appended_at = inst->span;
    }
}

void find_appends(Front *front, const Kernel *kernel)
{
    Arena *scratch = arena_create_under(front->arena);
    AppendSearch search = {scratch, marks_in(scratch)};
    CallWalk walk = call_walk(scratch, (Route){.edges = EDGES_DIFFERENTIATED});
    FOR_STEPS (walk, kernel->entry)
        if (walk.step == AT_END && walk.function->body)
            mark_appends(&search, walk.function);
    arena_destroy(scratch);
}

void warn_of_append(Front *front, const Global *global)
{
    report_warning(front->context, global->memory->appended_at,
                   "no gradient passes through '%s': it is appended to, at places that depend on the order of threads",
                   global->name);
    report_note(front->context, NULL,
                "to give it one, store at an index that follows from the thread's own; else mark it no_diff");
}
