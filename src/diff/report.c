#include "diff/report.h"

#include "ir/signature.h"

typedef struct Reporter {
    Text lines;
    Map bytes; /* by function: one more than what it and its callees store */
    Map recomputed;
} Reporter;

static void add_line(Reporter *reporter, const Span *span, const char *subject, const char *what)
{
    text_format(&reporter->lines, "  %s: %s %s\n", span_label(reporter->lines.arena, span), subject, what);
}

static size_t report_function(Reporter *reporter, const Function *function)
{
    if (map_number(&reporter->bytes, function))
        return map_number(&reporter->bytes, function) - 1;
    size_t bytes = 0;
    FOR_NESTED (inst, function->body) {
        if (inst->op == OP_LOOP && inst->hints && inst->hints->comment) {
            add_line(reporter, inst->span, "the loop", inst->hints->comment);
            bytes += inst->hints->stored_bytes;
        }
        if (inst->op != OP_CALL || !inst->callee->generated || !inst->callee->body)
            continue;
        const Function *callee = inst->callee;
        if (callee->is_derived && !callee->is_accessor && callee->span &&
            !map_number(&reporter->recomputed, callee->span)) {
            map_put_number(&reporter->recomputed, callee->span, 1);
            add_line(reporter, callee->span, callee->stem, "computes its own values again");
        }
        bytes += report_function(reporter, callee);
    }
    map_put_number(&reporter->bytes, function, bytes + 1);
    return bytes;
}

void report_derivative(Text *report, const Function *derivative)
{
    Arena *arena = report->arena;
    Reporter reporter = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    bool backward = kind_is_backward(derivative->kind);
    size_t bytes = report_function(&reporter, derivative);
    text_format(report, "%s derivative of %s (%s): stores %zu bytes for each thread\n%s",
                backward ? "backward" : "forward", derivative->primal->stem, span_label(arena, derivative->span), bytes,
                backward || bytes ? text_string(&reporter.lines) : "");
}
