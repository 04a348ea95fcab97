/* The rules of wave operations. */
#include "ir/built_in_call.h"
#include "kernel/exposer.h"

/* An accessor's variant is its BuiltInRule. The inputs are the lane to read or a cluster's size, if any, and then the
 * value. */
static Value *apply(Builder *builder, const Accessor *accessor, Values inputs, Value *value)
{
    Values arguments = VALUES(value, inputs.items[0]);
    arguments.count = inputs.count;
    return build_call(builder, accessor->callee, arguments).items[0];
}

static Value *run(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels;
    return apply(builder, accessor, inputs, LAST(inputs));
}

static Value *where(Builder *builder, Value *condition, Value *value)
{
    return build3(builder, OP_SELECT, condition, value, zero(builder->module, value->type));
}

/* Over the lanes that a reduction joins: those of the wave, or of a cluster if it has a size for those. */
static Value *sum_alike(Builder *builder, Values inputs, Value *value)
{
    return inputs.count == 1
               ? build_wave_sum(builder, value)
               : build_built_in(builder, BUILT_IN_CLUSTER_SUM, value->type, VALUES(value, inputs.items[0]));
}

/* The slope of a minimum, a maximum or a product in this lane's value. */
static Value *own_slope(Builder *builder, const Accessor *accessor, Values inputs)
{
    Value *value = LAST(inputs), *one = constant(builder->module, value->type, 1),
          *none = zero(builder->module, value->type);
    if (accessor->variant == RULE_WAVE_EXTREME) {
        Value *wins = where(builder, build2(builder, OP_EQUAL, value, apply(builder, accessor, inputs, value)), one);
        return build2(builder, OP_DIV, wins, build2(builder, OP_MAX, sum_alike(builder, inputs, wins), one));
    }
    Value *is_zero = build2(builder, OP_EQUAL, value, none), *factor = build3(builder, OP_SELECT, is_zero, one, value);
    Value *own = where(builder, is_zero, one),
          *others = build2(builder, OP_DIV, apply(builder, accessor, inputs, factor), factor);
    return where(builder, build2(builder, OP_EQUAL, sum_alike(builder, inputs, own), own), others);
}

static Value *guarded_product(Builder *builder, Value *slope, Value *value)
{
    return build2(builder, OP_GUARD, slope, build2(builder, OP_MUL, slope, value));
}

/* The tangent of a prefix product, or else its gradient. Lane by lane, the others are multiplied without that one. */
static Value *through_prefix_product(Builder *builder, const Accessor *accessor, Values inputs, Value *given,
                                     bool is_backward)
{
    Module *module = builder->module;
    Value *lane = build_lane_index(builder), *one = constant(module, given->type, 1);
    Inst *loop = build_loop(builder, zero(module, lane->type), (Counter){OP_LESS, 1}, build_lane_count(builder));
    Value *turn = loop->regions[0]->params.items[0], *sum = add_carried(module, loop, zero(module, given->type));
    builder_enter(builder, loop->regions[0]);
    Value *is_turn = build2(builder, OP_EQUAL, lane, turn);
    Value *others = apply(builder, accessor, inputs, build3(builder, OP_SELECT, is_turn, one, LAST(inputs)));
    Op follows = accessor->variant == RULE_PREFIX_PRODUCT ? OP_GREATER : OP_GREATER_EQUAL;
    Value *slope = where(builder, build2(builder, follows, lane, turn), others), *term = NULL;
    if (is_backward)
        term = where(builder, is_turn, build_wave_sum(builder, guarded_product(builder, slope, given)));
    else
        term = guarded_product(builder, slope, build_wave_sum(builder, where(builder, is_turn, given)));
    set_next(sum, build2(builder, OP_ADD, sum, term));
    builder_leave(builder);
    return carried_result(sum);
}

static Value *tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)kernels;
    if (accessor->variant >= RULE_PREFIX_PRODUCT)
        return through_prefix_product(builder, accessor, inputs, given, false);
    if (accessor->variant < RULE_WAVE_EXTREME)
        return apply(builder, accessor, inputs, given);
    return sum_alike(builder, inputs, guarded_product(builder, own_slope(builder, accessor, inputs), given));
}

