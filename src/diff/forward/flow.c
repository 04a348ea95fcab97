#include "diff/forward/flow.h"

#include <math.h>

#include "analysis/effects.h"
#include "analysis/range.h"
#include "diff/prepare/unread.h"
#include "ir/helper.h"
#include "ir/kernel.h"

/* Up to these, a power grows like a plain product, and an exponential fits a half. */
enum { MILDEST_POWER = 2, MILDEST_EXPONENT = 8 };

typedef struct Walk {
    Differ *differ;
    Flow *flow;
    size_t changes;
} Walk;

unsigned taint_of(const Flow *flow, const Value *value)
{
    return (unsigned)table_number(&flow->taints, value->serial);
}

Parts varied_parts(const Flow *flow, const Value *value)
{
    if (!(taint_of(flow, value) & TAINT_VARIED))
        return 0;
    return value->type->kind == TYPE_SCALAR ? 1 : table_number(&flow->varied, value->serial);
}

bool is_data_operand(const Inst *inst, size_t operand)
{
    switch (inst->op) {
    case OP_EXTRACT: return operand == 0;
    case OP_INSERT: return operand < 2;
    case OP_SELECT:
    case OP_GUARD: return operand > 0;
    case OP_ELEMENT:
    case OP_LOAD: return false;
    default: return true;
    }
}

static void add_taint(Walk *walk, const Value *value, unsigned taint, Parts varied)
{
    varied &= parts_of(value->type);
    if (!varied)
        taint &= ~(unsigned)TAINT_VARIED;
    if (!type_differential(walk->differ->module->types, value->type))
        taint &= type_is_bool(value->type) ? 0 : TAINT_BITS | TAINT_WORD;
    else if (type_is_float(value->type))
        taint &= ~(unsigned)(TAINT_BITS | TAINT_WORD);
    unsigned old = taint_of(walk->flow, value);
    Parts old_parts = varied_parts(walk->flow, value);
    if ((taint & TAINT_VARIED) && (varied & ~old_parts) && value->type->kind != TYPE_SCALAR) {
        table_put_number(&walk->flow->varied, value->serial, old_parts | varied);
        walk->changes++;
    }
    if (taint & ~old) {
        table_put_number(&walk->flow->taints, value->serial, old | taint);
        walk->changes++;
    }
}

static unsigned data_taints(const Flow *flow, const Inst *inst)
{
    unsigned taint = 0;
    FOR_EACH (i, inst->operands)
        if (is_data_operand(inst, i))
            taint |= taint_of(flow, inst->operands.items[i]);
    return taint;
}

static unsigned crossed_to_bits(unsigned taint)
{
    return taint & (TAINT_VARIED | TAINT_BITS | TAINT_WORD) ? TAINT_VARIED | TAINT_BITS : 0;
}

/* The flags of the operation, less those that its operands' ranges rule out. */
static unsigned risks(const Inst *inst)
{
    unsigned flags = op_info(inst->op)->flags;
    if (!(flags & (NAN_AT | POLE | OVERFLOWS)))
        return flags;
    Range first = range_of(inst->operands.items[0]), last = range_of(LAST(inst->operands));
    switch (inst->op) {
    case OP_DIV:
    case OP_RCP:
    case OP_MOD:
    case OP_FMOD: return last.low > 0 || last.high < 0 ? flags & ABSORBS : flags;
    case OP_NORMALIZE: return has_length(inst->operands.items[0]) ? 0 : flags;
    case OP_SQRT: return first.low >= 0 ? 0 : flags;
    case OP_RSQRT:
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10: return first.low > 0 ? flags & ABSORBS : flags;
    case OP_EXP:
    case OP_EXP2: return first.high <= MILDEST_EXPONENT ? ABSORBS : flags;
    case OP_POW:
        if (last.low > 0)
            flags &= ~(unsigned)(POLE | ABSORBS | (first.low >= 0 ? NAN_AT : 0));
        if (fmax(-last.low, last.high) <= MILDEST_POWER || (last.low > 0 && fmax(-first.low, first.high) <= 1))
            flags &= ~(unsigned)OVERFLOWS;
        return flags;
    default: return flags;
    }
}

/* The most that a finite value of it may be. */
static double magnitude(const Value *value)
{
    Range range = range_of(value);
    return fmin(fmax(-range.low, range.high), float_format(value->type->scalar).largest);
}

