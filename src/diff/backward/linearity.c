/* Whether a user's forward rule is linear in its tangents, as it must be to be transposed. */
#include "diff/backward/transpose.h"

typedef struct Judge {
    const Linear *linear;
    Marks nonzero; /* each value that may be other than 0 */
} Judge;

static bool is_zero(const Judge *judge, const Value *value)
{
    if (value->kind == VALUE_PARAM || value->kind == VALUE_RESULT)
        return !is_marked(&judge->nonzero, value->serial);
    return is_number(value, 0) || value->kind == VALUE_UNDEFINED;
}

static bool gives_zero(const Judge *judge, const Inst *inst, const Value *result)
{
    Value *const *x = inst->operands.items;
    if (inst->op == OP_IF)
        return is_zero(judge, inst->regions[0]->yields.items[result->index]) &&
               is_zero(judge, inst->regions[1]->yields.items[result->index]);
    if (inst->op == OP_LOOP)
        return is_zero(judge, x[LOOP_CARRIED + result->index]) &&
               is_zero(judge, inst->regions[0]->yields.items[1 + result->index]);
    Linearity linearity = operation_linearity(inst->op);
    if (linearity == LINEAR_IN_ONE)
        return is_zero(judge, x[0]) || (inst->op != OP_DIV && is_zero(judge, x[1]));
    FOR_EACH (i, inst->operands)
        if (is_data_operand(inst, i) && !is_zero(judge, x[i]))
            return false;
    return linearity == LINEAR_IN_ALL;
}

static void note_nonzero(Judge *judge, const Inst *inst)
{
    const Region *loop_body = inst->op == OP_LOOP ? inst->regions[0] : NULL;
    if (loop_body)
        set_mark(&judge->nonzero, loop_body->params.items[0]->serial);
    FOR_EACH (i, inst->results) {
        if (gives_zero(judge, inst, inst->results.items[i]))
            continue;
        set_mark(&judge->nonzero, inst->results.items[i]->serial);
        if (loop_body)
            set_mark(&judge->nonzero, loop_body->params.items[1 + i]->serial);
    }
}

/* Each value is 0 until shown otherwise, so that one which a loop only scales stays 0. */
static void find_nonzero(Judge *judge, const Region *body)
{
    FOR_EACH (i, body->params)
        set_mark(&judge->nonzero, body->params.items[i]->serial);
    size_t before = 0;
    do {
        before = judge->nonzero.count;
        FOR_NESTED (inst, body)
            note_nonzero(judge, inst);
    } while (judge->nonzero.count != before);
}

static bool is_linear_or_zero(const Judge *judge, const Value *value)
{
    return is_linear(judge->linear, value) || is_zero(judge, value);
}

static bool merges_linearly(const Judge *judge, Values results, Values from)
{
    FOR_EACH (i, results)
        if (is_linear(judge->linear, results.items[i]) && !is_linear_or_zero(judge, from.items[i]))
            return false;
    return true;
}

static bool keeps_linearity(const Judge *judge, const Inst *inst)
{
    const Linear *linear = judge->linear;
    Values x = inst->operands;
    if (inst->op == OP_IF)
        return !is_linear(linear, x.items[0]) && merges_linearly(judge, inst->results, inst->regions[0]->yields) &&
               merges_linearly(judge, inst->results, inst->regions[1]->yields);
    if (inst->op == OP_LOOP)
        return merges_linearly(judge, inst->results, values_from(x, LOOP_CARRIED)) &&
               merges_linearly(judge, inst->results, values_from(inst->regions[0]->yields, 1));
    Linearity linearity = operation_linearity(inst->op);
    if (linearity == LINEAR_NEVER || !inst->results.count ||
        (inst->op == OP_CONVERT && !type_is_float(inst->results.items[0]->type)))
        return false;
    if (linearity == LINEAR_IN_ONE)
        return !is_linear(linear, x.items[1]) || (inst->op != OP_DIV && !is_linear(linear, x.items[0]));
    FOR_EACH (i, x)
        if (is_data_operand(inst, i) ? !is_linear_or_zero(judge, x.items[i]) : is_linear(linear, x.items[i]))
            return false;
    return true;
}

const Span *find_nonlinearity(Arena *arena, const Linear *linear, const Function *rule)
{
    const Region *body = linear->function->body;
    Judge judge = {linear, marks_in(arena)};
    find_nonzero(&judge, body);
    FOR_NESTED (inst, body)
        if (is_linear(linear, inst) && !keeps_linearity(&judge, inst))
            return inst->span;
    FOR_EACH (i, body->yields) {
        const Param *param = function_output(linear->function, i);
        const Value *yield = body->yields.items[i];
        if (param && param->is_tangent ? !is_linear_or_zero(&judge, yield) : is_linear(linear, yield))
            return rule->span;
    }
    return NULL;
}
