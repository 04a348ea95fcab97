/* What a thread is told of itself, and what it tells the next stage: GLSL's variables, and HLSL's semantics. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"

typedef struct SystemValue {
    SpvBuiltIn built_in;
    Stage stage; /* the one that has it; STAGE_UNSAID where all do */
    Scalar scalar;
    uint32_t lanes; /* 0 where it is not supported */
} SystemValue;

static SystemValue system_value_for(BuiltIn built_in)
{
#define VALUE(built_in, stage, scalar, lanes)                                                                          \
    (SystemValue)                                                                                                      \
    {                                                                                                                  \
        SpvBuiltIn##built_in, STAGE_##stage, SCALAR_##scalar, lanes                                                    \
    }
    switch ((SystemBuiltIn)built_in) {
    case BUILT_IN_DISPATCH_THREAD: return VALUE(GlobalInvocationId, COMPUTE, UINT, 3);
    case BUILT_IN_GROUP_THREAD: return VALUE(LocalInvocationId, COMPUTE, UINT, 3);
    case BUILT_IN_GROUP_INDEX: return VALUE(LocalInvocationIndex, COMPUTE, UINT, 1);
    case BUILT_IN_GROUP: return VALUE(WorkgroupId, COMPUTE, UINT, 3);
    case BUILT_IN_GROUP_COUNT: return VALUE(NumWorkgroups, COMPUTE, UINT, 3);
    case BUILT_IN_GROUP_SIZE: return VALUE(WorkgroupSize, COMPUTE, UINT, 3);
    case BUILT_IN_LANE_INDEX: return VALUE(SubgroupLocalInvocationId, UNSAID, UINT, 1);
    case BUILT_IN_LANE_COUNT: return VALUE(SubgroupSize, UNSAID, UINT, 1);
    case BUILT_IN_WAVE_INDEX: return VALUE(SubgroupId, COMPUTE, UINT, 1);
    case BUILT_IN_WAVE_COUNT: return VALUE(NumSubgroups, COMPUTE, UINT, 1);
    case BUILT_IN_VERTEX_INDEX: return VALUE(VertexIndex, VERTEX, UINT, 1);
    case BUILT_IN_INSTANCE_INDEX: return VALUE(InstanceIndex, VERTEX, UINT, 1);
    case BUILT_IN_POSITION: return VALUE(Position, VERTEX, FLOAT, 4);
    case BUILT_IN_FRAG_COORD: return VALUE(FragCoord, FRAGMENT, FLOAT, 4);
    case BUILT_IN_IS_FRONT_FACE: return VALUE(FrontFacing, FRAGMENT, BOOL, 1);
    case BUILT_IN_PRIMITIVE_INDEX: return VALUE(PrimitiveId, FRAGMENT, UINT, 1);
    case BUILT_IN_SAMPLE_INDEX: return VALUE(SampleId, FRAGMENT, UINT, 1);
    case BUILT_IN_IS_HELPER_LANE: return VALUE(HelperInvocation, FRAGMENT, BOOL, 1);
    case BUILT_IN_FRAG_DEPTH: return VALUE(FragDepth, FRAGMENT, FLOAT, 1);
    case BUILT_IN_BASE_VERTEX:
    case BUILT_IN_BASE_INSTANCE:
    case BUILT_IN_DRAW_INDEX:
    case BUILT_IN_VIEW_INDEX:
    case BUILT_IN_INVOCATION_INDEX:
    case BUILT_IN_TESSELLATION_COORD:
    case BUILT_IN_POINT_SIZE:
    case BUILT_IN_POINT_COORD:
    case BUILT_IN_BARYCENTRICS:
    case BUILT_IN_SAMPLE_POSITION:
    case BUILT_IN_FRAG_COLOR: break;
    }
#undef VALUE
    return (SystemValue){0};
}

static void require_for(SpirvWriter *writer, BuiltIn built_in)
{
    if (has_trait(built_in, TRAIT_USES_WAVE))
        require_waves(writer, SpvCapabilityGroupNonUniform);
    if (built_in == BUILT_IN_SAMPLE_INDEX)
        require(&writer->out, SpvCapabilitySampleRateShading);
    if (built_in == BUILT_IN_PRIMITIVE_INDEX)
        require(&writer->out, SpvCapabilityGeometry);
    if (built_in == BUILT_IN_FRAG_DEPTH)
        add_mode(writer, WORDS(SpvExecutionModeDepthReplacing));
}

static Place declare(SpirvWriter *writer, BuiltIn built_in, SystemValue value, Name name)
{
    const Type *type = vector_of(writer, value.scalar, value.lanes);
    SpvStorageClass storage = has_trait(built_in, TRAIT_IS_OUTPUT) ? SpvStorageClassOutput : SpvStorageClassInput;
    Id id = new_global(writer, storage, type_id(writer, type), 0, name);
    decorate(&writer->out, id, WORDS(SpvDecorationBuiltIn, value.built_in));
    if (writer->shader->stage == STAGE_FRAGMENT && storage == SpvStorageClassInput && value.scalar == SCALAR_UINT)
        decorate(&writer->out, id, WORDS(SpvDecorationFlat));
    /* A discard ends the invocation here, so the answer never changes; SPIR-V 1.6 asks for this all the same. */
    if (built_in == BUILT_IN_IS_HELPER_LANE && writer->out.version >= SPIRV_VERSION(1, 6))
        decorate(&writer->out, id, WORDS(SpvDecorationVolatile));
    return (Place){type, id, .storage = storage};
}

Place system_place(SpirvWriter *writer, BuiltIn built_in, const char *spelling, Name name)
{
    SystemValue value = system_value_for(built_in);
    if (!value.lanes || (value.stage && value.stage != writer->shader->stage))
        decline(writer, "'%s' here", spelling);
    if (built_in == BUILT_IN_GROUP_SIZE)
        return (Place){group_size(writer).type, .value = group_size(writer).id};
    Place *place = map_get(&writer->built_ins, built_in_info(built_in));
    if (!place) {
        require_for(writer, built_in);
        place = NEW(writer->arena, Place);
        *place = declare(writer, built_in, value, name);
        map_put(&writer->built_ins, built_in_info(built_in), place);
    }
    return *place;
}

bool write_system_call(SpirvWriter *writer, const Inst *call)
{
    const Function *callee = call->callee;
    if (callee->built_in == BUILT_IN_PRIMITIVE_INDEX) /* as a function, it is for the stages that trace rays */
        return false;
    bool has_no_helpers = callee->built_in == BUILT_IN_IS_HELPER_LANE && writer->shader->stage != STAGE_FRAGMENT;
    set_value(writer, call->results.items[0],
              has_no_helpers ? number_term(writer, callee->result, 0)
                             : read_place(writer, system_place(writer, callee->built_in, callee->name, callee->name)));
    return true;
}
