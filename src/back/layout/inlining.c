/* Decides which values get a statement of their own. One that is used once goes inline, and so does a
 * swizzle or a field however often it is used. Neither may pass a write to a variable that it reads. */
#include "back/layout/layout.h"
#include "base/search.h"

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

bool is_expression(Dialect dialect, const Inst *inst)
{
    if (inst->results.count != 1 || inst->regions[0] || changed_operand(inst, 0) ||
        (inst_effects(inst) & EFFECT_WRITES))
        return false;
    if (inst->op == OP_CALL)
        return function_returns(inst->callee);
    return !(dialect.language == LANGUAGE_HLSL && inst->op == OP_CONSTRUCT &&
             !type_is_numeric(inst->results.items[0]->type));
}

/* A spread scalar is mostly spelt as the scalar. */
static const Value *as_spelt(Layout *layout, const Value *value)
{
    bool is_narrowed = defined_by(value, OP_SPLAT) && !slot_of(layout, value)->wants_statement;
    return is_narrowed ? value->inst->operands.items[0] : value;
}

/* The step of a counter may be an index too, and has the counter's name. */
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
            slot->wants_statement = !is_place(result) &&
                                    (!is_expression(layout->spelling.dialect, inst) || (is_shared && !is_cheap(inst)) ||
                                     needs_its_name(inst) || ends_precise_expression(slot, result));
        }
        if (layout->spelling.has_precisions && inst->op >= OP_ADD && op_info(inst->op)->shape != SHAPE_TEST)
            raise_precision(layout, inst);
    }
}

/* UINT32_MAX where there is none. */
static uint32_t first_after(Positions positions, uint32_t at)
{
    size_t next = COUNT_UP_TO(positions, at);
    return next < positions.count ? positions.items[next] : UINT32_MAX;
}

/* Whether it stands for an IF, so that what its sides spell must not be computed before it. */
static bool is_lazy(const Inst *inst)
{
    return (inst->op == OP_SELECT || inst->op == OP_AND || inst->op == OP_OR) && inst->branching == BRANCH_CHOICE;
}

static bool evaluates_lazily(const Use *use)
{
    Op op = use->inst ? use->inst->op : OP_COUNT;
    return (op == OP_SELECT || op == OP_AND || op == OP_OR) && use->index > 0 && !is_lazy(use->inst);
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

static bool all_reads_stay(Layout *layout, const Inst *inst, const Slot *slot)
{
    Values read = values_read(layout->arena, inst);
    FOR_EACH (i, read)
        if (read.items[i]->kind == VALUE_RESULT && !slot_of(layout, read.items[i])->wants_statement &&
            !all_reads_stay(layout, read.items[i]->inst, slot))
            return false;
    return reads_stay(layout, inst, slot);
}

static void try_inlining(Layout *layout, const Inst *inst)
{
    Slot *slot = slot_of(layout, inst->results.items[0]);
    const Variable *variable = slot->variable;
    if (!variable || slot->wants_statement || variable->is_declared || variable->writes.count > 1)
        return;
    bool stays = follow_uses(layout, inst, slot);
    /* A call may need all the lanes of a quad or a wave. */
    bool is_bound = inst->op == OP_CALL && !inst->callee->helper && slot->is_conditional;
    bool may_move = is_cheap(inst) || (stays && slot->uses.count && !slot->is_repeated && !is_bound);
    slot->is_inlined = may_move && (is_lazy(inst) ? all_reads_stay : reads_stay)(layout, inst, slot) &&
                       !(is_lazy(inst) && slot->is_conditional);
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
