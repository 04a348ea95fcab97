/* The rules of wave operations. */
#include "kernel/state.h"

typedef enum WaveKind {
    WAVE_SUM,
    WAVE_PREFIX_SUM,
    WAVE_INCLUSIVE_SUM,
    WAVE_FIRST,
    WAVE_SWAP, /* its own transpose */
    WAVE_READ,
    WAVE_READ_BELOW,
    WAVE_READ_ABOVE,
    WAVE_READ_ACROSS,
    WAVE_QUAD_READ,
    WAVE_EXTREME,
    WAVE_PRODUCT,
    WAVE_PREFIX_PRODUCT,
    WAVE_INCLUSIVE_PRODUCT,
    WAVE_KINDS
} WaveKind;

static const char *const NAMES[WAVE_KINDS] = {
    [WAVE_SUM] = "WaveActiveSum subgroupAdd",
    [WAVE_PREFIX_SUM] = "WavePrefixSum subgroupExclusiveAdd",
    [WAVE_INCLUSIVE_SUM] = "subgroupInclusiveAdd",
    [WAVE_FIRST] = "WaveReadLaneFirst subgroupBroadcastFirst",
    [WAVE_SWAP] = ("QuadReadAcrossX QuadReadAcrossY QuadReadAcrossDiagonal subgroupQuadSwapHorizontal "
                   "subgroupQuadSwapVertical subgroupQuadSwapDiagonal"),
    [WAVE_READ] = "WaveReadLaneAt subgroupBroadcast subgroupShuffle",
    [WAVE_READ_BELOW] = "subgroupShuffleUp",
    [WAVE_READ_ABOVE] = "subgroupShuffleDown",
    [WAVE_READ_ACROSS] = "subgroupShuffleXor",
    [WAVE_QUAD_READ] = "QuadReadLaneAt subgroupQuadBroadcast",
    [WAVE_EXTREME] = "WaveActiveMin WaveActiveMax subgroupMin subgroupMax",
    [WAVE_PRODUCT] = "WaveActiveProduct subgroupMul",
    [WAVE_PREFIX_PRODUCT] = "WavePrefixProduct subgroupExclusiveMul",
    [WAVE_INCLUSIVE_PRODUCT] = "subgroupInclusiveMul",
};

/* The inputs are the lane to read, if any, and then the value. */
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

/* The slope of a minimum, a maximum or a product in this lane's value. */
static Value *own_slope(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Value *value = LAST(inputs), *one = constant(builder->module, value->type, 1),
          *none = zero(builder->module, value->type);
    if (accessor->variant == WAVE_EXTREME) {
        Value *wins = where(builder, build2(builder, OP_EQUAL, value, apply(builder, accessor, inputs, value)), one);
        return build2(builder, OP_DIV, wins, build2(builder, OP_MAX, build_wave_sum(kernels, builder, wins), one));
    }
    Value *is_zero = build2(builder, OP_EQUAL, value, none), *factor = build3(builder, OP_SELECT, is_zero, one, value);
    Value *own = where(builder, is_zero, one),
          *others = build2(builder, OP_DIV, apply(builder, accessor, inputs, factor), factor);
    return where(builder, build2(builder, OP_EQUAL, build_wave_sum(kernels, builder, own), own), others);
}

static Value *guarded_product(Builder *builder, Value *slope, Value *value)
{
    return build2(builder, OP_GUARD, slope, build2(builder, OP_MUL, slope, value));
}

/* The tangent of a prefix product, or else its gradient. Lane by lane, the others are multiplied without that one. */
static Value *through_prefix_product(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                                     Value *given, bool is_backward)
{
    Module *module = builder->module;
    Value *lane = build_lane_index(kernels, builder), *one = constant(module, given->type, 1);
    Inst *loop =
        build_loop(builder, zero(module, lane->type), (Counter){OP_LESS, 1}, build_lane_count(kernels, builder));
    Value *turn = loop->regions[0]->params.items[0], *sum = add_carried(module, loop, zero(module, given->type));
    builder_enter(builder, loop->regions[0]);
    Value *is_turn = build2(builder, OP_EQUAL, lane, turn);
    Value *others = apply(builder, accessor, inputs, build3(builder, OP_SELECT, is_turn, one, LAST(inputs)));
    Op follows = accessor->variant == WAVE_PREFIX_PRODUCT ? OP_GREATER : OP_GREATER_EQUAL;
    Value *slope = where(builder, build2(builder, follows, lane, turn), others), *term = NULL;
    if (is_backward)
        term = where(builder, is_turn, build_wave_sum(kernels, builder, guarded_product(builder, slope, given)));
    else
        term = guarded_product(builder, slope, build_wave_sum(kernels, builder, where(builder, is_turn, given)));
    set_next(sum, build2(builder, OP_ADD, sum, term));
    builder_leave(builder);
    return carried_result(sum);
}

static Value *tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    if (accessor->variant >= WAVE_PREFIX_PRODUCT)
        return through_prefix_product(kernels, builder, accessor, inputs, given, false);
    if (accessor->variant < WAVE_EXTREME)
        return apply(builder, accessor, inputs, given);
    return build_wave_sum(kernels, builder,
                          guarded_product(builder, own_slope(kernels, builder, accessor, inputs), given));
}

