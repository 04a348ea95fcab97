/* What threads do together: barriers, wave and quad operations, and derivatives between neighbours. */
#include <string.h>

#include "back/spirv/writer.h"

enum {
    GROUP = SpvMemorySemanticsWorkgroupMemoryMask,
    BUFFERS = SpvMemorySemanticsUniformMemoryMask,
    IMAGES = SpvMemorySemanticsImageMemoryMask,
    ALL = GROUP | BUFFERS | IMAGES,
    NO_WAIT = SpvScopeCrossDevice,
};

/* clang-format off */
static const struct {
    const char *names;
    uint32_t waits_for, scope, memory;
} barriers[] = {
    {"GroupMemoryBarrierWithGroupSync barrier", SpvScopeWorkgroup, SpvScopeWorkgroup, GROUP},
    {"DeviceMemoryBarrierWithGroupSync", SpvScopeWorkgroup, SpvScopeDevice, BUFFERS | IMAGES},
    {"AllMemoryBarrierWithGroupSync", SpvScopeWorkgroup, SpvScopeDevice, ALL},
    {"subgroupBarrier", SpvScopeSubgroup, SpvScopeSubgroup, ALL},
    {"GroupMemoryBarrier", NO_WAIT, SpvScopeWorkgroup, GROUP},
    {"DeviceMemoryBarrier", NO_WAIT, SpvScopeDevice, BUFFERS | IMAGES},
    {"AllMemoryBarrier memoryBarrier", NO_WAIT, SpvScopeDevice, ALL},
    {"memoryBarrierShared", NO_WAIT, SpvScopeDevice, GROUP},
    {"memoryBarrierBuffer", NO_WAIT, SpvScopeDevice, BUFFERS},
    {"memoryBarrierImage", NO_WAIT, SpvScopeDevice, IMAGES},
    {"groupMemoryBarrier", NO_WAIT, SpvScopeWorkgroup, ALL},
    {"subgroupMemoryBarrier", NO_WAIT, SpvScopeSubgroup, ALL},
};

static const struct {
    const char *names;
    SpvOp op;
} derivatives[] = {
    {"ddx dFdx", SpvOpDPdx}, {"ddy dFdy", SpvOpDPdy}, {"fwidth", SpvOpFwidth},
    {"ddx_fine dFdxFine", SpvOpDPdxFine}, {"ddy_fine dFdyFine", SpvOpDPdyFine}, {"fwidthFine", SpvOpFwidthFine},
    {"ddx_coarse dFdxCoarse", SpvOpDPdxCoarse}, {"ddy_coarse dFdyCoarse", SpvOpDPdyCoarse},
    {"fwidthCoarse", SpvOpFwidthCoarse},
};

#define WAVE(name) SpvOpGroupNonUniform##name

/* The names are in the order of SpvGroupOperation: over all lanes, up to this one, and before this one. */
static const struct {
    const char *names[3];
    SpvOp of_floats, of_signed, of_unsigned, of_bools;
} reductions[] = {
    {{"WaveActiveSum subgroupAdd", "subgroupInclusiveAdd", "WavePrefixSum subgroupExclusiveAdd"},
     WAVE(FAdd), WAVE(IAdd), WAVE(IAdd), WAVE(LogicalOr)},
    {{"WaveActiveProduct subgroupMul", "subgroupInclusiveMul", "WavePrefixProduct subgroupExclusiveMul"},
     WAVE(FMul), WAVE(IMul), WAVE(IMul), WAVE(LogicalAnd)},
    {{"WaveActiveMin subgroupMin", "subgroupInclusiveMin", "subgroupExclusiveMin"},
     WAVE(FMin), WAVE(SMin), WAVE(UMin), WAVE(LogicalAnd)},
    {{"WaveActiveMax subgroupMax", "subgroupInclusiveMax", "subgroupExclusiveMax"},
     WAVE(FMax), WAVE(SMax), WAVE(UMax), WAVE(LogicalOr)},
    {{"WaveActiveBitAnd subgroupAnd", "", ""}, SpvOpNop, WAVE(BitwiseAnd), WAVE(BitwiseAnd), WAVE(LogicalAnd)},
    {{"WaveActiveBitOr subgroupOr", "", ""}, SpvOpNop, WAVE(BitwiseOr), WAVE(BitwiseOr), WAVE(LogicalOr)},
    {{"WaveActiveBitXor subgroupXor", "", ""}, SpvOpNop, WAVE(BitwiseXor), WAVE(BitwiseXor), WAVE(LogicalXor)},
};

