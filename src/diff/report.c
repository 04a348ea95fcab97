#include "diff/report.h"

#include "analysis/calls.h"
#include "ir/signature.h"

typedef struct Reporter {
    Text lines;
    Map bytes;          /* by function: what it and its callees store */
    Map register_bytes; /* and how many of those are in registers */
    Map recomputed;
} Reporter;

static void add_line(Reporter *reporter, const Span *span, const char *subject, const char *what)
{
    text_format(&reporter->lines, "  %s: %s %s\n", span_label(reporter->lines.arena, span), subject, what);
}

static bool is_reported(const Function *function)
{
    return function->generated && function->body;
}

static void report_inst(Reporter *reporter, const Inst *inst)
{
    if (inst->op == OP_LOOP && inst->hints && inst->hints->comment)
        add_line(reporter, inst->span, "the loop", inst->hints->comment);
    const Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    if (!callee || !is_reported(callee) || !callee->is_derived || callee->access.is_accessor || callee->is_step ||
        !callee->span || map_number(&reporter->recomputed, callee->span))
        return;
    map_put_number(&reporter->recomputed, callee->span, 1);
    add_line(reporter, callee->span, callee->stem, "computes its own values again");
}

/* Once those of its callees are known. */
static void count_bytes(Reporter *reporter, const Function *function)
{
    size_t bytes = 0, in_registers = 0;
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_CALL) {
            bytes += map_number(&reporter->bytes, inst->callee);
            in_registers += map_number(&reporter->register_bytes, inst->callee);
        } else if (inst->op == OP_LOOP && inst->hints) {
            bytes += inst->hints->stored_bytes;
            in_registers += inst->hints->register_bytes;
        }
    map_put_number(&reporter->bytes, function, bytes);
    map_put_number(&reporter->register_bytes, function, in_registers);
}

void report_derivative(Text *report, const Function *derivative)
{
    Arena *arena = report->arena;
    Reporter reporter = {{.arena = arena}, {.arena = arena}, {.arena = arena}, {.arena = arena}};
    bool backward = kind_is_backward(derivative->kind);
    CallWalk walk = call_walk(arena, (Route){.visits = is_reported});
    FOR_STEPS (walk, derivative)
        if (walk.step == AT_INSTRUCTION)
            report_inst(&reporter, walk.inst);
        else if (walk.step == AT_END)
            count_bytes(&reporter, walk.function);
    size_t bytes = map_number(&reporter.bytes, derivative),
           in_registers = map_number(&reporter.register_bytes, derivative);
    text_format(report, "%s derivative of %s (%s): stores %zu bytes for each thread%s\n%s",
                backward ? "backward" : "forward", derivative->primal->stem, span_label(arena, derivative->span),
                bytes - in_registers,
                in_registers ? format_string(arena, ", and keeps %zu more in registers", in_registers) : "",
                backward || bytes ? text_string(&reporter.lines) : "");
}