/* The most that its result may be for finite operands, poles and exponentials aside; 0 if that always fits. */
static double growth(const Inst *inst)
{
    Value *const *x = inst->operands.items;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB: return magnitude(x[0]) + magnitude(x[1]);
    case OP_MUL:
    case OP_OUTER: return magnitude(x[0]) * magnitude(x[1]);
    case OP_DOT:
    case OP_CROSS:
    case OP_MATMUL: return magnitude(x[0]) * magnitude(x[1]) * (double)type_scalar_count(x[1]->type);
    case OP_DIV: {
        Range divisor = range_of(x[1]);
        double least = fmax(divisor.low, -divisor.high);
        return least > 0 ? magnitude(x[0]) / least : 0;
    }
    case OP_POW: return pow(magnitude(x[0]), range_of(x[1]).high);
    case OP_CONVERT: return type_is_float(x[0]->type) ? magnitude(x[0]) : 0;
    case OP_MAD:
    case OP_LERP:
    case OP_DEGREES:
    case OP_LENGTH:
    case OP_DISTANCE:
    case OP_REFLECT:
    case OP_REFRACT:
    case OP_DETERMINANT:
    case OP_SUM: return INFINITY;
    default: return 0;
    }
}

/* A half overflows at everyday sizes, as an exponential does. */
static unsigned overflow_taint(const Type *type)
{
    return scalar_is_narrow(type->scalar) ? TAINT_OVERFLOW : TAINT_PRODUCT;
}

static unsigned with_growth(const Inst *inst, unsigned taint)
{
    const Type *type = inst->results.items[0]->type;
    /* These make a NaN of an infinity, and nothing absorbs that. */
    if (inst->op == OP_NORMALIZE || inst->op == OP_SIN || inst->op == OP_COS || inst->op == OP_FRAC)
        return taint & ~(unsigned)TAINT_PRODUCT;
    if (!type_is_float(type) || (taint & overflow_taint(type)))
        return taint;
    return growth(inst) > float_format(type->scalar).largest ? taint | overflow_taint(type) : taint;
}

static bool is_from_twinned(const Flow *flow, const Inst *load)
{
    Access access = access_of(table_arena(&flow->taints), load->operands.items[0]);
    const Memory *memory = access.global ? access.global->memory : NULL;
    return memory && (memory->twin || has_twin_behind(access.global)) && !memory->is_shared &&
           load->results.items[0]->type->kind != TYPE_RESOURCE && !is_in_no_diff_field(access);
}

static unsigned operation_taint(const Flow *flow, const Inst *inst)
{
    unsigned taint = data_taints(flow, inst), flags = risks(inst);
    if (inst->op == OP_LOAD)
        return is_from_twinned(flow, inst) ? TAINT_WORD : 0;
    if (inst->op == OP_BITCAST)
        return crossed_to_bits(taint);
    if (inst->op == OP_CONVERT && (taint & TAINT_BITS))
        taint |= TAINT_VARIED;
    if (inst->op == OP_DETACH || (flags & FLAT))
        taint &= TAINT_OF_VALUE;
    if (inst->op == OP_CAP)
        taint &= ~(unsigned)TAINT_INFINITE;
    if (flags & BOUNDED)
        taint &= ~(unsigned)TAINT_OF_VALUE;
    if ((flags & ABSORBS) && !(flags & OVERFLOWS)) {
        unsigned numerator = inst->op == OP_DIV ? taint_of(flow, inst->operands.items[0]) : 0;
        taint &= numerator | ~(unsigned)TAINT_INFINITE;
    }
    return with_growth(inst, taint) | (flags & NAN_AT ? TAINT_NAN : 0) | (flags & POLE ? TAINT_POLE : 0) |
           (flags & OVERFLOWS ? TAINT_OVERFLOW : 0);
}

/* A helper has a Flow for each set of varied fields that it is called with. Lanes are not told apart there, since that
 * would make many more of those, and save little. */
static Parts varied_fields(const Flow *flow, const Value *value)
{
    return whole_fields(value->type, varied_parts(flow, value));
}

Flow *callee_flow(Differ *differ, const Flow *flow, const Inst *call)
{
    Function *callee = call->callee;
    if (!callee->body || callee->no_diff || rule_for(callee, flow->mode))
        return NULL;
    uint8_t *inputs = NEW_ARRAY(differ->scratch, uint8_t, call->operands.count);
    Parts *varied = NEW_ARRAY(differ->scratch, Parts, call->operands.count);
    FOR_EACH (i, call->operands) {
        inputs[i] = (uint8_t)taint_of(flow, call->operands.items[i]);
        varied[i] = varied_fields(flow, call->operands.items[i]);
    }
    return flow_of_parts(differ, callee, flow->mode, inputs, varied);
}

bool calls_rules(Differ *differ, const Flow *flow, const Inst *call)
{
    const Flow *inner = callee_flow(differ, flow, call);
    const Function *callee = call->callee;
    return inner ? inner->has_rules
                 : !callee->no_diff && !callee->access.has_passive_rules && rule_for(callee, flow->mode);
}

