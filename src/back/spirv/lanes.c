/* What threads do together: barriers, wave and quad operations, and derivatives between neighbours. */
#include <string.h>

#include "back/spirv/code.h"
#include "back/spirv/memory.h"

enum {
    GROUP = SpvMemorySemanticsWorkgroupMemoryMask,
    BUFFERS = SpvMemorySemanticsUniformMemoryMask,
    IMAGES = SpvMemorySemanticsImageMemoryMask,
    ALL = GROUP | BUFFERS | IMAGES,
    NO_WAIT = SpvScopeCrossDevice,
};

#define WAVE(name) SpvOpGroupNonUniform##name

typedef struct Reduction {
    SpvOp of_floats, of_signed, of_unsigned, of_bools;
} Reduction;

static const Reduction sums = {WAVE(FAdd), WAVE(IAdd), WAVE(IAdd), WAVE(LogicalOr)};
static const Reduction products = {WAVE(FMul), WAVE(IMul), WAVE(IMul), WAVE(LogicalAnd)};
static const Reduction minima = {WAVE(FMin), WAVE(SMin), WAVE(UMin), WAVE(LogicalAnd)};
static const Reduction maxima = {WAVE(FMax), WAVE(SMax), WAVE(UMax), WAVE(LogicalOr)};
static const Reduction ands = {SpvOpNop, WAVE(BitwiseAnd), WAVE(BitwiseAnd), WAVE(LogicalAnd)};
static const Reduction ors = {SpvOpNop, WAVE(BitwiseOr), WAVE(BitwiseOr), WAVE(LogicalOr)};
static const Reduction xors = {SpvOpNop, WAVE(BitwiseXor), WAVE(BitwiseXor), WAVE(LogicalXor)};

/* How one wave operation is written. */
typedef struct Recipe {
    SpvOp op; /* SpvOpNop where it is not supported */
    SpvCapability capability;
    /* After the scope, a letter for each operand: v the value, b it as a bool, t the ballot of that, i the second
     * argument, n the number as a constant, and g that as a literal. */
    const char *operands;
    uint32_t number;
} Recipe;

void require_waves(SpirvWriter *writer, SpvCapability capability)
{
    if (writer->out.version < SPIRV_VERSION(1, 3))
        decline(writer, "a wave operation before --target-env=vulkan1.1");
    require(&writer->out, capability);
    writer->uses_waves = true;
    writer->uses_quads |= capability == SpvCapabilityGroupNonUniformQuad;
}

void require_neighbours(SpirvWriter *writer)
{
    if (writer->shader->stage == STAGE_VERTEX)
        decline(writer, "a derivative between vertices");
    writer->uses_derivatives = true;
}

static bool barrier(SpirvWriter *writer, uint32_t waits_for, SpvScope scope, uint32_t memory)
{
    if (scope == SpvScopeSubgroup)
        require_waves(writer, SpvCapabilityGroupNonUniform);
    Id scope_id = uint_id(writer, scope);
    Id semantics = uint_id(writer, memory | SpvMemorySemanticsAcquireReleaseMask);
    if (waits_for == NO_WAIT)
        emit_statement(writer, SpvOpMemoryBarrier, WORDS(scope_id, semantics));
    else
        emit_statement(writer, SpvOpControlBarrier, WORDS(uint_id(writer, waits_for), scope_id, semantics));
    return true;
}

bool write_barrier_call(SpirvWriter *writer, const Inst *call)
{
    switch ((BarrierBuiltIn)call->callee->built_in) {
    case BUILT_IN_GROUP_BARRIER: return barrier(writer, SpvScopeWorkgroup, SpvScopeWorkgroup, GROUP);
    case BUILT_IN_DEVICE_BARRIER: return barrier(writer, SpvScopeWorkgroup, SpvScopeDevice, BUFFERS | IMAGES);
    case BUILT_IN_FULL_BARRIER: return barrier(writer, SpvScopeWorkgroup, SpvScopeDevice, ALL);
    case BUILT_IN_WAVE_BARRIER: return barrier(writer, SpvScopeSubgroup, SpvScopeSubgroup, ALL);
    case BUILT_IN_GROUP_FENCE: return barrier(writer, NO_WAIT, SpvScopeWorkgroup, GROUP);
    case BUILT_IN_SHARED_FENCE: return barrier(writer, NO_WAIT, SpvScopeDevice, GROUP);
    case BUILT_IN_BUFFER_FENCE: return barrier(writer, NO_WAIT, SpvScopeDevice, BUFFERS | (writer->hlsl ? IMAGES : 0));
    case BUILT_IN_IMAGE_FENCE: return barrier(writer, NO_WAIT, SpvScopeDevice, IMAGES);
    case BUILT_IN_FULL_FENCE: return barrier(writer, NO_WAIT, SpvScopeDevice, ALL);
    case BUILT_IN_FULL_FENCE_IN_GROUP: return barrier(writer, NO_WAIT, SpvScopeWorkgroup, ALL);
    case BUILT_IN_FULL_FENCE_IN_WAVE: return barrier(writer, NO_WAIT, SpvScopeSubgroup, ALL);
    }
    return false;
}