/* Each lane k gets the sum of `gradient` over the lanes where `subject test k` holds. That costs a sum for each. */
static Value *gather_where(Kernels *kernels, Builder *builder, Value *subject, Op test, Value *gradient)
{
    Module *module = builder->module;
    Value *lane = build_lane_index(kernels, builder);
    if (subject->kind == VALUE_CONSTANT) {
        Value *sum = build_wave_sum(kernels, builder, gradient);
        return where(builder, build2(builder, test, subject, lane), sum);
    }
    Inst *loop =
        build_loop(builder, zero(module, lane->type), (Counter){OP_LESS, 1}, build_lane_count(kernels, builder));
    Value *turn = loop->regions[0]->params.items[0], *own = add_carried(module, loop, zero(module, gradient->type));
    builder_enter(builder, loop->regions[0]);
    Value *sum = build_wave_sum(kernels, builder, where(builder, build2(builder, test, subject, turn), gradient));
    set_next(own, build3(builder, OP_SELECT, build2(builder, OP_EQUAL, lane, turn), sum, own));
    builder_leave(builder);
    return carried_result(own);
}

static Value *source_lane(Kernels *kernels, Builder *builder, WaveKind kind, Value *given)
{
    given = as_scalar(builder, SCALAR_UINT, given);
    if (kind == WAVE_READ)
        return given;
    Value *lane = build_lane_index(kernels, builder);
    if (kind == WAVE_QUAD_READ)
        lane = build2(builder, OP_BIT_AND, lane, constant(builder->module, lane->type, UINT32_MAX - 3));
    return build2(builder,
                  kind == WAVE_READ_BELOW    ? OP_SUB
                  : kind == WAVE_READ_ACROSS ? OP_BIT_XOR
                                             : OP_ADD,
                  lane, given);
}

static Value *from_mirror_lane(Kernels *kernels, Builder *builder, Value *value)
{
    Value *last = build2(builder, OP_SUB, build_lane_count(kernels, builder),
                         constant(builder->module, scalar_type(kernels, SCALAR_UINT), 1));
    return build_shuffle(kernels, builder, value, build2(builder, OP_SUB, last, build_lane_index(kernels, builder)));
}

/* For a prefix sum, and for a read across: shuffles do it where there is no idle lane for them to read. A prefix's
 * gradient is the sum over the later lanes, which the total less the prefix would lose where it is small. */
static Value *by_shuffles(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    WaveKind kind = (WaveKind)accessor->variant;
    bool is_prefix = kind != WAVE_READ_ACROSS;
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_wave_is_full(kernels, builder)));
    builder_enter(builder, branch->regions[0]);
    Value *quick = apply(builder, accessor, inputs, is_prefix ? from_mirror_lane(kernels, builder, given) : given);
    quick = is_prefix ? from_mirror_lane(kernels, builder, quick) : quick;
    builder_enter(builder, branch->regions[1]);
    Value *subject =
        is_prefix ? build_lane_index(kernels, builder) : source_lane(kernels, builder, kind, inputs.items[0]);
    Op test = !is_prefix ? OP_EQUAL : kind == WAVE_PREFIX_SUM ? OP_GREATER : OP_GREATER_EQUAL;
    Value *slow = gather_where(kernels, builder, subject, test, given);
    builder_leave(builder);
    return add_if_result(builder->module, branch, quick, slow);
}

static Value *gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    WaveKind kind = (WaveKind)accessor->variant;
    if (kind >= WAVE_PREFIX_PRODUCT)
        return through_prefix_product(kernels, builder, accessor, inputs, given, true);
    if (kind == WAVE_SWAP)
        return apply(builder, accessor, inputs, given);
    if (kind == WAVE_PREFIX_SUM || kind == WAVE_INCLUSIVE_SUM ||
        (kind == WAVE_READ_ACROSS && accessor->is_same_for_all))
        return by_shuffles(kernels, builder, accessor, inputs, given);
    if (kind >= WAVE_READ && kind <= WAVE_QUAD_READ)
        return gather_where(kernels, builder, source_lane(kernels, builder, kind, inputs.items[0]), OP_EQUAL, given);
    Value *sum = build_wave_sum(kernels, builder, given);
    if (kind >= WAVE_EXTREME)
        return guarded_product(builder, own_slope(kernels, builder, accessor, inputs), sum);
    return kind == WAVE_SUM ? sum : where(builder, build_is_first_lane(kernels, builder), sum);
}

static const AccessorKind WAVE = {run, tangent, gradient, .is_passive = true};

static WaveKind kind_of(const Inst *inst)
{
    WaveKind kind = 0;
    while (kind < WAVE_KINDS && !is_built_in(inst, NAMES[kind]))
        kind++;
    return kind < WAVE_KINDS && type_is_float(inst->results.items[0]->type) ? kind : WAVE_KINDS;
}

bool expose_wave(Exposer *exposer, const Inst *inst)
{
    WaveKind kind = kind_of(inst);
    if (kind == WAVE_KINDS)
        return false;
    Values x = cloned_all(&exposer->cloner, inst->operands), inputs = VALUES(LAST(x), x.items[0]);
    Accessor accessor = {&WAVE, .callee = inst->callee, .variant = (int)kind, .result = x.items[0]->type};
    accessor.is_same_for_all = variation_of(&exposer->addresses.uniformity, LAST(inst->operands)) != VARIES;
    bind_value(&exposer->cloner, inst->results.items[0],
               call_accessor(exposer->kernels, exposer->cloner.builder, accessor, values_from(inputs, x.count == 1)));
    return true;
}
