#include "ir/dump.h"

typedef struct Dumper {
    Text text;
    Table numbers;
    size_t count;
} Dumper;

static const char *spell(Dumper *dumper, const Type *type)
{
    return type_spelling(dumper->text.arena, type, LANGUAGE_HLSL);
}

static void dump_value(Dumper *dumper, const Value *value)
{
    if (value->kind == VALUE_UNDEFINED) {
        text_add(&dumper->text, "undefined");
    } else if (value->kind == VALUE_CONSTANT) {
        const char *type = spell(dumper, value->type);
        if (type_is_float(value->type))
            text_format(&dumper->text, "%s(%.*g)", type, value->type->scalar == SCALAR_DOUBLE ? 17 : 9,
                        value->number.real);
        else
            text_format(&dumper->text, "%s(%lld)", type, (long long)value->number.integer);
    } else {
        if (!table_number(&dumper->numbers, value->serial))
            table_put_number(&dumper->numbers, value->serial, ++dumper->count);
        text_format(&dumper->text, "%s%%%zu", value->name ? value->name : "",
                    table_number(&dumper->numbers, value->serial));
    }
}

static void dump_values(Dumper *dumper, Values values, bool typed)
{
    FOR_EACH (i, values) {
        text_add(&dumper->text, i ? ", " : "");
        if (typed)
            text_format(&dumper->text, "%s ", spell(dumper, values.items[i]->type));
        dump_value(dumper, values.items[i]);
    }
}

static void dump_region(Dumper *dumper, const Region *region, int indent);

static void dump_inst(Dumper *dumper, const Inst *inst, int indent)
{
    Text *text = &dumper->text;
    text_format(text, "%*s", indent, "");
    dump_values(dumper, inst->results, true);
    text_format(text, "%s%s ", inst->results.count ? " = " : "", op_info(inst->op)->name);
    if (inst->op == OP_CALL || inst->op == OP_GLOBAL)
        text_format(text, "%s ", inst->op == OP_CALL ? inst->callee->name : inst->global->name);
    if (inst->op == OP_LOOP && inst->counter.test != OP_LOOP)
        text_format(text, "%s %+d ", op_info(inst->counter.test)->symbol, inst->counter.step);
    for (int i = 0; i < inst->lanes.count; i++)
        text_format(text, "%c%s", "xyzw"[inst->lanes.at[i]], i + 1 == inst->lanes.count ? " " : "");
    dump_values(dumper, inst->operands, false);
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        dump_region(dumper, inst->regions[i], indent);
    text_add(text, "\n");
}

static void dump_region(Dumper *dumper, const Region *region, int indent)
{
    text_add(&dumper->text, " (");
    dump_values(dumper, region->params, true);
    text_add(&dumper->text, ") {\n");
    FOR_INSTS (inst, region)
        dump_inst(dumper, inst, indent + 2);
    text_format(&dumper->text, "%*syield ", indent + 2, "");
    dump_values(dumper, region->yields, false);
    text_format(&dumper->text, "\n%*s}", indent, "");
}

const char *dump_function(Arena *arena, const Function *function)
{
    Dumper dumper = {{.arena = arena}, table_in(arena), 0};
    text_add(&dumper.text, function->name);
    if (function->body)
        dump_region(&dumper, function->body, 0);
    text_add(&dumper.text, "\n");
    return text_string(&dumper.text);
}