static SpvOp derivative_op(BuiltIn built_in)
{
    switch ((DerivativeBuiltIn)built_in) {
    case BUILT_IN_DDX: return SpvOpDPdx;
    case BUILT_IN_DDY: return SpvOpDPdy;
    case BUILT_IN_FWIDTH: return SpvOpFwidth;
    case BUILT_IN_DDX_FINE: return SpvOpDPdxFine;
    case BUILT_IN_DDY_FINE: return SpvOpDPdyFine;
    case BUILT_IN_FWIDTH_FINE: return SpvOpFwidthFine;
    case BUILT_IN_DDX_COARSE: return SpvOpDPdxCoarse;
    case BUILT_IN_DDY_COARSE: return SpvOpDPdyCoarse;
    case BUILT_IN_FWIDTH_COARSE: return SpvOpFwidthCoarse;
    }
    return SpvOpNop;
}

static TypedId derivative(SpirvWriter *writer, const Inst *call, TypedId value, const Type *type)
{
    SpvOp op = derivative_op(call->callee->built_in);
    require_neighbours(writer);
    if (op > SpvOpFwidth)
        require(&writer->out, SpvCapabilityDerivativeControl);
    value = converted(writer, value, vector_of(writer, SCALAR_FLOAT, type->count));
    return emit(writer, op, value.type, WORDS(value.id));
}

static Recipe reduction(Reduction ops, SpvGroupOperation extent, Scalar scalar)
{
    SpvOp op = scalar_is_float(scalar)      ? ops.of_floats
               : scalar == SCALAR_BOOL      ? ops.of_bools
               : scalar_is_unsigned(scalar) ? ops.of_unsigned
                                            : ops.of_signed;
    return (Recipe){op, SpvCapabilityGroupNonUniformArithmetic, "gv", extent};
}

static Recipe in_clusters(Reduction ops, Scalar scalar)
{
    const SpvGroupOperation extent = SpvGroupOperationClusteredReduce;
    return (Recipe){reduction(ops, extent, scalar).op, SpvCapabilityGroupNonUniformClustered, "gvi", extent};
}

