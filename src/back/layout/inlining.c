/* Decides which values get a statement of their own. One that is used once goes inline, up to a readable width; a
 * swizzle or a field goes inline however often it is used. Neither may pass a write to a variable that it reads. */
#include <string.h>

#include "back/layout/layout.h"
#include "base/search.h"

enum { WIDEST_EXPRESSION = 80, WIDTH_OF_A_NAME = 7 };

static bool has_constant_operands(const Inst *inst, size_t first)
{
    for (size_t i = first; i < inst->operands.count; i++)
        if (inst->operands.items[i]->kind != VALUE_CONSTANT)
            return false;
    return true;
}

/* A texture's offset must be a literal, and so must a gather's array of them. */
static bool is_integer_literal(const Inst *inst)
{
    const Type *type = inst->results.items[0]->type,
               *offset = type->kind == TYPE_ARRAY && type->count == 4 ? type->element : type;
    if (inst->op != OP_CONSTRUCT || offset->kind != TYPE_VECTOR || type_is_float(offset))
        return false;
    FOR_EACH (i, inst->operands) {
        const Value *part = inst->operands.items[i];
        if (!constant_of(part) && !(defined_by(part, OP_CONSTRUCT) && is_integer_literal(part->inst)))
            return false;
    }
    return true;
}

/* `i + 1`. It may have the name of the counter, from the loop's own step. */
static bool is_offset(const Inst *inst)
{
    const Value *base = inst->operands.items[0];
    return (inst->op == OP_ADD || inst->op == OP_SUB) && base->kind == VALUE_PARAM && !base->index &&
           base->region->owner && has_constant_operands(inst, 1);
}

static bool is_fixed_place(const Value *place)
{
    while (defined_by(place, OP_ELEMENT) && has_constant_operands(place->inst, 1))
        place = place->inst->operands.items[0];
    return defined_by(place, OP_GLOBAL);
}

/* As short to spell again as a name would be, and free to compute. */
static bool is_cheap(const Inst *inst)
{
    const Type *type = inst->results.items[0]->type;
    switch (inst->op) {
    case OP_SWIZZLE:
    case OP_SPLAT: return true;
    case OP_NEG: return !inst->results.items[0]->name;
    case OP_CONVERT: return type->kind == TYPE_SCALAR && inst->operands.items[0]->kind == VALUE_PARAM;
    case OP_ADD:
    case OP_SUB: return is_offset(inst);
    case OP_EXTRACT: return has_constant_operands(inst, 1) || type_contains(type, TYPE_ARRAY);
    case OP_LOAD: return is_pure(inst) && (is_fixed_place(inst->operands.items[0]) || type_contains(type, TYPE_ARRAY));
    default:
        return is_integer_literal(inst) ||
               (op_info(inst->op)->shape == SHAPE_TEST && type->kind == TYPE_SCALAR &&
                (has_constant_operands(inst, 1) || inst->operands.items[0]->kind == VALUE_CONSTANT));
    }
}

static bool is_expression(const Layout *layout, const Inst *inst)
{
    if (inst->results.count != 1 || inst->regions[0] || changed_operand(inst, 0) ||
        (inst_effects(inst) & EFFECT_WRITES))
        return false;
    if (inst->op == OP_CALL)
        return function_returns(inst->callee);
    return !(layout->spelling.dialect.language == LANGUAGE_HLSL && inst->op == OP_CONSTRUCT &&
             !type_is_numeric(inst->results.items[0]->type));
}

/* A spread scalar is mostly spelt as the scalar. */
static const Value *as_spelt(Layout *layout, const Value *value)
{
    bool is_narrowed = defined_by(value, OP_SPLAT) && !slot_of(layout, value)->wants_statement;
    return is_narrowed ? value->inst->operands.items[0] : value;
}

static size_t width_of(Layout *layout, const Value *value)
{
    if (!value_region(value))
        return 3;
    const Slot *slot = slot_of(layout, value);
    if (value->kind == VALUE_RESULT && !slot->wants_statement)
        return slot->width;
    return value->name ? strlen(value->name) : WIDTH_OF_A_NAME;
}