/* After the scope, a letter for each operand: v the value, b it as a bool, t the ballot of that, i the second argument,
 * n the row's number as a constant, and g that as a literal. */
static const struct {
    const char *names, *operands;
    SpvOp op;
    SpvCapability capability;
    uint32_t number;
} exchanges[] = {
    {"WaveIsFirstLane subgroupElect", "", WAVE(Elect), SpvCapabilityGroupNonUniform, 0},
    {"WaveActiveAnyTrue subgroupAny", "b", WAVE(Any), SpvCapabilityGroupNonUniformVote, 0},
    {"WaveActiveAllTrue subgroupAll", "b", WAVE(All), SpvCapabilityGroupNonUniformVote, 0},
    {"WaveActiveAllEqual subgroupAllEqual", "v", WAVE(AllEqual), SpvCapabilityGroupNonUniformVote, 0},
    {"WaveActiveBallot subgroupBallot", "b", WAVE(Ballot), SpvCapabilityGroupNonUniformBallot, 0},
    {"WaveActiveCountBits", "gt", WAVE(BallotBitCount), SpvCapabilityGroupNonUniformBallot, SpvGroupOperationReduce},
    {"WavePrefixCountBits", "gt", WAVE(BallotBitCount), SpvCapabilityGroupNonUniformBallot,
     SpvGroupOperationExclusiveScan},
    {"subgroupBallotBitCount", "gv", WAVE(BallotBitCount), SpvCapabilityGroupNonUniformBallot, SpvGroupOperationReduce},
    {"subgroupBallotInclusiveBitCount", "gv", WAVE(BallotBitCount), SpvCapabilityGroupNonUniformBallot,
     SpvGroupOperationInclusiveScan},
    {"subgroupBallotExclusiveBitCount", "gv", WAVE(BallotBitCount), SpvCapabilityGroupNonUniformBallot,
     SpvGroupOperationExclusiveScan},
    {"subgroupBallotFindLSB", "v", WAVE(BallotFindLSB), SpvCapabilityGroupNonUniformBallot, 0},
    {"subgroupBallotFindMSB", "v", WAVE(BallotFindMSB), SpvCapabilityGroupNonUniformBallot, 0},
    {"WaveReadLaneFirst subgroupBroadcastFirst", "v", WAVE(BroadcastFirst), SpvCapabilityGroupNonUniformBallot, 0},
    {"subgroupBroadcast", "vi", WAVE(Broadcast), SpvCapabilityGroupNonUniformBallot, 0},
    {"WaveReadLaneAt subgroupShuffle", "vi", WAVE(Shuffle), SpvCapabilityGroupNonUniformShuffle, 0},
    {"subgroupShuffleXor", "vi", WAVE(ShuffleXor), SpvCapabilityGroupNonUniformShuffle, 0},
    {"subgroupShuffleUp", "vi", WAVE(ShuffleUp), SpvCapabilityGroupNonUniformShuffleRelative, 0},
    {"subgroupShuffleDown", "vi", WAVE(ShuffleDown), SpvCapabilityGroupNonUniformShuffleRelative, 0},
    {"QuadReadLaneAt subgroupQuadBroadcast", "vi", WAVE(QuadBroadcast), SpvCapabilityGroupNonUniformQuad, 0},
    {"QuadReadAcrossX subgroupQuadSwapHorizontal", "vn", WAVE(QuadSwap), SpvCapabilityGroupNonUniformQuad, 0},
    {"QuadReadAcrossY subgroupQuadSwapVertical", "vn", WAVE(QuadSwap), SpvCapabilityGroupNonUniformQuad, 1},
    {"QuadReadAcrossDiagonal subgroupQuadSwapDiagonal", "vn", WAVE(QuadSwap), SpvCapabilityGroupNonUniformQuad, 2},
};
/* clang-format on */

