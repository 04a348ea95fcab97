#include "diff/differ.h"

#include <string.h>

#include "base/diagnostic.h"
#include "ir/compare.h"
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
    return mode == MODE_BACKWARD && function->rules.backward ? function->rules.backward : function->rules.forward;
}

Function *generate_function(Differ *differ, const Function *source, const char *suffix)
{
    Context *context = differ->module->context;
    Name stem = intern_format(context, "%s%s", source->stem, suffix);
    Function *function = function_create(differ->module, stem, source->result);
    PUSH(differ->scratch, differ->generated, function);
    function->name = intern_format(context, "%s#%zu", stem, differ->generated.count);
    function->generated = true;
    function->span = source->span;
    function->output.site = source->output.site;
    return function;
}

void add_detail(Differ *differ, Function *function, const char *detail)
{
    Name old = function->output.detail;
    if (!old || !strstr(old, detail))
        function->output.detail =
            intern_format(differ->module->context, "%s%s%s", old ? old : "", old ? "_" : "", detail);
}

void finish_function(Differ *differ, Function *function, const char *stage)
{
    simplify(differ->module, function, stage);
    if (differ->options->dump)
        text_format(differ->options->dump, "// after %s\n%s\n", stage, dump_function(differ->scratch, function));
}

/* One of the functions that have the same source, rules and parameters. */
typedef struct Namesake {
    Function *function;
    const Region *body; /* as it was made: preparing the function for a higher order gives it another */
    const struct Namesake *next;
} Namesake;

Function *unique_function(Differ *differ, Function *function)
{
    Context *context = differ->module->context;
    Key key = KEY(context, function->stem, function->span, function->rules.forward, function->rules.backward);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        key = key_with_number(context, KEY(context, key, param->name, param->type), param->direction);
    }
    const Namesake *first = map_get(&differ->namesakes, key);
    for (const Namesake *other = first; other; other = other->next)
        if (are_same_bodies(differ->module, other->body, function->body))
            return other->function;
    Namesake *own = NEW(differ->scratch, Namesake);
    *own = (Namesake){function, function->body, first};
    map_put(&differ->namesakes, key, own);
    PUSH(differ->scratch, differ->held_bodies, hold_body(function->body));
    return function;
}
