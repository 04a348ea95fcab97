#include "back/text/assignment.h"

#include <string.h>

/* Whether `operand` of the operation `inst` is `target`, so that `target op= ` the other one says the same. */
static bool is_compound(Writer *writer, const char *target, const Inst *inst, size_t operand)
{
    Op op = inst->op;
    bool has_form = op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_DIV;
    return has_form && (!operand || (op_info(op)->flags & COMMUTES)) &&
           strcmp(target, print_value(writer->layout, inst->operands.items[operand], PRECEDENCE_ANY)) == 0;
}

/* `inst` is what computes `value` here, or NULL where the value is spelt as at any other use. */
static const char *right_side(Writer *writer, const Value *value, const Inst *inst)
{
    Layout *layout = writer->layout;
    bool spreads = writer->emitter->is_hlsl && value->type->kind == TYPE_VECTOR;
    if (inst && !(spreads && (inst->op == OP_SPLAT || (inst->op == OP_COPY && !value_region(inst->operands.items[0])))))
        return print_operation(layout, inst).text;
    return (spreads ? print_narrow : print_value)(layout, inst ? inst->operands.items[0] : value, PRECEDENCE_ANY);
}

static void write_update(Writer *writer, const char *target, const Value *value, const Inst *inst)
{
    for (size_t i = 0; inst && i < inst->operands.count && i < 2; i++) {
        if (!is_compound(writer, target, inst, i))
            continue;
        const Value *other = inst->operands.items[1 - i];
        const char *symbol = op_info(inst->op)->symbol;
        if (is_number(other, 1) && !type_is_float(other->type) && (inst->op == OP_ADD || inst->op == OP_SUB))
            write_line(writer, "%s%s%s;", target, symbol, symbol);
        else
            write_line(writer, "%s %s= %s;", target, symbol, print_narrow(writer->layout, other, PRECEDENCE_ANY));
        return;
    }
    write_line(writer, "%s", print_assignment(writer->emitter, value->type, target, right_side(writer, value, inst)));
}

static Variable *temporary(Writer *writer, const Variable *like)
{
    Variable *variable = NEW(writer->layout->arena, Variable);
    *variable =
        (Variable){.type = like->type, .name = intern_format(writer->emitter->module->context, "other_%s", like->name)};
    return variable;
}

static void write_assignment(Writer *writer, Variable *variable, const Value *value, const Inst *inst)
{
    bool is_list = inst && inst->op == OP_CONSTRUCT && writer->emitter->is_hlsl && !type_is_numeric(value->type);
    if (is_list) {
        const char *parts = print_list(writer->layout, inst->operands);
        Variable *holder = variable->is_declared ? temporary(writer, variable) : variable;
        write_line(writer, "%s = {%s};", declare_variable(writer, holder), parts);
        if (holder != variable)
            write_line(writer, "%s = %s;", variable->name, holder->name);
    } else if (variable->is_declared) {
        write_update(writer, variable->name, value, inst);
    } else if (inst ? inst->op == OP_COPY && !value_region(inst->operands.items[0]) : !value_region(value)) {
        write_plain_declaration(writer, variable, right_side(writer, value, inst));
    } else {
        const Statement *statement = inst ? inst->statement : NULL;
        bool is_users = statement && !statement->is_reversed && statement->target == value->name;
        write_declaration(writer, variable, right_side(writer, value, inst), is_users ? statement->follows : NULL,
                          is_users ? statement : NULL);
    }
}

static const Variable *source_of(Layout *layout, const Value *value)
{
    return value && value_region(value) && !inlined_inst(layout, value) ? slot_of(layout, value)->variable : NULL;
}

void add_copy(Layout *layout, Copies *copies, Variable *to, const Value *from)
{
    if (from->kind != VALUE_UNDEFINED && source_of(layout, from) != to)
        PUSH(layout->arena, *copies, (Copy){to, from});
}