void require_waves(Writer *writer, SpvCapability capability)
{
    if (writer->out.version < SPIRV_VERSION(1, 3))
        decline(writer, "a wave operation before --target-env=vulkan1.1");
    require(&writer->out, capability);
    writer->uses_waves = true;
    writer->uses_quads |= capability == SpvCapabilityGroupNonUniformQuad;
}

void require_neighbours(Writer *writer)
{
    if (writer->shader->stage == STAGE_VERTEX)
        decline(writer, "a derivative between vertices");
    writer->uses_derivatives = true;
}

static bool write_barrier(Writer *writer, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(barriers); i++) {
        if (!is_listed(name, barriers[i].names))
            continue;
        if (barriers[i].scope == SpvScopeSubgroup)
            require_waves(writer, SpvCapabilityGroupNonUniform);
        Id scope = uint_id(writer, barriers[i].scope);
        Id memory = uint_id(writer, barriers[i].memory | SpvMemorySemanticsAcquireReleaseMask);
        if (barriers[i].waits_for == NO_WAIT)
            emit_statement(writer, SpvOpMemoryBarrier, WORDS(scope, memory));
        else
            emit_statement(writer, SpvOpControlBarrier, WORDS(uint_id(writer, barriers[i].waits_for), scope, memory));
        return true;
    }
    return false;
}

static Term derivative(Writer *writer, const char *name, Term value)
{
    for (size_t i = 0; i < COUNT_OF(derivatives); i++) {
        if (!is_listed(name, derivatives[i].names))
            continue;
        require_neighbours(writer);
        if (derivatives[i].op > SpvOpFwidth)
            require(&writer->out, SpvCapabilityDerivativeControl);
        value = converted(writer, value, vector_of(writer, SCALAR_FLOAT, value.type->count));
        return emit(writer, derivatives[i].op, value.type, WORDS(value.id));
    }
    return (Term){0};
}

static Term reduction(Writer *writer, const char *name, Term value)
{
    Scalar scalar = value.type->scalar;
    for (size_t i = 0; i < COUNT_OF(reductions); i++) {
        SpvOp op = scalar_is_float(scalar)      ? reductions[i].of_floats
                   : scalar == SCALAR_BOOL      ? reductions[i].of_bools
                   : scalar_is_unsigned(scalar) ? reductions[i].of_unsigned
                                                : reductions[i].of_signed;
        for (uint32_t extent = 0; extent < COUNT_OF(reductions[i].names) && op != SpvOpNop; extent++)
            if (is_listed(name, reductions[i].names[extent])) {
                require_waves(writer, SpvCapabilityGroupNonUniformArithmetic);
                return emit(writer, op, value.type, WORDS(uint_id(writer, SpvScopeSubgroup), extent, value.id));
            }
    }
    return (Term){0};
}

/* A broadcast from a lane that is not a constant. */
static Term shuffle(Writer *writer, Term value, Term lane, bool is_in_quad)
{
    require_waves(writer, SpvCapabilityGroupNonUniformShuffle);
    if (is_in_quad) {
        Term own = read_place(writer, thread_input(writer, "WaveGetLaneIndex"));
        lane = operate2(writer, OP_BIT_OR, operate_with(writer, OP_BIT_AND, own, ~3U), lane);
        writer->uses_quads = true;
    }
    return emit(writer, WAVE(Shuffle), value.type, WORDS(uint_id(writer, SpvScopeSubgroup), value.id, lane.id));
}

static Id exchange_operand(Writer *writer, char letter, Term value, Term lane, uint32_t number)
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