static uint32_t measure(Layout *layout, const Inst *inst)
{
    const char *function = inst->op == OP_CALL            ? inst->callee->stem
                           : layout->spelling.function_of ? layout->spelling.function_of(layout->spelling.dialect, inst)
                                                          : NULL;
    size_t width = function ? strlen(function) + 2 : inst->op == OP_CONSTRUCT || inst->op == OP_CONVERT ? 8 : 0;
    if (inst->op == OP_GLOBAL)
        return (uint32_t)strlen(inst->global->name);
    FOR_EACH (i, inst->operands)
        width += width_of(layout, as_spelt(layout, inst->operands.items[i])) + (i ? 3 : 0);
    return (uint32_t)(width + inst->lanes.count);
}

/* Gives statements to its widest operands until it fits a line. */
static void narrow(Layout *layout, const Inst *inst, Slot *slot)
{
    for (slot->width = measure(layout, inst); slot->width > WIDEST_EXPRESSION; slot->width = measure(layout, inst)) {
        Slot *widest = NULL;
        FOR_EACH (i, inst->operands) {
            const Value *operand = as_spelt(layout, inst->operands.items[i]);
            Slot *own = operand->kind == VALUE_RESULT && !is_place(operand) ? slot_of(layout, operand) : NULL;
            if (own && !own->wants_statement && !is_integer_literal(operand->inst) &&
                (!widest || own->width > widest->width))
                widest = own;
        }
        if (!widest || widest->width < WIDEST_EXPRESSION / 4)
            return;
        widest->wants_statement = true;
    }
}

static bool needs_its_name(const Inst *inst)
{
    const Value *result = inst->results.items[0];
    if (!result->named_by_user || !inst->operands.count)
        return result->named_by_user;
    return !is_integer_literal(inst) && !(is_offset(inst) && result->name == inst->operands.items[0]->name);
}

bool needs_precise(const Value *value)
{
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    return inst && inst->is_precise && type_is_float(value->type) && (inst->op >= OP_ADD || inst->op == OP_CALL);
}

/* Only a variable can be marked, and the mark covers the whole expression that is assigned to it. */
static bool ends_precise_expression(const Slot *slot, const Value *value)
{
    for (size_t i = 0; needs_precise(value) && i < slot->uses.count; i++) {
        const Inst *user = slot->uses.items[i].inst;
        if (!user || user->results.count != 1 || !needs_precise(user->results.items[0]))
            return true;
    }
    return false;
}

/* Whether its expression is sure to be highp, as our own variables are. A uniform, a field, a texel or the result of
 * the user's function may be less, and a literal has no precision. */
static bool is_high(Layout *layout, const Value *value)
{
    if (!value_region(value) || !type_is_numeric(innermost(value->type)) || type_is_bool(value->type) ||
        is_place(value))
        return false;
    if (value->kind == VALUE_PARAM || slot_of(layout, value)->wants_statement)
        return true;
    const Inst *inst = value->inst;
    if (inst->op == OP_CALL)
        return inst->callee->generated;
    for (size_t i = 0; i < (inst->op == OP_EXTRACT || inst->op == OP_LOAD ? 1 : inst->operands.count); i++)
        if (is_high(layout, inst->operands.items[i]))
            return true;
    return false;
}

/* GLSL computes in the highest precision among the operands. A highp variable of the source may have been folded away,
 * so each operation gets one operand that is sure to be highp. */
static void raise_precision(Layout *layout, const Inst *inst)
{
    Slot *first = NULL;
    FOR_EACH (i, inst->operands) {
        const Value *operand = as_spelt(layout, inst->operands.items[i]);
        if (is_high(layout, operand))
            return;
        if (!first && operand->kind == VALUE_RESULT && scalar_bytes(operand->type->scalar) == 4 &&
            !type_is_bool(operand->type))
            first = slot_of(layout, operand);
    }
    if (first)
        first->wants_statement = true;
}