/* `scalar` is that of its result. */
static Recipe recipe_for(BuiltIn built_in, Scalar scalar)
{
#define RECIPE(op, capability, operands, number)                                                                       \
    (Recipe)                                                                                                           \
    {                                                                                                                  \
        WAVE(op), SpvCapabilityGroupNonUniform##capability, operands, number                                           \
    }
    const SpvGroupOperation all = SpvGroupOperationReduce, inclusive = SpvGroupOperationInclusiveScan,
                            prefix = SpvGroupOperationExclusiveScan;
    switch ((WaveBuiltIn)built_in) {
    case BUILT_IN_IS_FIRST_LANE: return (Recipe){WAVE(Elect), SpvCapabilityGroupNonUniform, "", 0};
    case BUILT_IN_WAVE_ANY: return RECIPE(Any, Vote, "b", 0);
    case BUILT_IN_WAVE_ALL: return RECIPE(All, Vote, "b", 0);
    case BUILT_IN_WAVE_ALL_EQUAL: return RECIPE(AllEqual, Vote, "v", 0);
    case BUILT_IN_BALLOT: return RECIPE(Ballot, Ballot, "b", 0);
    case BUILT_IN_COUNT_TRUE: return RECIPE(BallotBitCount, Ballot, "gt", all);
    case BUILT_IN_PREFIX_COUNT_TRUE: return RECIPE(BallotBitCount, Ballot, "gt", prefix);
    case BUILT_IN_BALLOT_COUNT: return RECIPE(BallotBitCount, Ballot, "gv", all);
    case BUILT_IN_BALLOT_INCLUSIVE_COUNT: return RECIPE(BallotBitCount, Ballot, "gv", inclusive);
    case BUILT_IN_BALLOT_PREFIX_COUNT: return RECIPE(BallotBitCount, Ballot, "gv", prefix);
    case BUILT_IN_BALLOT_LOWEST: return RECIPE(BallotFindLSB, Ballot, "v", 0);
    case BUILT_IN_BALLOT_HIGHEST: return RECIPE(BallotFindMSB, Ballot, "v", 0);
    case BUILT_IN_WAVE_SUM: return reduction(sums, all, scalar);
    case BUILT_IN_PREFIX_SUM: return reduction(sums, prefix, scalar);
    case BUILT_IN_INCLUSIVE_SUM: return reduction(sums, inclusive, scalar);
    case BUILT_IN_WAVE_PRODUCT: return reduction(products, all, scalar);
    case BUILT_IN_PREFIX_PRODUCT: return reduction(products, prefix, scalar);
    case BUILT_IN_INCLUSIVE_PRODUCT: return reduction(products, inclusive, scalar);
    case BUILT_IN_WAVE_MIN: return reduction(minima, all, scalar);
    case BUILT_IN_PREFIX_MIN: return reduction(minima, prefix, scalar);
    case BUILT_IN_INCLUSIVE_MIN: return reduction(minima, inclusive, scalar);
    case BUILT_IN_WAVE_MAX: return reduction(maxima, all, scalar);
    case BUILT_IN_PREFIX_MAX: return reduction(maxima, prefix, scalar);
    case BUILT_IN_INCLUSIVE_MAX: return reduction(maxima, inclusive, scalar);
    case BUILT_IN_WAVE_AND: return reduction(ands, all, scalar);
    case BUILT_IN_WAVE_OR: return reduction(ors, all, scalar);
    case BUILT_IN_WAVE_XOR: return reduction(xors, all, scalar);
    case BUILT_IN_CLUSTER_SUM: return in_clusters(sums, scalar);
    case BUILT_IN_CLUSTER_PRODUCT: return in_clusters(products, scalar);
    case BUILT_IN_CLUSTER_MIN: return in_clusters(minima, scalar);
    case BUILT_IN_CLUSTER_MAX: return in_clusters(maxima, scalar);
    case BUILT_IN_CLUSTER_AND: return in_clusters(ands, scalar);
    case BUILT_IN_CLUSTER_OR: return in_clusters(ors, scalar);
    case BUILT_IN_CLUSTER_XOR: return in_clusters(xors, scalar);
    case BUILT_IN_READ_FIRST: return RECIPE(BroadcastFirst, Ballot, "v", 0);
    case BUILT_IN_BROADCAST: return RECIPE(Broadcast, Ballot, "vi", 0);
    case BUILT_IN_READ_LANE: return RECIPE(Shuffle, Shuffle, "vi", 0);
    case BUILT_IN_READ_ACROSS: return RECIPE(ShuffleXor, Shuffle, "vi", 0);
    case BUILT_IN_READ_BELOW: return RECIPE(ShuffleUp, ShuffleRelative, "vi", 0);
    case BUILT_IN_READ_ABOVE: return RECIPE(ShuffleDown, ShuffleRelative, "vi", 0);
    case BUILT_IN_QUAD_READ: return RECIPE(QuadBroadcast, Quad, "vi", 0);
    case BUILT_IN_QUAD_SWAP_X: return RECIPE(QuadSwap, Quad, "vn", 0);
    case BUILT_IN_QUAD_SWAP_Y: return RECIPE(QuadSwap, Quad, "vn", 1);
    case BUILT_IN_QUAD_SWAP_DIAGONAL: return RECIPE(QuadSwap, Quad, "vn", 2);
    case BUILT_IN_QUAD_ANY: /* any_in_quad writes these two */
    case BUILT_IN_QUAD_ALL:
    case BUILT_IN_LANE_RANK:
    case BUILT_IN_WAVE_MATCH: break;
    }
#undef RECIPE
    return (Recipe){0};
}

/* A broadcast from a lane that is not a constant. */
static TypedId shuffle(SpirvWriter *writer, TypedId value, TypedId lane, bool is_in_quad)
{
    require_waves(writer, SpvCapabilityGroupNonUniformShuffle);
    if (is_in_quad) {
        TypedId own = read_place(writer, system_place(writer, BUILT_IN_LANE_INDEX, NULL, "WaveGetLaneIndex"));
        lane = operate2(writer, OP_BIT_OR, operate_with(writer, OP_BIT_AND, own, ~3U), lane);
        writer->uses_quads = true;
    }
    return emit(writer, WAVE(Shuffle), value.type, WORDS(uint_id(writer, SpvScopeSubgroup), value.id, lane.id));
}

