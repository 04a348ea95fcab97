/* The errors for a gradient that would otherwise be lost in silence. */
#include <string.h>

#include "base/diagnostic.h"
#include "diff/forward/linear.h"
#include "ir/sampler.h"

enum { DEEPEST_SEARCH = 64 };

/* Where the bits that `inst` takes were made from a float; `inst` itself if that is not in this function. */
static const Inst *origin_of_bits(const Flow *flow, const Inst *inst)
{
    const Inst *origin = inst;
    for (int depth = 0; depth < DEEPEST_SEARCH; depth++) {
        const Value *bits = NULL;
        FOR_EACH (i, origin->operands) {
            unsigned taint = taint_of(flow, origin->operands.items[i]);
            if (depth && (taint & TAINT_VARIED))
                return origin;
            if ((taint & TAINT_BITS) && origin->operands.items[i]->kind == VALUE_RESULT)
                bits = origin->operands.items[i];
        }
        if (!bits)
            break;
        origin = bits->inst;
    }
    return inst;
}

static void refuse_bits(Differ *differ, const Flow *flow, const Inst *inst)
{
    const Inst *origin = origin_of_bits(flow, inst);
    if ((taint_of(flow, inst->operands.items[0]) & (TAINT_BITS | TAINT_WORD)) == TAINT_WORD) {
        refuse(differ, inst->span,
               "an integer from a resource that has a twin is taken for the bits of a float, whose gradient would be "
               "lost: not supported",
               "keep the float in a float field or in a buffer of uint, or make it a constant with detach()");
        return;
    }
    const char *way = origin->op == OP_CALL ? origin->callee->stem : "asuint, asint, floatBitsToUint or floatBitsToInt";
    refuse(differ, origin->span,
           format_string(differ->scratch,
                         "a value goes from float to bits (%s) and back, so its gradient would be lost", way),
           "give the function a rule with [ForwardDerivative], or make it a constant with detach() or --no-diff");
    if (origin != inst)
        report_note(differ->module->context, inst->span, "the bits become a float here");
}

void refuse_lost_gradient(Differ *differ, const Flow *flow, const Inst *inst)
{
    Context *context = differ->module->context;
    if (inst->op != OP_CALL || has_trait(inst->callee->built_in, TRAIT_REINTERPRETS)) {
        refuse_bits(differ, flow, inst);
        return;
    }
    if (refuse_sampling(differ->module, inst)) {
        differ->failed = true;
        return;
    }
    const Function *callee = inst->callee;
    const char *name = callee->name, *cause = "has no body here, so it has no derivative";
    const char *way_out = "give it a rule with [ForwardDerivativeOf], or make its result a constant with --no-diff";
    FOR_EACH (i, callee->unread.reasons)
        PUSH(differ->module->arena, context->diagnostics, callee->unread.reasons.items[i]);
    if (callee->unread.reasons.count) {
        report_note(context, inst->span, "a gradient passes through this call of '%s'", name);
        /* A missing declaration calls for a header, and not for a rule. */
        if (!strstr(callee->unread.reasons.items[0]->message, "undeclared "))
            report_note(context, NULL, "%s", way_out);
        differ->failed = true;
        return;
    }
    if (callee->is_built_in) {
        bool looks_up = inst->operands.count && inst->operands.items[0]->type->kind == TYPE_RESOURCE;
        cause = looks_up ? "gets a coordinate that carries a gradient, and has no rule for it: not supported"
                         : "gets a value that carries a gradient, and has no rule for it: not supported";
        way_out = "wrap that argument in detach(), or make the call in a function that has a [ForwardDerivative] rule";
    }
    refuse(differ, inst->span, format_string(differ->scratch, "'%s' %s", name, cause), way_out);
}

void check_stored_bits(Differ *differ, const Flow *flow, const Inst *call)
{
    const Global *memory = call->callee->access.loses_bits_in;
    if (memory &&
        (taint_of(flow, call->operands.items[0]) & (TAINT_BITS | (call->callee->access.loses_words ? TAINT_WORD : 0))))
        refuse(differ, call->span,
               format_string(differ->scratch,
                             "what may be the bits of a float go into '%s' as an integer, so its gradient would be "
                             "lost: not supported",
                             memory->name),
               "store the float as a float, or make it a constant with detach() before it becomes bits");
}