/* Each lane k gets the sum of `gradient` over the lanes where `subject test k` holds. That costs a sum for each. */
static Value *gather_where(Builder *builder, Value *subject, Op test, Value *gradient)
{
    Module *module = builder->module;
    Value *lane = build_lane_index(builder);
    if (subject->kind == VALUE_CONSTANT) {
        Value *sum = build_wave_sum(builder, gradient);
        return where(builder, build2(builder, test, subject, lane), sum);
    }
    Inst *loop = build_loop(builder, zero(module, lane->type), (Counter){OP_LESS, 1}, build_lane_count(builder));
    Value *turn = loop->regions[0]->params.items[0], *own = add_carried(module, loop, zero(module, gradient->type));
    builder_enter(builder, loop->regions[0]);
    Value *sum = build_wave_sum(builder, where(builder, build2(builder, test, subject, turn), gradient));
    set_next(own, build3(builder, OP_SELECT, build2(builder, OP_EQUAL, lane, turn), sum, own));
    builder_leave(builder);
    return carried_result(own);
}

static Value *source_lane(Builder *builder, BuiltInRule kind, Value *given)
{
    given = as_scalar(builder, SCALAR_UINT, given);
    if (kind == RULE_READ_LANE)
        return given;
    Value *lane = build_lane_index(builder);
    if (kind == RULE_QUAD_READ)
        lane = build2(builder, OP_BIT_AND, lane, constant(builder->module, lane->type, UINT32_MAX - 3));
    return build2(builder,
                  kind == RULE_READ_BELOW    ? OP_SUB
                  : kind == RULE_READ_ACROSS ? OP_BIT_XOR
                                             : OP_ADD,
                  lane, given);
}

static Value *from_mirror_lane(Builder *builder, Value *value)
{
    Value *last = build2(builder, OP_SUB, build_lane_count(builder),
                         constant(builder->module, type_scalar(builder->module->types, SCALAR_UINT), 1));
    return build_shuffle(builder, value, build2(builder, OP_SUB, last, build_lane_index(builder)));
}

/* For a prefix sum, and for a read across: shuffles do it where there is no idle lane for them to read. A prefix's
 * gradient is the sum over the later lanes, which the total less the prefix would lose where it is small. */
static Value *by_shuffles(Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    BuiltInRule kind = (BuiltInRule)accessor->variant;
    bool is_prefix = kind != RULE_READ_ACROSS;
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_wave_is_full(builder)));
    builder_enter(builder, branch->regions[0]);
    Value *quick = apply(builder, accessor, inputs, is_prefix ? from_mirror_lane(builder, given) : given);
    quick = is_prefix ? from_mirror_lane(builder, quick) : quick;
    builder_enter(builder, branch->regions[1]);
    Value *subject = is_prefix ? build_lane_index(builder) : source_lane(builder, kind, inputs.items[0]);
    Op test = !is_prefix ? OP_EQUAL : kind == RULE_PREFIX_SUM ? OP_GREATER : OP_GREATER_EQUAL;
    Value *slow = gather_where(builder, subject, test, given);
    builder_leave(builder);
    return add_if_result(builder->module, branch, quick, slow);
}

static Value *gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)kernels;
    BuiltInRule kind = (BuiltInRule)accessor->variant;
    if (kind >= RULE_PREFIX_PRODUCT)
        return through_prefix_product(builder, accessor, inputs, given, true);
    if (kind == RULE_SWAP)
        return apply(builder, accessor, inputs, given);
    if (kind == RULE_PREFIX_SUM || kind == RULE_INCLUSIVE_SUM ||
        (kind == RULE_READ_ACROSS && accessor->is_same_for_all))
        return by_shuffles(builder, accessor, inputs, given);
    if (kind >= RULE_READ_LANE && kind <= RULE_QUAD_READ)
        return gather_where(builder, source_lane(builder, kind, inputs.items[0]), OP_EQUAL, given);
    Value *sum = sum_alike(builder, inputs, given);
    if (kind >= RULE_WAVE_EXTREME)
        return guarded_product(builder, own_slope(builder, accessor, inputs), sum);
    return kind == RULE_WAVE_SUM ? sum : where(builder, build_is_first_lane(builder), sum);
}

static const AccessorKind WAVE = {run, tangent, gradient, .is_passive = true};

bool expose_wave(Exposer *exposer, const Inst *inst)
{
    BuiltInRule kind = built_in_rule(inst);
    if (kind < RULE_WAVE_SUM || !type_is_float(inst->results.items[0]->type))
        return false;
    Values x = cloned_all(&exposer->cloner, inst->operands), inputs = VALUES(LAST(x), x.items[0]);
    Accessor accessor = {&WAVE, .callee = inst->callee, .variant = (int)kind, .result = x.items[0]->type};
    accessor.is_same_for_all = variation_of(&exposer->addresses.uniformity, LAST(inst->operands)) != VARIES;
    bind_value(&exposer->cloner, inst->results.items[0],
               call_accessor(exposer->kernels, exposer->cloner.builder, accessor, values_from(inputs, x.count == 1)));
    return true;
}