static Term exchange(Writer *writer, const Inst *call, Term value, const Type *type)
{
    size_t row = 0;
    while (row < COUNT_OF(exchanges) && !is_listed(call->callee->name, exchanges[row].names))
        row++;
    if (row == COUNT_OF(exchanges) || !value.id != !*exchanges[row].operands)
        return (Term){0};
    SpvOp op = exchanges[row].op;
    Term lane = strchr(exchanges[row].operands, 'i') ? operand_as(writer, call, 1, SCALAR_UINT, 1) : (Term){0};
    if (value.id && (op == WAVE(Broadcast) || op == WAVE(QuadBroadcast)) && !is_constant(&writer->out, lane.id))
        return shuffle(writer, value, lane, op == WAVE(QuadBroadcast));
    require_waves(writer, exchanges[row].capability);
    Words operands = joined(writer->arena, WORDS(uint_id(writer, SpvScopeSubgroup)), NO_WORDS);
    for (const char *letter = exchanges[row].operands; *letter; letter++)
        PUSH(writer->arena, operands, exchange_operand(writer, *letter, value, lane, exchanges[row].number));
    if (value.id)
        type_id(writer, value.type);
    return emit(writer, op, type, operands);
}

static Term any_in_quad(Writer *writer, Op op, Term value)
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

/* With no id where the call is none of these. */
static Term apply(Writer *writer, const Inst *call, Term value, const Type *type)
{
    const char *name = call->callee->name;
    bool is_whole = type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && !is_listed(name, "WaveActiveAllEqual"));
    if (!is_whole && (value.type->kind != type->kind || value.type->count != type->count))
        return (Term){0};
    if (!is_whole) {
        Words parts = {0};
        for (uint32_t i = 0; i < type->count && (!i || LAST(parts)); i++)
            PUSH(writer->arena, parts, apply(writer, call, part_of(writer, value, i), type_part(type, i)).id);
        return parts.count && LAST(parts) ? compose(writer, type, parts) : (Term){0};
    }
    if (is_listed(name, "QuadAny QuadAll"))
        return any_in_quad(writer, is_listed(name, "QuadAny") ? OP_OR : OP_AND, value);
    Term result = derivative(writer, name, value);
    result = result.id ? result : reduction(writer, name, value);
    result = result.id ? result : exchange(writer, call, value, type);
    return result.id ? converted(writer, result, type) : result;
}

/* A discard ends the invocation here, so the answer never changes; SPIR-V 1.6 asks for Volatile all the same. */
static Term is_helper(Writer *writer, const Type *type)
{
    if (writer->shader->stage != STAGE_FRAGMENT)
        return number_term(writer, type, 0);
    Place place = built_in_place(writer, SpvBuiltInHelperInvocation, SpvStorageClassInput, type, "IsHelperLane");
    if (writer->out.version >= SPIRV_VERSION(1, 6))
        decorate(&writer->out, place.root, WORDS(SpvDecorationVolatile));
    return read_place(writer, place);
}

bool write_lanes_call(Writer *writer, const Inst *call)
{
    const char *name = call->callee->name;
    const Type *type = call->callee->result;
    if (!call->results.count)
        return write_barrier(writer, name);
    Term result = {0};
    if (is_listed(name, "IsHelperLane"))
        result = is_helper(writer, type);
    else if (is_listed(name, "WaveGetLaneCount WaveGetLaneIndex"))
        result = read_place(writer, thread_input(writer, name));
    else if (!strcmp(name, "IsHelperLane") && writer->shader->stage == STAGE_FRAGMENT)
        result =
            read_place(writer, built_in_place(writer, SpvBuiltInHelperInvocation, SpvStorageClassInput, type, name));
    else if (!call->operands.count)
        result = exchange(writer, call, result, type);
    else if (call->callee->effects)
        result = apply(writer, call, operand(writer, call, 0), type);
    if (result.id)
        set_value(writer, call->results.items[0], result);
    return result.id;
}
