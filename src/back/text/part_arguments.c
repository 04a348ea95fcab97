#include "back/text/part_arguments.h"

#include <string.h>

#include "base/search.h"

static const Variable *variable_of(Layout *layout, const Value *value)
{
    return value_region(value) && !inlined_inst(layout, value) ? slot_of(layout, value)->variable : NULL;
}

/* Whether two spellings of an index are the same. */
static bool is_same_index(Layout *layout, const Value *a, const Value *b)
{
    const Inst *left = inlined_inst(layout, a), *right = inlined_inst(layout, b);
    if (a == b || !left || !right)
        return a == b;
    bool is_same = is_pure(left) && left->op == right->op && left->op != OP_CALL && left->op != OP_GLOBAL &&
                   a->type == b->type && !memcmp(&left->lanes, &right->lanes, sizeof left->lanes) &&
                   left->operands.count == right->operands.count;
    for (size_t i = 0; is_same && i < left->operands.count; i++)
        is_same = is_same_index(layout, left->operands.items[i], right->operands.items[i]);
    return is_same;
}

static bool reads_what_is_written(Layout *layout, const Inst *read, const Inst *write)
{
    bool is_same = read->op == (write->op == OP_INSERT ? OP_EXTRACT : OP_SWIZZLE) &&
                   read->operands.count + 1 == write->operands.count && read->lanes.count == write->lanes.count &&
                   !memcmp(read->lanes.at, write->lanes.at, read->lanes.count);
    for (size_t i = 1; is_same && i < read->operands.count; i++)
        is_same = is_same_index(layout, read->operands.items[i], write->operands.items[i + 1]);
    return is_same && variable_of(layout, read->operands.items[0]) == variable_of(layout, write->operands.items[0]);
}

/* Some compilers pass a part by its address, so no two arguments may share one. */
static bool may_overlap(Layout *layout, const Inst *a, const Inst *b)
{
    if (variable_of(layout, a->results.items[0]) != variable_of(layout, b->results.items[0]))
        return false;
    for (size_t i = 2; i < a->operands.count && i < b->operands.count; i++)
        if (a->operands.items[i] != b->operands.items[i] && !value_region(a->operands.items[i]) &&
            !value_region(b->operands.items[i]))
            return false;
    return true;
}

static bool can_pass_part(TextLayout *text, const Inst *call, const Inst *write)
{
    Layout *layout = &text->layout;
    const Value *result = write->operands.items[1], *given = changed_operand(call, result->index);
    const Variable *whole = variable_of(layout, write->results.items[0]), *own = variable_of(layout, result);
    if (!function_output(call->callee, result->index) || result->named_by_user ||
        slot_of(layout, result)->uses.count != 1 || whole != variable_of(layout, write->operands.items[0]) ||
        own->is_declared || own->is_precise || own->values.count != 1U + (given != NULL))
        return false;
    FOR_EACH (i, call->results) {
        const Inst *other = table_get(&text->written_back, call->results.items[i]->serial);
        if (variable_of(layout, call->results.items[i]) == whole || (other && may_overlap(layout, other, write)))
            return false;
    }
    if (!given)
        return true;
    if (given->kind != VALUE_RESULT || given->inst->parent != call->parent || variable_of(layout, given) != own ||
        given->named_by_user || slot_of(layout, given)->uses.count != 1 ||
        !reads_what_is_written(layout, given->inst, write))
        return false;
    return COUNT_UP_TO(whole->writes, start_of(layout, given->inst)) ==
           COUNT_UP_TO(whole->writes, start_of(layout, call));
}

/* An index that is known before the call. */
static bool is_plain_index(Layout *layout, const Inst *call, const Value *index)
{
    const Inst *inst = inlined_inst(layout, index);
    for (size_t i = 0; inst && i < inst->operands.count; i++)
        if (!is_plain_index(layout, call, inst->operands.items[i]))
            return false;
    return inst ? is_pure(inst) && inst->op != OP_EXTRACT && inst->op != OP_SWIZZLE
                : index->kind != VALUE_RESULT || index->inst != call;
}

static void find_in_call(TextLayout *text, const Inst *call)
{
    Layout *layout = &text->layout;
    for (const Inst *write = call->next; write; write = write->next) {
        if (write->results.count == 1 && inlined_inst(layout, write->results.items[0]) &&
            is_plain_index(layout, call, write->results.items[0]))
            continue;
        bool is_change = write->op == OP_INSERT || write->op == OP_SET_LANES;
        if (!is_change || defined_by(write->operands.items[1], OP_CALL) != call || !can_pass_part(text, call, write))
            return;
        for (size_t i = 2; i < write->operands.count; i++)
            if (!is_plain_index(layout, call, write->operands.items[i]))
                return;
        const Value *result = write->operands.items[1], *given = changed_operand(call, result->index);
        table_put(&text->written_back, result->serial, write);
        slot_of(layout, result)->variable->is_declared = true;
        set_mark(&text->unprinted, write->serial);
        if (given)
            set_mark(&text->unprinted, given->inst->serial);
    }
}

void find_part_arguments(TextLayout *text)
{
    FOR_NESTED (inst, text->layout.function->body)
        if (inst->op == OP_CALL && !inst->callee->is_method)
            find_in_call(text, inst);
}