/* A stand-in for the value that `variable` has now. */
static const Value *rescue(Writer *writer, const Region *region, const Variable *variable)
{
    Value *value = NEW(writer->layout->arena, Value);
    *value = (Value){.type = variable->type,
                     .region = (Region *)region,
                     .serial = next_serial(writer->emitter->module),
                     .kind = VALUE_PARAM};
    Variable *holder = slot_of(writer->layout, value)->variable = temporary(writer, variable);
    write_declaration(writer, holder, variable->name, NULL, NULL);
    return value;
}

static bool is_read(Layout *layout, Copies copies, const Variable *variable)
{
    FOR_EACH (i, copies)
        if (source_of(layout, copies.items[i].from) == variable)
            return true;
    return false;
}

/* The first copy that overwrites no other's source. Constants of one type go together, to share a line. */
static size_t next_copy(Layout *layout, Copies copies, const Value *last)
{
    size_t next = 0;
    while (next < copies.count && (copies.items[next].from != last || copies.items[next].to->is_declared))
        next++;
    if (next == copies.count)
        for (next = 0; next < copies.count && is_read(layout, copies, copies.items[next].to);)
            next++;
    return next;
}

const Value *write_copies(Writer *writer, const Region *region, Copies copies, const Value *last)
{
    Layout *layout = writer->layout;
    FOR_EACH (i, copies)
        if (source_of(layout, last) == copies.items[i].to)
            last = rescue(writer, region, copies.items[i].to);
    for (const Value *written = NULL; copies.count;) {
        size_t next = next_copy(layout, copies, written);
        if (next == copies.count) {
            const Variable *cycle = copies.items[0].to;
            const Value *saved = rescue(writer, region, cycle);
            FOR_EACH (i, copies)
                if (source_of(layout, copies.items[i].from) == cycle)
                    copies.items[i].from = saved;
            continue;
        }
        Copy copy = copies.items[next];
        written = copy.from;
        write_assignment(writer, copy.to, copy.from, inlined_inst(layout, copy.from));
        memmove(copies.items + next, copies.items + next + 1, (--copies.count - next) * sizeof copy);
    }
    return last;
}

/* Copies into their variables the operands that `inst` changes, and declares what it only writes. */
static void prepare_results(Writer *writer, const Inst *inst)
{
    Layout *layout = writer->layout;
    Copies copies = {0};
    FOR_EACH (i, inst->results)
        if (changed_operand(inst, i))
            add_copy(layout, &copies, slot_of(layout, inst->results.items[i])->variable, changed_operand(inst, i));
    write_copies(writer, inst->parent, copies, NULL);
    for (size_t i = inst->op == OP_CALL && function_returns(inst->callee); i < inst->results.count; i++) {
        Variable *variable = slot_of(layout, inst->results.items[i])->variable;
        if (!variable->is_declared)
            write_plain_declaration(writer, variable, NULL);
    }
}

static void write_part(Writer *writer, const char *whole, const char *path, const Value *part)
{
    write_update(writer, format_string(writer->layout->arena, "%s%s", whole, path), part,
                 inlined_inst(writer->layout, part));
}

void write_simple_statement(Writer *writer, const Inst *inst)
{
    Layout *layout = writer->layout;
    Value *const *x = inst->operands.items;
    const Value *result = inst->results.count ? inst->results.items[0] : NULL;
    Variable *variable = result ? slot_of(layout, result)->variable : NULL;
    if (inst->op == OP_CALL || inst->op == OP_INSERT || inst->op == OP_SET_LANES)
        prepare_results(writer, inst);
    text_of(layout)->is_in_operation = true;
    if (inst->op == OP_DISCARD)
        write_line(writer, "discard;");
    else if (inst->op == OP_STORE)
        write_part(writer, print_value(layout, x[0], PRECEDENCE_POSTFIX), print_lanes(layout, inst), x[1]);
    else if (inst->op == OP_INSERT || inst->op == OP_SET_LANES)
        write_part(writer, print_changed_part(layout, inst), "", x[1]);
    else if (inst->op == OP_CALL && (!function_returns(inst->callee) || is_dropped_result(layout, inst, 0)))
        write_line(writer, "%s;", print_operation(layout, inst).text);
    else
        write_assignment(writer, variable, result, inst);
    text_of(layout)->is_in_operation = false;
}