void choose_statements(Layout *layout)
{
    FOR_NESTED (inst, layout->function->body) {
        FOR_EACH (i, inst->results) {
            const Value *result = inst->results.items[i];
            Slot *slot = slot_of(layout, result);
            bool is_shared = slot->uses.count > 1 || (slot->uses.count && slot->uses.items[0].region != inst->parent);
            slot->wants_statement =
                !is_place(result) && (!is_expression(layout, inst) || (is_shared && !is_cheap(inst)) ||
                                      needs_its_name(inst) || ends_precise_expression(slot, result));
        }
        if (layout->spelling.has_precisions && inst->op >= OP_ADD && op_info(inst->op)->shape != SHAPE_TEST)
            raise_precision(layout, inst);
        if (inst->results.count && !inst->regions[0])
            narrow(layout, inst, slot_of(layout, inst->results.items[0]));
    }
}

/* UINT32_MAX where there is none. */
static uint32_t first_after(Positions positions, uint32_t at)
{
    size_t next = COUNT_UP_TO(positions, at);
    return next < positions.count ? positions.items[next] : UINT32_MAX;
}

static bool evaluates_lazily(const Use *use)
{
    Op op = use->inst ? use->inst->op : OP_COUNT;
    return (op == OP_SELECT || op == OP_AND || op == OP_OR) && use->index > 0;
}

/* Where, how often and how its expression would be evaluated. False if that would be in a loop's every trip. */
static bool follow_uses(Layout *layout, const Inst *inst, Slot *slot)
{
    bool stays = true;
    FOR_EACH (i, slot->uses) {
        const Use *use = &slot->uses.items[i];
        const Slot *user = use->inst && use->inst->results.count ? slot_of(layout, use->inst->results.items[0]) : NULL;
        if (user && !user->is_inlined)
            user = NULL;
        uint32_t at = user && user->evaluated_at > use->at ? user->evaluated_at : use->at;
        slot->evaluated_at = at > slot->evaluated_at ? at : slot->evaluated_at;
        slot->is_repeated |= i || (user && user->is_repeated);
        slot->is_conditional |= evaluates_lazily(use) || (user && user->is_conditional);
        slot->is_moved |= use->region != inst->parent || (user && user->is_moved);
        slot->copied_to = user ? user->copied_to : use->inst ? NULL : yield_variable(layout, use->region, use->index);
        stays = stays && !(use->inst && use->inst->op == OP_LOOP && use->index == LOOP_END && inst->op == OP_CALL);
    }
    if (slot->uses.count != 1)
        slot->copied_to = NULL;
    return stays && !slot->is_moved;
}

static bool reads_stay(Layout *layout, const Inst *inst, const Slot *slot)
{
    uint32_t at = start_of(layout, inst);
    if ((inst_effects(inst) & EFFECT_READS) && first_after(layout->memory_writes, at) < slot->evaluated_at)
        return false;
    Values read = values_read(layout->arena, inst);
    FOR_EACH (i, read) {
        const Variable *variable = value_region(read.items[i]) ? slot_of(layout, read.items[i])->variable : NULL;
        uint32_t write = variable ? first_after(variable->writes, at) : UINT32_MAX;
        if (write < slot->evaluated_at && (variable != slot->copied_to || write + 1 != slot->evaluated_at))
            return false;
    }
    return true;
}

static void try_inlining(Layout *layout, const Inst *inst)
{
    Slot *slot = slot_of(layout, inst->results.items[0]);
    const Variable *variable = slot->variable;
    if (!variable || slot->wants_statement || variable->is_declared || variable->writes.count > 1)
        return;
    bool stays = follow_uses(layout, inst, slot);
    /* A call may need all the lanes of a quad or a wave. */
    bool may_move = is_cheap(inst) ||
                    (stays && slot->uses.count && !slot->is_repeated && !(inst->op == OP_CALL && slot->is_conditional));
    slot->is_inlined = may_move && reads_stay(layout, inst, slot);
}

static void inline_in(Layout *layout, const Region *region)
{
    FOR_INSTS_REVERSED (inst, region) {
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            inline_in(layout, inst->regions[i]);
        if (inst->results.count)
            try_inlining(layout, inst);
    }
}

void inline_values(Layout *layout)
{
    inline_in(layout, layout->function->body);
}