/* Of each output of a call that is not looked into. */
static unsigned opaque_taint(const Flow *flow, const Inst *call, size_t output)
{
    const Function *callee = call->callee;
    const Param *param = function_output(callee, output);
    unsigned taint = 0;
    bool looks_up = false;
    FOR_EACH (i, call->operands) {
        taint |= taint_of(flow, call->operands.items[i]) & (function_input(callee, i)->no_diff ? TAINT_OF_VALUE : ~0U);
        looks_up |= call->operands.items[i]->type->kind == TYPE_RESOURCE;
    }
    unsigned not_finite = (taint & TAINT_OF_VALUE) | (callee->is_built_in ? 0 : TAINT_NAN | TAINT_PRODUCT);
    if (callee->no_diff || (param ? param->no_diff : callee->no_diff_result))
        return not_finite;
    if (callee->access.gives_words)
        return callee->access.gives_bits ? TAINT_BITS : TAINT_WORD;
    if (callee->access.has_passive_rules)
        return taint;
    if (callee->access.is_accessor)
        return TAINT_VARIED;
    if (rule_for(callee, flow->mode))
        return not_finite | (param && param->global ? 0 : TAINT_VARIED);
    if (has_trait(callee->built_in, TRAIT_REINTERPRETS) || !callee->is_built_in)
        return not_finite | crossed_to_bits(taint);
    return looks_up ? (taint & TAINT_VARIED) | (!is_size_query(call) && is_from_twinned(flow, call) ? TAINT_WORD : 0)
                    : taint;
}

static void walk_call(Walk *walk, const Inst *call)
{
    const Flow *inner = callee_flow(walk->differ, walk->flow, call);
    unsigned kept = helper_of(call) && helper_of(call)->is_finite ? ~(unsigned)TAINT_OF_VALUE : ~0U;
    walk->flow->has_rules |= calls_rules(walk->differ, walk->flow, call);
    unsigned unseen = reads_gradients_unseen(walk->differ, call->callee) ? TAINT_BITS : 0;
    FOR_EACH (i, call->results)
        add_taint(walk, call->results.items[i],
                  inner ? taint_of(inner, inner->function->body->yields.items[i]) & kept
                        : unseen | opaque_taint(walk->flow, call, i),
                  inner ? varied_fields(inner, inner->function->body->yields.items[i]) : ALL_PARTS);
}

static void pass_on(Walk *walk, Values to, Values from)
{
    FOR_EACH (i, to)
        add_taint(walk, to.items[i], taint_of(walk->flow, from.items[i]), varied_parts(walk->flow, from.items[i]));
}

static void walk_operation(Walk *walk, const Inst *inst)
{
    Parts varied = moves_parts(inst) ? 0 : ALL_PARTS;
    for (size_t i = 0; i < inst->operands.count && varied != ALL_PARTS; i++)
        varied |= parts_given(inst, i, varied_parts(walk->flow, inst->operands.items[i]));
    add_taint(walk, inst->results.items[0], operation_taint(walk->flow, inst), varied);
}

static void walk_region(Walk *walk, const Region *region);

static void walk_loop(Walk *walk, const Inst *loop)
{
    const Region *body = loop->regions[0];
    Values carried = values_from(body->params, 1);
    pass_on(walk, carried, values_from(loop->operands, LOOP_CARRIED));
    size_t before = 0;
    do {
        walk_region(walk, body);
        before = walk->changes;
        pass_on(walk, carried, values_from(body->yields, 1));
    } while (walk->changes != before);
    pass_on(walk, loop->results, carried);
}

static void walk_region(Walk *walk, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (inst->op == OP_CALL)
            walk_call(walk, inst);
        else if (inst->op == OP_LOOP)
            walk_loop(walk, inst);
        else if (inst->op != OP_IF && inst->results.count)
            walk_operation(walk, inst);
        for (int side = 0; side < 2 && inst->op == OP_IF; side++) {
            walk_region(walk, inst->regions[side]);
            pass_on(walk, inst->results, inst->regions[side]->yields);
        }
    }
}

Flow *flow_of_parts(Differ *differ, Function *function, Mode mode, const uint8_t *inputs, const Parts *varied)
{
    Values params = function->body->params;
    Context *context = differ->module->context;
    Key key = key_with_number(context, key_of_bytes(context, inputs, params.count), function->body->serial);
    key =
        KEY(context, key_with_number(context, key, mode), key_of_bytes(context, varied, params.count * sizeof *varied));
    Flow *flow = map_get(&differ->flows, key);
    if (flow)
        return flow;
    flow = NEW(differ->scratch, Flow);
    *flow = (Flow){function, mode, table_in(differ->scratch), table_in(differ->scratch), false};
    map_put(&differ->flows, key, flow);
    Walk walk = {differ, flow, 0};
    FOR_EACH (i, params)
        add_taint(&walk, params.items[i], inputs[i], varied[i]);
    walk_region(&walk, function->body);
    return flow;
}

Flow *flow_of(Differ *differ, Function *function, Mode mode, const uint8_t *inputs)
{
    Values params = function->body->params;
    Parts *varied = NEW_ARRAY(differ->scratch, Parts, params.count);
    FOR_EACH (i, params)
        varied[i] = inputs[i] & TAINT_VARIED ? parts_of(params.items[i]->type) : 0;
    return flow_of_parts(differ, function, mode, inputs, varied);
}
