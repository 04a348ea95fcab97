#include "diff/calls.h"

#include "analysis/live.h"
#include "diff/backward/transpose.h"

static Function *replacement_of(const Differ *differ, Function *function)
{
    while (map_get(&differ->replacements, function))
        function = map_get(&differ->replacements, function);
    return function;
}

/* Its backward forms differ in their guards, so the one with all of those serves for the others. Gives that one, or
 * NULL if there is none. */
static Function *merge_forms(Differ *differ, Linear *linear, bool in_loop)
{
    size_t count = linear->function->body->yields.count;
    uint8_t *masks = NEW_ARRAY(differ->scratch, uint8_t, count);
    bool has_any = false;
    for (const Transposed *form = linear->forms; form; form = form->next)
        for (size_t i = 0; i < count && form->in_loop == in_loop; i++) {
            masks[i] = (uint8_t)stronger_mask(masks[i], form->given_masks[i]);
            has_any = true;
        }
    if (!has_any)
        return NULL;
    const Transposed *guarded = transpose(differ, linear, masks, in_loop);
    Function *merged = replacement_of(differ, guarded->function);
    for (const Transposed *form = linear->forms; form; form = form->next) {
        Function *function = replacement_of(differ, form->function);
        if (form->in_loop != in_loop || function == merged)
            continue;
        /* One that was asked for keeps its body, and its callers have counted on what it stores. */
        if (function->primal || guarded->stored_bytes > form->stored_bytes)
            add_detail(differ, merged, "guarded");
        else
            map_put(&differ->replacements, function, merged);
    }
    return merged;
}

/* A callee's Linear was made before its callers', and merging their forms may give it more of its own. */
static void merge_all_forms(Differ *differ)
{
    for (size_t i = differ->transposable.count; i--;) {
        Function *outside = merge_forms(differ, differ->transposable.items[i], false);
        Function *inside = merge_forms(differ, differ->transposable.items[i], true);
        if (outside && inside && outside != inside)
            add_detail(differ, inside, "in_loop");
    }
}

/* A variant that only took globals as parameters is the user's own function, and a helper that was also asked for has
 * the name that was asked for. */
static void redirect_call(const Differ *differ, Inst *call)
{
    call->callee = replacement_of(differ, call->callee);
    while (call->operands.count && !function_input(call->callee, call->operands.count - 1))
        call->operands.count--;
}

static void note_read_results(Map *read, Values values)
{
    FOR_EACH (i, values)
        if (defined_by(values.items[i], OP_CALL) && !values.items[i]->index)
            map_put_number(read, values.items[i]->inst->callee, 1);
}

/* A backward helper gives its function's value only if some caller takes it from there. */
static void drop_unread_results(Differ *differ, Functions functions)
{
    Map read = {.arena = differ->scratch}, dropped = read;
    FOR_EACH (i, functions) {
        Function *function = functions.items[i];
        Region *body = function->body;
        if (map_number(&differ->transposed, function) && function_returns(function) && !map_number(&read, function)) {
            function->result = type_void(differ->module->types);
            body->yields = values_from(body->yields, 1);
            remove_dead(differ->module, body, EFFECT_WRITES);
            map_put_number(&dropped, function, 1);
        }
        note_read_results(&read, body->yields);
        FOR_NESTED (inst, body) {
            note_read_results(&read, inst->operands);
            for (int side = 0; side < 2 && inst->regions[side]; side++)
                note_read_results(&read, inst->regions[side]->yields);
        }
    }
    FOR_EACH (i, functions)
        FOR_NESTED (inst, functions.items[i]->body) {
            if (inst->op != OP_CALL || !map_number(&dropped, inst->callee))
                continue;
            inst->results = values_from(inst->results, 1);
            FOR_EACH (k, inst->results)
                inst->results.items[k]->index = (unsigned)k;
        }
}

static bool has_generated_body(const Function *function)
{
    return function->generated && function->body;
}

void settle_calls(Differ *differ, Functions derivatives)
{
    Route route = {.visits = has_generated_body};
    merge_all_forms(differ);
    CallWalk walk = call_walk(differ->scratch, route);
    FOR_EACH (i, derivatives)
        FOR_STEPS (walk, derivatives.items[i])
            if (walk.inst && walk.inst->op == OP_CALL)
                redirect_call(differ, walk.inst);
    drop_unread_results(differ, callers_first(differ->scratch, derivatives, route));
}