static Id exchange_operand(SpirvWriter *writer, char letter, TypedId value, TypedId lane, uint32_t number)
{
    switch (letter) {
    case 'v': return value.id;
    case 'i': return lane.id;
    case 'g': return number;
    case 'n': return uint_id(writer, number);
    default: break;
    }
    Id truth = converted(writer, value, vector_of(writer, SCALAR_BOOL, 1)).id;
    return letter == 'b' ? truth
                         : emit(writer, WAVE(Ballot), vector_of(writer, SCALAR_UINT, 4),
                                WORDS(uint_id(writer, SpvScopeSubgroup), truth))
                               .id;
}

static TypedId any_in_quad(SpirvWriter *writer, Op op, TypedId value)
{
    require_waves(writer, SpvCapabilityGroupNonUniformQuad);
    value = converted(writer, value, vector_of(writer, SCALAR_BOOL, 1));
    for (uint32_t direction = 0; direction < 2; direction++) {
        Id scope = uint_id(writer, SpvScopeSubgroup);
        value = operate2(writer, op, value,
                         emit(writer, WAVE(QuadSwap), value.type, WORDS(scope, value.id, uint_id(writer, direction))));
    }
    return value;
}

static TypedId wave_operation(SpirvWriter *writer, const Inst *call, TypedId value, const Type *type)
{
    BuiltIn built_in = call->callee->built_in;
    if (built_in == BUILT_IN_QUAD_ANY || built_in == BUILT_IN_QUAD_ALL)
        return any_in_quad(writer, built_in == BUILT_IN_QUAD_ANY ? OP_OR : OP_AND, value);
    Recipe recipe = recipe_for(built_in, type->scalar);
    if (recipe.op == SpvOpNop)
        return (TypedId){0};
    TypedId lane = strchr(recipe.operands, 'i') ? operand_as(writer, call, 1, SCALAR_UINT, 1) : (TypedId){0};
    if ((built_in == BUILT_IN_BROADCAST || built_in == BUILT_IN_QUAD_READ) && !is_constant(&writer->out, lane.id))
        return shuffle(writer, value, lane, built_in == BUILT_IN_QUAD_READ);
    require_waves(writer, recipe.capability);
    Words operands = joined(writer->arena, WORDS(uint_id(writer, SpvScopeSubgroup)), NO_WORDS);
    for (const char *letter = recipe.operands; *letter; letter++)
        PUSH(writer->arena, operands, exchange_operand(writer, *letter, value, lane, recipe.number));
    if (value.id)
        type_id(writer, value.type);
    return emit(writer, recipe.op, type, operands);
}

/* Gives a scalar or a vector of about that type, or no id where it is not supported. */
typedef TypedId LanesOperation(SpirvWriter *writer, const Inst *call, TypedId value, const Type *type);

/* Takes a matrix, an array or a struct part by part. */
static TypedId apply(SpirvWriter *writer, const Inst *call, LanesOperation *operation, TypedId value, const Type *type)
{
    bool is_by_lanes = call->callee->built_in == BUILT_IN_WAVE_ALL_EQUAL;
    if (type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && !is_by_lanes)) {
        TypedId result = operation(writer, call, value, type);
        return result.id ? converted(writer, result, type) : result;
    }
    if (value.type->kind != type->kind || value.type->count != type->count)
        return (TypedId){0};
    Words parts = {0};
    for (uint32_t i = 0; i < type->count && (!i || LAST(parts)); i++)
        PUSH(writer->arena, parts, apply(writer, call, operation, part_of(writer, value, i), type_part(type, i)).id);
    return parts.count && LAST(parts) ? compose(writer, type, parts) : (TypedId){0};
}

static bool write_applied(SpirvWriter *writer, const Inst *call, LanesOperation *operation)
{
    TypedId value = call->operands.count ? operand(writer, call, 0) : (TypedId){0};
    TypedId result = apply(writer, call, operation, value, call->callee->result);
    if (result.id)
        set_value(writer, call->results.items[0], result);
    return result.id;
}

bool write_derivative_call(SpirvWriter *writer, const Inst *call)
{
    return write_applied(writer, call, derivative);
}

bool write_wave_call(SpirvWriter *writer, const Inst *call)
{
    return write_applied(writer, call, wave_operation);
}
