#include "diff/differ.h"

#include "base/diagnostic.h"
#include "ir/dump.h"
#include "opt/simplify.h"

void refuse(Differ *differ, const Span *span, const char *cause, const char *way_out)
{
    Context *context = differ->module->context;
    report_error(context, span, "%s", cause);
    for (size_t i = differ->calls.count; i--;) {
        const Inst *call = differ->calls.items[i];
        report_note(context, call->span, "in this call of '%s'", call->callee->stem);
    }
    report_note(context, NULL, "%s", way_out);
    differ->failed = true;
}

Function *rule_for(const Function *function, Mode mode)
{
    return mode == MODE_BACKWARD && function->backward_rule ? function->backward_rule : function->forward_rule;
}

Function *generate_function(Differ *differ, const Function *source, const char *suffix)
{
    Context *context = differ->module->context;
    Name stem = intern_format(context, "%s%s", source->stem, suffix);
    Function *function = function_create(differ->module, stem, source->result);
    function->name = intern_format(context, "%s#%u", stem, ++differ->generated);
    function->generated = true;
    function->span = source->span;
    function->site = source->site;
    return function;
}

void finish_function(Differ *differ, Function *function, const char *stage)
{
    simplify(differ->module, function, stage);
    if (differ->options->dump)
        text_format(differ->options->dump, "// after %s\n%s\n", stage, dump_function(differ->module, function));
}

Function *unique_function(Differ *differ, Function *function)
{
    Text text = {.arena = differ->arena};
    text_format(&text, "%p %p %p", (const void *)function->span, (const void *)function->forward_rule,
                (const void *)function->backward_rule);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        text_format(&text, " %s %d %p", param->name, param->direction, (const void *)param->type);
    }
    Function nameless = *function;
    nameless.name = function->stem;
    text_add(&text, dump_function(differ->module, &nameless));
    Name key = intern(differ->module->context, text_string(&text));
    if (!map_get(&differ->memo, key))
        map_put(&differ->memo, key, function);
    return map_get(&differ->memo, key);
}
