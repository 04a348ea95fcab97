/* Calls of functions that dshade could not read. Each may do anything to all that it can name. */
#include "diff/prepare/unread.h"

#include "base/diagnostic.h"
#include "ir/kernel.h"

static bool is_among(Globals globals, const Global *global)
{
    FOR_EACH (i, globals)
        if (globals.items[i] == global)
            return true;
    return false;
}

/* `danger` says what it may do. */
static void refuse_unread(Differ *differ, const Inst *call, const char *danger, const char *way_out)
{
    const Function *callee = call->callee;
    Context *context = differ->module->context;
    refuse(differ, call->span,
           format_string(differ->scratch, "'%s' %s, and it may %s", callee->name,
                         callee->unread.reasons.count ? "has code that is not supported" : "has no body here", danger),
           way_out);
    FOR_EACH (i, callee->unread.reasons)
        report_note(context,
                    callee->unread.reasons.items[i]->span.source ? &callee->unread.reasons.items[i]->span : NULL, "%s",
                    callee->unread.reasons.items[i]->message);
}

static bool carries_gradients(const Differ *differ, const Global *global)
{
    return (global->memory && global->memory->twin) || has_twin_behind(global) || map_number(&differ->wrt, global);
}

bool reads_gradients_unseen(const Differ *differ, const Function *function)
{
    const Reach *reach = function->no_diff ? NULL : function->unread.reach;
    for (size_t i = 0; reach && i < reach->named.count; i++)
        if (carries_gradients(differ, reach->named.items[i]))
            return true;
    return false;
}

/* As a test for a shadow does. Its integers are then taken for the bits of what it may read. */
static bool gives_only_integers(const Differ *differ, const Inst *call)
{
    FOR_EACH (i, call->results)
        if (type_differential(differ->module->types, call->results.items[i]->type) ||
            type_contains(call->results.items[i]->type, TYPE_RESOURCE))
            return false;
    FOR_EACH (i, call->operands)
        if (call->operands.items[i]->type->writable)
            return false;
    return call->results.count && !call->callee->unread.reach->written.count &&
           !call->callee->unread.reach->has_other_effects;
}

static bool loses_gradients(Differ *differ, const Inst *call)
{
    const Function *callee = call->callee;
    const Reach *reach = callee->unread.reach;
    for (size_t i = 0; i < reach->named.count && !(callee->unread.reasons.count && gives_only_integers(differ, call));
         i++) {
        const Global *global = reach->named.items[i];
        if (!carries_gradients(differ, global) || (callee->no_diff && !is_among(reach->written, global)))
            continue;
        refuse_unread(differ, call, format_string(differ->scratch, "use '%s', which carries gradients", global->name),
                      "move that use out of it; or, if it only reads, make its result a constant with --no-diff");
        return true;
    }
    if (reach->ruled && !callee->no_diff)
        refuse_unread(differ, call, format_string(differ->scratch, "call '%s', which has a rule", reach->ruled),
                      "move that call out of it, or make its result a constant with --no-diff");
    return reach->ruled && !callee->no_diff;
}

/* A backward derivative drops a call whose results it does not need, and may make any other many times. */
static void check_repeatable(Differ *differ, const Inst *call, bool is_needed)
{
    const Reach *reach = call->callee->unread.reach;
    const char *danger = reach->has_other_effects ? "discard or wait at a barrier" : NULL;
    FOR_EACH (i, reach->named)
        if (reach->named.items[i]->memory && reach->named.items[i]->memory->is_shared && differ->module->kernels.count)
            danger = format_string(differ->scratch, "use the group memory '%s'", reach->named.items[i]->name);
    if (is_needed && reach->written.count)
        danger = format_string(differ->scratch, "write to '%s'", reach->written.items[0]->name);
    FOR_EACH (i, call->operands)
        if (is_needed && call->operands.items[i]->type->writable)
            danger = format_string(differ->scratch, "write to '%s'", function_input(call->callee, i)->name);
    if (danger)
        refuse_unread(differ, call, format_string(differ->scratch, "%s, which a backward derivative cannot do", danger),
                      "move that out of it, or call it outside the differentiated function");
}

void check_unread_call(Differ *differ, const Inst *call, Mode mode, bool is_needed)
{
    const Function *rule = rule_for(call->callee, mode);
    if (!rule && loses_gradients(differ, call))
        return;
    if (mode == MODE_BACKWARD && (!rule || rule == call->callee->rules.backward))
        check_repeatable(differ, call, is_needed);
}

void check_unread_global(Differ *differ, const Inst *call, const Global *global)
{
    if (global->written && is_among(call->callee->unread.reach->named, global))
        refuse_unread(differ, call, format_string(differ->scratch, "use the mutable global '%s'", global->name),
                      "pass the value as a parameter, or call it outside the differentiated function");
}
