/* The table of built-ins that stay calls or variables in the IR. Those that are arithmetic are in ir/ops.h.
 *
 * A row is one meaning: X(name, traits, variation, rule, GLSL's extension, forms...). A form is one way to write it:
 * HLSL, METHOD (of HLSL) or GLSL, each with (name, a letter for each parameter, result); or GLSL's VARIABLE, or HLSL's
 * SEMANTIC. ir/built_in.h explains the columns and the letters, and ir/built_in.c has the short words for traits.
 *
 * The rows come in families. The SPIR-V writer has a switch for each that it writes, and the build fails until a new
 * row is in it. The interpreter has one for the bits; it takes the other families whole, as values that it cannot know.
 */
#ifndef DSHADE_IR_BUILT_IN_TABLE_H
#define DSHADE_IR_BUILT_IN_TABLE_H

/* clang-format off */
/* What a thread is told of itself, and what it tells the next stage. */
#define SYSTEM_BUILT_INS(X) \
    X(DISPATCH_THREAD, 0, VARIES, NONE, NULL, \
      SEMANTIC("SV_DispatchThreadID"), VARIABLE("gl_GlobalInvocationID", "uvec3")) \
    X(GROUP_THREAD, 0, VARIES, NONE, NULL, SEMANTIC("SV_GroupThreadID"), VARIABLE("gl_LocalInvocationID", "uvec3")) \
    X(GROUP_INDEX, 0, VARIES, NONE, NULL, SEMANTIC("SV_GroupIndex"), VARIABLE("gl_LocalInvocationIndex", "uint")) \
    X(GROUP, 0, SAME_IN_GROUP, NONE, NULL, SEMANTIC("SV_GroupID"), VARIABLE("gl_WorkGroupID", "uvec3")) \
    X(GROUP_COUNT, 0, SAME_IN_DISPATCH, NONE, NULL, VARIABLE("gl_NumWorkGroups", "uvec3")) \
    X(GROUP_SIZE, 0, SAME_IN_DISPATCH, NONE, NULL, VARIABLE("gl_WorkGroupSize", "uvec3")) \
    X(LANE_INDEX, USES_WAVE, VARIES, NONE, SUBGROUP("basic"), \
      HLSL("WaveGetLaneIndex", "", "uint"), VARIABLE("gl_SubgroupInvocationID", "uint")) \
    X(LANE_COUNT, USES_WAVE, SAME_IN_GROUP, NONE, SUBGROUP("basic"), \
      HLSL("WaveGetLaneCount", "", "uint"), VARIABLE("gl_SubgroupSize", "uint")) \
    X(WAVE_INDEX, USES_WAVE, VARIES, NONE, SUBGROUP("basic"), VARIABLE("gl_SubgroupID", "uint")) \
    X(WAVE_COUNT, USES_WAVE, VARIES, NONE, SUBGROUP("basic"), VARIABLE("gl_NumSubgroups", "uint")) \
    X(VERTEX_INDEX, 0, VARIES, NONE, NULL, \
      SEMANTIC("SV_VertexID"), VARIABLE("gl_VertexIndex", "int"), VARIABLE("gl_VertexID", "int")) \
    X(INSTANCE_INDEX, 0, VARIES, NONE, NULL, \
      SEMANTIC("SV_InstanceID"), VARIABLE("gl_InstanceIndex", "int"), VARIABLE("gl_InstanceID", "int")) \
    X(BASE_VERTEX, 0, VARIES, NONE, NULL, VARIABLE("gl_BaseVertex", "int")) \
    X(BASE_INSTANCE, 0, VARIES, NONE, NULL, VARIABLE("gl_BaseInstance", "int")) \
    X(DRAW_INDEX, 0, VARIES, NONE, NULL, VARIABLE("gl_DrawID", "int")) \
    X(VIEW_INDEX, 0, VARIES, NONE, "GL_EXT_multiview", VARIABLE("gl_ViewIndex", "int")) \
    X(INVOCATION_INDEX, 0, VARIES, NONE, NULL, VARIABLE("gl_InvocationID", "int")) \
    X(TESSELLATION_COORD, 0, VARIES, NONE, NULL, VARIABLE("gl_TessCoord", "vec3")) \
    X(POSITION, IS_OUTPUT, VARIES, NONE, NULL, SEMANTIC("SV_Position"), VARIABLE("gl_Position", "vec4")) \
    X(POINT_SIZE, IS_OUTPUT, VARIES, NONE, NULL, VARIABLE("gl_PointSize", "float")) \
    X(FRAG_COORD, 0, VARIES, NONE, NULL, SEMANTIC("SV_Position"), VARIABLE("gl_FragCoord", "vec4")) \
    X(POINT_COORD, 0, VARIES, NONE, NULL, VARIABLE("gl_PointCoord", "vec2")) \
    X(BARYCENTRICS, 0, VARIES, NONE, "GL_EXT_fragment_shader_barycentric", VARIABLE("gl_BaryCoordEXT", "vec3")) \
    X(IS_FRONT_FACE, 0, VARIES, NONE, NULL, SEMANTIC("SV_IsFrontFace"), VARIABLE("gl_FrontFacing", "bool")) \
    X(PRIMITIVE_INDEX, 0, VARIES, NONE, NULL, \
      SEMANTIC("SV_PrimitiveID"), HLSL("PrimitiveIndex", "", "uint"), VARIABLE("gl_PrimitiveID", "int")) \
    X(SAMPLE_INDEX, 0, VARIES, NONE, NULL, SEMANTIC("SV_SampleIndex"), VARIABLE("gl_SampleID", "int")) \
    X(SAMPLE_POSITION, 0, VARIES, NONE, NULL, VARIABLE("gl_SamplePosition", "vec2")) \
    X(IS_HELPER_LANE, READS, VARIES, NONE, NULL, \
      HLSL("IsHelperLane", "", "bool"), VARIABLE("gl_HelperInvocation", "bool")) \
    X(FRAG_COLOR, IS_OUTPUT, VARIES, NONE, NULL, VARIABLE("gl_FragColor", "vec4")) \
    X(FRAG_DEPTH, IS_OUTPUT, VARIES, NONE, NULL, SEMANTIC("SV_Depth"), VARIABLE("gl_FragDepth", "float"))

/* Likewise, in the stages that trace rays. */
#define RAY_BUILT_INS(X) \
    X(LAUNCH_INDEX, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("DispatchRaysIndex", "", "uint3"), VARIABLE("gl_LaunchIDEXT", "uvec3")) \
    X(LAUNCH_SIZE, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("DispatchRaysDimensions", "", "uint3"), VARIABLE("gl_LaunchSizeEXT", "uvec3")) \
    X(RAY_START, READS, VARIES, NONE, RAY_TRACING, HLSL("RayTMin", "", "float"), VARIABLE("gl_RayTminEXT", "float")) \
    X(RAY_END, READS, VARIES, NONE, RAY_TRACING, \
      HLSL("RayTCurrent", "", "float"), VARIABLE("gl_RayTmaxEXT", "float"), VARIABLE("gl_HitTEXT", "float")) \
    X(RAY_FLAGS, 0, VARIES, NONE, RAY_TRACING, HLSL("RayFlags", "", "uint")) \
    X(WORLD_RAY_ORIGIN, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("WorldRayOrigin", "", "float3"), VARIABLE("gl_WorldRayOriginEXT", "vec3")) \
    X(WORLD_RAY_DIRECTION, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("WorldRayDirection", "", "float3"), VARIABLE("gl_WorldRayDirectionEXT", "vec3")) \
    X(OBJECT_RAY_ORIGIN, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("ObjectRayOrigin", "", "float3"), VARIABLE("gl_ObjectRayOriginEXT", "vec3")) \
    X(OBJECT_RAY_DIRECTION, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("ObjectRayDirection", "", "float3"), VARIABLE("gl_ObjectRayDirectionEXT", "vec3")) \
    X(OBJECT_TO_WORLD, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("ObjectToWorld3x4", "", "float3x4"), HLSL("ObjectToWorld", "", "float3x4")) \
    X(OBJECT_TO_WORLD_TRANSPOSED, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("ObjectToWorld4x3", "", "float4x3"), VARIABLE("gl_ObjectToWorldEXT", "mat4x3")) \
    X(WORLD_TO_OBJECT, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("WorldToObject3x4", "", "float3x4"), HLSL("WorldToObject", "", "float3x4")) \
    X(WORLD_TO_OBJECT_TRANSPOSED, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("WorldToObject4x3", "", "float4x3"), VARIABLE("gl_WorldToObjectEXT", "mat4x3")) \
    X(HIT_INSTANCE, 0, VARIES, NONE, RAY_TRACING, HLSL("InstanceIndex", "", "uint")) \
    X(HIT_CUSTOM_INDEX, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("InstanceID", "", "uint"), VARIABLE("gl_InstanceCustomIndexEXT", "int")) \
    X(HIT_GEOMETRY, 0, VARIES, NONE, RAY_TRACING, \
      HLSL("GeometryIndex", "", "uint"), VARIABLE("gl_GeometryIndexEXT", "int")) \
    X(HIT_KIND, 0, VARIES, NONE, RAY_TRACING, HLSL("HitKind", "", "uint"))

/* Differences between neighbouring pixels. */
#define DERIVATIVE_BUILT_INS(X) \
    X(DDX, READS, VARIES, DERIVATIVE, NULL, HLSL("ddx", "i", "0"), GLSL("dFdx", "i", "0")) \
    X(DDY, READS, VARIES, DERIVATIVE, NULL, HLSL("ddy", "i", "0"), GLSL("dFdy", "i", "0")) \
    X(FWIDTH, READS, VARIES, DERIVATIVE, NULL, HLSL("fwidth", "i", "0"), GLSL("fwidth", "i", "0")) \
    X(DDX_FINE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, HLSL("ddx_fine", "i", "0"), GLSL("dFdxFine", "i", "0")) \
    X(DDY_FINE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, HLSL("ddy_fine", "i", "0"), GLSL("dFdyFine", "i", "0")) \
    X(FWIDTH_FINE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, GLSL("fwidthFine", "i", "0")) \
    X(DDX_COARSE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, \
      HLSL("ddx_coarse", "i", "0"), GLSL("dFdxCoarse", "i", "0")) \
    X(DDY_COARSE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, \
      HLSL("ddy_coarse", "i", "0"), GLSL("dFdyCoarse", "i", "0")) \
    X(FWIDTH_COARSE, READS, VARIES, DERIVATIVE, DERIVATIVE_CONTROL, GLSL("fwidthCoarse", "i", "0"))

#define BIT_BUILT_INS(X) \
    X(NONUNIFORM, 0, SAME_IN_DISPATCH, NONE, "GL_EXT_nonuniform_qualifier", \
      HLSL("NonUniformResourceIndex", "i", "0"), GLSL("nonuniformEXT", "i", "0")) \
    X(COUNT_BITS, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("countbits", "i", "uint#"), GLSL("bitCount", "i", "int#")) \
    X(REVERSE_BITS, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("reversebits", "i", "0"), GLSL("bitfieldReverse", "i", "0")) \
    X(LOWEST_BIT, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("firstbitlow", "i", "0"), GLSL("findLSB", "i", "int#")) \
    X(HIGHEST_BIT, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("firstbithigh", "i", "0"), GLSL("findMSB", "i", "int#")) \
    X(EXTRACT_BITS, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("bitfieldExtract", "iii", "0")) \
    X(INSERT_BITS, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("bitfieldInsert", "iiii", "0")) \
    X(ADD_WITH_CARRY, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("uaddCarry", "iio", "0")) \
    X(SUBTRACT_WITH_BORROW, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("usubBorrow", "iio", "0")) \
    X(WIDE_UNSIGNED_PRODUCT, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("umulExtended", "iioo", "void")) \
    X(WIDE_SIGNED_PRODUCT, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("imulExtended", "iioo", "void")) \
    X(COLOR_TO_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("D3DCOLORtoUBYTE4", "i", "int4")) \
    /* Between integers and vectors of narrower ones. A form's number is the bits in a lane of its result. */ \
    X(REGROUP_BITS, 0, SAME_IN_DISPATCH, NONE, NULL, \
      GLSL("pack16", "i", "regrouped", 16), GLSL("pack32", "i", "regrouped", 32), \
      GLSL("pack64", "i", "regrouped", 64), GLSL("unpack8", "i", "regrouped", 8), \
      GLSL("unpack16", "i", "regrouped", 16), GLSL("unpack32", "i", "regrouped", 32), \
      GLSL("packInt2x16", "i", "int"), GLSL("packUint2x16", "i", "uint"), \
      GLSL("packInt4x16", "i", "int64_t"), GLSL("packUint4x16", "i", "uint64_t"), \
      GLSL("packInt2x32", "i", "int64_t"), GLSL("packUint2x32", "i", "uint64_t"), \
      GLSL("unpackInt2x16", "i", "i16vec2"), GLSL("unpackUint2x16", "i", "u16vec2"), \
      GLSL("unpackInt4x16", "i", "i16vec4"), GLSL("unpackUint4x16", "i", "u16vec4"), \
      GLSL("unpackInt2x32", "i", "ivec2"), GLSL("unpackUint2x32", "i", "uvec2")) \
    /* Four bytes in a word. A form's number is 1 where they are signed. */ \
    X(PACK_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("pack_u8", "i", "uint"), HLSL("pack_s8", "i", "uint", 1)) \
    X(CLAMP_TO_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, \
      HLSL("pack_clamp_u8", "i", "uint"), HLSL("pack_clamp_s8", "i", "uint", 1)) \
    X(UNPACK_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, \
      HLSL("unpack_u8u32", "i", "uint4"), HLSL("unpack_s8s32", "i", "int4", 1), \
      HLSL("unpack_u8u16", "i", "uint16_t4"), HLSL("unpack_s8s16", "i", "int16_t4", 1)) \
    X(ADD_DOT_OF_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, \
      HLSL("dot4add_u8packed", "iii", "uint"), HLSL("dot4add_i8packed", "iii", "int", 1)) \
    /* Here each word's type says whether its bytes are signed. */ \
    X(DOT_OF_BYTES, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("dotPacked4x8EXT", "ii", "mixed")) \
    /* The front end expands the user's frexp, which has a gradient, and takes only the exponent from this one. */ \
    X(FREXP, 0, SAME_IN_DISPATCH, NONE, NULL, HLSL("frexp", "io", "0"), GLSL("frexp", "io", "0"))

/* Floats to bits and back. */
#define PACKING_BUILT_INS(X) \
    X(PACK_HALF, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, HLSL("f32tof16", "i", "uint#")) \
    X(UNPACK_HALF, REINTERPRETS, SAME_IN_DISPATCH, HALVES, NULL, HLSL("f16tof32", "i", "float#")) \
    X(PACK_HALF_2X16, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("packHalf2x16", "i", "uint")) \
    X(UNPACK_HALF_2X16, REINTERPRETS, SAME_IN_DISPATCH, HALVES, NULL, GLSL("unpackHalf2x16", "i", "vec2")) \
    X(PACK_UNORM_2X16, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("packUnorm2x16", "i", "uint")) \
    X(UNPACK_UNORM_2X16, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("unpackUnorm2x16", "i", "vec2")) \
    X(PACK_SNORM_2X16, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("packSnorm2x16", "i", "uint")) \
    X(UNPACK_SNORM_2X16, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("unpackSnorm2x16", "i", "vec2")) \
    X(PACK_UNORM_4X8, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("packUnorm4x8", "i", "uint")) \
    X(UNPACK_UNORM_4X8, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("unpackUnorm4x8", "i", "vec4")) \
    X(PACK_SNORM_4X8, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("packSnorm4x8", "i", "uint")) \
    X(UNPACK_SNORM_4X8, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, GLSL("unpackSnorm4x8", "i", "vec4")) \
    X(JOIN_DOUBLE, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, HLSL("asdouble", "ii", "double#")) \
    X(SPLIT_DOUBLE, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, HLSL("asuint", "ioo", "void")) \
    /* To another type of the same size. That of 32-bit scalars is OP_BITCAST. */ \
    X(SAME_BITS, REINTERPRETS, SAME_IN_DISPATCH, NONE, NULL, \
      HLSL("asfloat16", "i", "half#"), HLSL("asint16", "i", "int16_t#"), HLSL("asuint16", "i", "uint16_t#"), \
      GLSL("packFloat2x16", "i", "uint"), GLSL("unpackFloat2x16", "i", "f16vec2"), \
      GLSL("packDouble2x32", "i", "double"), GLSL("unpackDouble2x32", "i", "uvec2"), \
      GLSL("float16BitsToInt16", "i", "int16_t#"), GLSL("halfBitsToInt16", "i", "int16_t#"), \
      GLSL("float16BitsToUint16", "i", "uint16_t#"), GLSL("halfBitsToUint16", "i", "uint16_t#"), \
      GLSL("int16BitsToFloat16", "i", "float16_t#"), GLSL("uint16BitsToFloat16", "i", "float16_t#"), \
      GLSL("int16BitsToHalf", "i", "float16_t#"), GLSL("uint16BitsToHalf", "i", "float16_t#"), \
      GLSL("doubleBitsToInt64", "i", "int64_t#"), GLSL("doubleBitsToUint64", "i", "uint64_t#"), \
      GLSL("int64BitsToDouble", "i", "double#"), GLSL("uint64BitsToDouble", "i", "double#"))

/* A barrier makes threads wait for each other. A fence only orders what one thread does to memory. */
#define BARRIER_BUILT_INS(X) \
    X(GROUP_BARRIER, CHANGES, VARIES, BARRIER, NULL, \
      HLSL("GroupMemoryBarrierWithGroupSync", "", "void"), GLSL("barrier", "", "void")) \
    X(DEVICE_BARRIER, CHANGES, VARIES, BARRIER, NULL, HLSL("DeviceMemoryBarrierWithGroupSync", "", "void")) \
    X(FULL_BARRIER, CHANGES, VARIES, BARRIER, NULL, HLSL("AllMemoryBarrierWithGroupSync", "", "void")) \
    X(WAVE_BARRIER, CHANGES | USES_WAVE, VARIES, WAVE_BARRIER, SUBGROUP("basic"), GLSL("subgroupBarrier", "", "void")) \
    X(GROUP_FENCE, CHANGES, VARIES, NONE, NULL, HLSL("GroupMemoryBarrier", "", "void")) \
    X(SHARED_FENCE, CHANGES, VARIES, NONE, NULL, GLSL("memoryBarrierShared", "", "void")) \
    X(BUFFER_FENCE, CHANGES, VARIES, FENCE, NULL, \
      HLSL("DeviceMemoryBarrier", "", "void"), GLSL("memoryBarrierBuffer", "", "void")) \
    X(IMAGE_FENCE, CHANGES, VARIES, FENCE, NULL, GLSL("memoryBarrierImage", "", "void")) \
    X(FULL_FENCE, CHANGES, VARIES, FENCE, NULL, \
      HLSL("AllMemoryBarrier", "", "void"), GLSL("memoryBarrier", "", "void")) \
    X(FULL_FENCE_IN_GROUP, CHANGES, VARIES, FENCE, NULL, GLSL("groupMemoryBarrier", "", "void")) \
    X(FULL_FENCE_IN_WAVE, CHANGES | USES_WAVE, VARIES, NONE, SUBGROUP("basic"), \
      GLSL("subgroupMemoryBarrier", "", "void"))

/* The extension is needed only for floats. */
#define ATOMIC_BUILT_INS(X) \
    X(ATOMIC_ADD, CHANGES, VARIES, ATOMIC_SUM, FLOAT_ATOMICS, \
      HLSL("InterlockedAdd", "pvO", "void"), METHOD("InterlockedAdd", "aivO", "void"), GLSL("atomicAdd", "pv", "0"), \
      GLSL("imageAtomicAdd", "ucMvI*", "scalar")) \
    X(ATOMIC_MIN, CHANGES, VARIES, NONE, FLOAT_ATOMICS "2", \
      HLSL("InterlockedMin", "pvO", "void"), METHOD("InterlockedMin", "aivO", "void"), GLSL("atomicMin", "pv", "0"), \
      GLSL("imageAtomicMin", "ucMvI*", "scalar")) \
    X(ATOMIC_MAX, CHANGES, VARIES, NONE, FLOAT_ATOMICS "2", \
      HLSL("InterlockedMax", "pvO", "void"), METHOD("InterlockedMax", "aivO", "void"), GLSL("atomicMax", "pv", "0"), \
      GLSL("imageAtomicMax", "ucMvI*", "scalar")) \
    X(ATOMIC_AND, CHANGES, VARIES, NONE, NULL, \
      HLSL("InterlockedAnd", "pvO", "void"), METHOD("InterlockedAnd", "aivO", "void"), GLSL("atomicAnd", "pv", "0"), \
      GLSL("imageAtomicAnd", "ucMvI*", "scalar")) \
    X(ATOMIC_OR, CHANGES, VARIES, NONE, NULL, \
      HLSL("InterlockedOr", "pvO", "void"), METHOD("InterlockedOr", "aivO", "void"), GLSL("atomicOr", "pv", "0"), \
      GLSL("imageAtomicOr", "ucMvI*", "scalar")) \
    X(ATOMIC_XOR, CHANGES, VARIES, NONE, NULL, \
      HLSL("InterlockedXor", "pvO", "void"), METHOD("InterlockedXor", "aivO", "void"), GLSL("atomicXor", "pv", "0"), \
      GLSL("imageAtomicXor", "ucMvI*", "scalar")) \
    X(ATOMIC_EXCHANGE, CHANGES, VARIES, NONE, FLOAT_ATOMICS, \
      HLSL("InterlockedExchange", "pvO", "void"), METHOD("InterlockedExchange", "aivO", "void"), \
      GLSL("atomicExchange", "pv", "0"), GLSL("imageAtomicExchange", "ucMvI*", "scalar")) \
    X(ATOMIC_COMPARE_EXCHANGE, CHANGES, VARIES, NONE, NULL, \
      HLSL("InterlockedCompareExchange", "pviO", "void"), HLSL("InterlockedCompareStore", "pvi", "void"), \
      HLSL("InterlockedCompareExchangeFloatBitwise", "pviO", "void"), \
      HLSL("InterlockedCompareStoreFloatBitwise", "pvi", "void"), \
      METHOD("InterlockedCompareExchange", "aiviO", "void"), METHOD("InterlockedCompareStore", "aivi", "void"), \
      GLSL("atomicCompSwap", "pvi", "0"), GLSL("imageAtomicCompSwap", "ucMviI*", "scalar"))

#define WAVE_BUILT_INS(X) \
    X(IS_FIRST_LANE, WAVE, VARIES, NONE, SUBGROUP("basic"), \
      HLSL("WaveIsFirstLane", "", "bool"), GLSL("subgroupElect", "", "bool")) \
    /* How many active lanes come before this one. */ \
    X(LANE_RANK, WAVE, VARIES, NONE, NULL, UNSPELT) \
    X(WAVE_ANY, WAVE, VARIES, NONE, SUBGROUP("vote"), \
      HLSL("WaveActiveAnyTrue", "i", "bool"), GLSL("subgroupAny", "i", "bool")) \
    X(WAVE_ALL, WAVE, VARIES, NONE, SUBGROUP("vote"), \
      HLSL("WaveActiveAllTrue", "i", "bool"), GLSL("subgroupAll", "i", "bool")) \
    X(WAVE_ALL_EQUAL, WAVE, VARIES, NONE, SUBGROUP("vote"), \
      HLSL("WaveActiveAllEqual", "i", "bool#"), GLSL("subgroupAllEqual", "i", "bool")) \
    X(WAVE_MATCH, WAVE, VARIES, NONE, NULL, HLSL("WaveMatch", "i", "uint4")) \
    X(BALLOT, WAVE, VARIES, NONE, SUBGROUP("ballot"), \
      HLSL("WaveActiveBallot", "i", "uint4"), GLSL("subgroupBallot", "i", "uvec4")) \
    X(COUNT_TRUE, WAVE, VARIES, NONE, NULL, HLSL("WaveActiveCountBits", "i", "uint")) \
    X(PREFIX_COUNT_TRUE, WAVE, VARIES, NONE, NULL, HLSL("WavePrefixCountBits", "i", "uint")) \
    X(BALLOT_COUNT, WAVE, VARIES, NONE, SUBGROUP("ballot"), GLSL("subgroupBallotBitCount", "i", "uint")) \
    X(BALLOT_INCLUSIVE_COUNT, WAVE, VARIES, NONE, SUBGROUP("ballot"), \
      GLSL("subgroupBallotInclusiveBitCount", "i", "uint")) \
    X(BALLOT_PREFIX_COUNT, WAVE, VARIES, NONE, SUBGROUP("ballot"), \
      GLSL("subgroupBallotExclusiveBitCount", "i", "uint")) \
    X(BALLOT_LOWEST, WAVE, VARIES, NONE, SUBGROUP("ballot"), GLSL("subgroupBallotFindLSB", "i", "uint")) \
    X(BALLOT_HIGHEST, WAVE, VARIES, NONE, SUBGROUP("ballot"), GLSL("subgroupBallotFindMSB", "i", "uint")) \
    X(WAVE_SUM, WAVE, VARIES, WAVE_SUM, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveSum", "i", "0"), GLSL("subgroupAdd", "i", "0")) \
    X(PREFIX_SUM, WAVE, VARIES, PREFIX_SUM, SUBGROUP("arithmetic"), \
      HLSL("WavePrefixSum", "i", "0"), GLSL("subgroupExclusiveAdd", "i", "0")) \
    X(INCLUSIVE_SUM, WAVE, VARIES, INCLUSIVE_SUM, SUBGROUP("arithmetic"), GLSL("subgroupInclusiveAdd", "i", "0")) \
    X(WAVE_PRODUCT, WAVE, VARIES, WAVE_PRODUCT, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveProduct", "i", "0"), GLSL("subgroupMul", "i", "0")) \
    X(PREFIX_PRODUCT, WAVE, VARIES, PREFIX_PRODUCT, SUBGROUP("arithmetic"), \
      HLSL("WavePrefixProduct", "i", "0"), GLSL("subgroupExclusiveMul", "i", "0")) \
    X(INCLUSIVE_PRODUCT, WAVE, VARIES, INCLUSIVE_PRODUCT, SUBGROUP("arithmetic"), \
      GLSL("subgroupInclusiveMul", "i", "0")) \
    X(WAVE_MIN, WAVE, VARIES, WAVE_EXTREME, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveMin", "i", "0"), GLSL("subgroupMin", "i", "0")) \
    X(PREFIX_MIN, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), GLSL("subgroupExclusiveMin", "i", "0")) \
    X(INCLUSIVE_MIN, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), GLSL("subgroupInclusiveMin", "i", "0")) \
    X(WAVE_MAX, WAVE, VARIES, WAVE_EXTREME, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveMax", "i", "0"), GLSL("subgroupMax", "i", "0")) \
    X(PREFIX_MAX, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), GLSL("subgroupExclusiveMax", "i", "0")) \
    X(INCLUSIVE_MAX, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), GLSL("subgroupInclusiveMax", "i", "0")) \
    X(WAVE_AND, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveBitAnd", "i", "0"), GLSL("subgroupAnd", "i", "0")) \
    X(WAVE_OR, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveBitOr", "i", "0"), GLSL("subgroupOr", "i", "0")) \
    X(WAVE_XOR, WAVE, VARIES, NONE, SUBGROUP("arithmetic"), \
      HLSL("WaveActiveBitXor", "i", "0"), GLSL("subgroupXor", "i", "0")) \
    X(CLUSTER_SUM, WAVE, VARIES, WAVE_SUM, SUBGROUP("clustered"), GLSL("subgroupClusteredAdd", "iq", "0")) \
    X(CLUSTER_PRODUCT, WAVE, VARIES, WAVE_PRODUCT, SUBGROUP("clustered"), GLSL("subgroupClusteredMul", "iq", "0")) \
    X(CLUSTER_MIN, WAVE, VARIES, WAVE_EXTREME, SUBGROUP("clustered"), GLSL("subgroupClusteredMin", "iq", "0")) \
    X(CLUSTER_MAX, WAVE, VARIES, WAVE_EXTREME, SUBGROUP("clustered"), GLSL("subgroupClusteredMax", "iq", "0")) \
    X(CLUSTER_AND, WAVE, VARIES, NONE, SUBGROUP("clustered"), GLSL("subgroupClusteredAnd", "iq", "0")) \
    X(CLUSTER_OR, WAVE, VARIES, NONE, SUBGROUP("clustered"), GLSL("subgroupClusteredOr", "iq", "0")) \
    X(CLUSTER_XOR, WAVE, VARIES, NONE, SUBGROUP("clustered"), GLSL("subgroupClusteredXor", "iq", "0")) \
    X(READ_FIRST, WAVE, VARIES, READ_FIRST, SUBGROUP("ballot"), \
      HLSL("WaveReadLaneFirst", "i", "0"), GLSL("subgroupBroadcastFirst", "i", "0")) \
    X(BROADCAST, WAVE, VARIES, READ_LANE, SUBGROUP("ballot"), GLSL("subgroupBroadcast", "iq", "0")) \
    X(READ_LANE, WAVE, VARIES, READ_LANE, SUBGROUP("shuffle"), \
      HLSL("WaveReadLaneAt", "iq", "0"), GLSL("subgroupShuffle", "iq", "0")) \
    X(READ_ACROSS, WAVE, VARIES, READ_ACROSS, SUBGROUP("shuffle"), GLSL("subgroupShuffleXor", "iq", "0")) \
    X(READ_BELOW, WAVE, VARIES, READ_BELOW, SUBGROUP("shuffle_relative"), GLSL("subgroupShuffleUp", "iq", "0")) \
    X(READ_ABOVE, WAVE, VARIES, READ_ABOVE, SUBGROUP("shuffle_relative"), GLSL("subgroupShuffleDown", "iq", "0")) \
    X(QUAD_READ, QUAD, VARIES, QUAD_READ, SUBGROUP("quad"), \
      HLSL("QuadReadLaneAt", "iq", "0"), GLSL("subgroupQuadBroadcast", "iq", "0")) \
    X(QUAD_SWAP_X, QUAD, VARIES, SWAP, SUBGROUP("quad"), \
      HLSL("QuadReadAcrossX", "i", "0"), GLSL("subgroupQuadSwapHorizontal", "i", "0")) \
    X(QUAD_SWAP_Y, QUAD, VARIES, SWAP, SUBGROUP("quad"), \
      HLSL("QuadReadAcrossY", "i", "0"), GLSL("subgroupQuadSwapVertical", "i", "0")) \
    X(QUAD_SWAP_DIAGONAL, QUAD, VARIES, SWAP, SUBGROUP("quad"), \
      HLSL("QuadReadAcrossDiagonal", "i", "0"), GLSL("subgroupQuadSwapDiagonal", "i", "0")) \
    X(QUAD_ANY, QUAD, VARIES, NONE, NULL, HLSL("QuadAny", "i", "bool")) \
    X(QUAD_ALL, QUAD, VARIES, NONE, NULL, HLSL("QuadAll", "i", "bool"))

/* Those that ir/lookup.h decodes. A form's number is a gather's component, or which of the two levels it asks for. */
#define LOOKUP_BUILT_INS(X) \
    /* Its level comes from the neighbouring pixels. */ \
    X(SAMPLE, READS, VARIES, SAMPLE, NULL, \
      METHOD("Sample", "tscFNO", "texel"), METHOD("SampleBias", "tscbFNO", "texel"), \
      METHOD("SampleCmp", "tscrFNO", "float"), GLSL("texture", "tcGB", "texel"), \
      GLSL("textureOffset", "tcfB", "texel"), GLSL("textureProj", "thB", "texel"), \
      GLSL("textureProjOffset", "thfB", "texel"), GLSL("texture1D", "tcB", "texel"), \
      GLSL("texture2D", "tcB", "texel"), GLSL("texture3D", "tcB", "texel"), GLSL("textureCube", "tcB", "texel"), \
      GLSL("texture2DRect", "tc", "texel"), GLSL("texture2DProj", "thB", "texel")) \
    /* Its level is given, or follows from given gradients, or else is 0. */ \
    X(SAMPLE_LEVEL, 0, SAME_IN_DISPATCH, SAMPLE, NULL, \
      METHOD("SampleLevel", "tsclFO", "texel"), METHOD("SampleGrad", "tscxyFNO", "texel"), \
      METHOD("SampleCmpLevel", "tscrlFO", "float"), METHOD("SampleCmpLevelZero", "tscrFO", "float"), \
      GLSL("textureLod", "tcGl", "texel"), GLSL("textureLodOffset", "tclf", "texel"), \
      GLSL("textureProjLod", "thl", "texel"), GLSL("textureProjLodOffset", "thlf", "texel"), \
      GLSL("textureGrad", "tcxy", "texel"), GLSL("textureGradOffset", "tcxyf", "texel"), \
      GLSL("textureProjGrad", "thxy", "texel"), GLSL("textureProjGradOffset", "thxyf", "texel"), \
      GLSL("texture2DLod", "tcl", "texel"), GLSL("texture3DLod", "tcl", "texel"), \
      GLSL("textureCubeLod", "tcl", "texel"), GLSL("texture2DProjLod", "thl", "texel")) \
    X(GATHER, 0, SAME_IN_DISPATCH, SAMPLE, NULL, \
      METHOD("Gather", "tscFO", "gather"), METHOD("GatherRed", "tscFO", "gather", 0), \
      METHOD("GatherRed", "tscjjjjO", "gather", 0), METHOD("GatherGreen", "tscFO", "gather", 1), \
      METHOD("GatherGreen", "tscjjjjO", "gather", 1), METHOD("GatherBlue", "tscFO", "gather", 2), \
      METHOD("GatherBlue", "tscjjjjO", "gather", 2), METHOD("GatherAlpha", "tscFO", "gather", 3), \
      METHOD("GatherAlpha", "tscjjjjO", "gather", 3), METHOD("GatherCmp", "tscrFO", "gather"), \
      METHOD("GatherCmpRed", "tscrFO", "gather", 0), METHOD("GatherCmpRed", "tscrjjjjO", "gather", 0), \
      METHOD("GatherCmpGreen", "tscrFO", "gather", 1), METHOD("GatherCmpGreen", "tscrjjjjO", "gather", 1), \
      METHOD("GatherCmpBlue", "tscrFO", "gather", 2), METHOD("GatherCmpBlue", "tscrjjjjO", "gather", 2), \
      METHOD("GatherCmpAlpha", "tscrFO", "gather", 3), METHOD("GatherCmpAlpha", "tscrjjjjO", "gather", 3), \
      GLSL("textureGather", "tcDK", "gather"), GLSL("textureGatherOffset", "tcDfK", "gather"), \
      GLSL("textureGatherOffsets", "tcDjK", "gather")) \
    X(FETCH, FETCHES, SAME_IN_DISPATCH, TEXEL, NULL, \
      METHOD("Load", "twMFO", "texel"), GLSL("imageLoad", "ucM", "texel"), GLSL("texelFetch", "tcLM", "texel"), \
      GLSL("texelFetchOffset", "tcLf", "texel")) \
    X(STORE_TEXEL, WRITES, VARIES, TEXEL, NULL, GLSL("imageStore", "ucMv", "void")) \
    X(LOAD_SUBPASS, 0, SAME_IN_DISPATCH, NONE, NULL, \
      METHOD("SubpassLoad", "tM", "texel"), GLSL("subpassLoad", "tM", "texel")) \
    X(FIND_LEVEL, READS, VARIES, SAMPLE, NULL, \
      METHOD("CalculateLevelOfDetail", "tsc", "float", 0), \
      METHOD("CalculateLevelOfDetailUnclamped", "tsc", "float", 1), GLSL("textureQueryLod", "tc", "vec2"))

/* All other uses of resources. */
#define RESOURCE_BUILT_INS(X) \
    X(DIMENSIONS, MEASURES, SAME_IN_DISPATCH, NONE, NULL, METHOD("GetDimensions", "ieO*", "void")) \
    X(TEXTURE_SIZE, MEASURES, SAME_IN_DISPATCH, NONE, NULL, \
      GLSL("imageSize", "u", "size"), GLSL("textureSize", "tL", "size")) \
    X(LEVEL_COUNT, MEASURES, SAME_IN_DISPATCH, NONE, NULL, GLSL("textureQueryLevels", "t", "int")) \
    X(SAMPLE_COUNT, MEASURES, SAME_IN_DISPATCH, NONE, NULL, \
      GLSL("imageSamples", "u", "int"), GLSL("textureSamples", "t", "int")) \
    X(BUFFER_LENGTH, MEASURES, SAME_IN_DISPATCH, NONE, NULL, GLSL_METHOD("length", "p", "int")) \
    X(LOAD_BYTES, FETCHES, SAME_IN_DISPATCH, WORDS, NULL, \
      METHOD("Load", "aiO", "named"), METHOD("Load2", "aiO", "uint2"), METHOD("Load3", "aiO", "uint3"), \
      METHOD("Load4", "aiO", "uint4")) \
    /* A form's number is how many uints it stores, if it converts its value to those. */ \
    X(STORE_BYTES, WRITES, VARIES, WORDS, NULL, \
      METHOD("Store", "aiv", "void"), METHOD("Store2", "aiv", "void", 2), METHOD("Store3", "aiv", "void", 3), \
      METHOD("Store4", "aiv", "void", 4)) \
    X(APPEND, WRITES, VARIES, NONE, NULL, METHOD("Append", "tv", "void")) \
    X(CONSUME, CHANGES, VARIES, NONE, NULL, METHOD("Consume", "t", "texel")) \
    X(READ_COUNTER, CHANGES, VARIES, NONE, NULL, GLSL("atomicCounter", "t", "uint")) \
    X(INCREMENT_COUNTER, CHANGES, VARIES, NONE, NULL, \
      METHOD("IncrementCounter", "t", "uint"), GLSL("atomicCounterIncrement", "t", "uint")) \
    X(DECREMENT_COUNTER, CHANGES, VARIES, NONE, NULL, \
      METHOD("DecrementCounter", "t", "uint"), GLSL("atomicCounterDecrement", "t", "uint")) \
    /* These two have the name of the type that they give: `sampler2D(t, s)`, and to or from a buffer reference. */ \
    X(COMBINE, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("", "iI", "constructed")) \
    X(CONVERT_ADDRESS, 0, SAME_IN_DISPATCH, NONE, NULL, GLSL("", "i", "constructed")) \
    /* Direct3D 9's samplers cannot tell their size, which a rule would need. */ \
    X(OLD_SAMPLE, READS, VARIES, NONE, NULL, \
      HLSL("tex1D", "iiI*", "float4"), HLSL("tex2D", "iiI*", "float4"), HLSL("tex3D", "iiI*", "float4"), \
      HLSL("texCUBE", "iiI*", "float4"), HLSL("tex2Dbias", "iiI*", "float4"), HLSL("tex2Dproj", "iiI*", "float4"), \
      HLSL("tex2Dlod", "iiI*", "float4"), HLSL("tex2Dgrad", "iiI*", "float4"), HLSL("tex3Dlod", "iiI*", "float4"), \
      HLSL("texCUBElod", "iiI*", "float4")) \
    /* Whether the shader is being compiled for Direct3D, and not to SPIR-V. */ \
    X(IS_DIRECT3D, 0, SAME_IN_DISPATCH, NONE, NULL, UNSPELT)

#define BUILT_IN_FAMILIES(F) \
    F(SYSTEM, System) F(RAY, Ray) F(DERIVATIVE, Derivative) F(BIT, Bit) F(PACKING, Packing) F(BARRIER, Barrier) \
    F(ATOMIC, Atomic) F(WAVE, Wave) F(LOOKUP, Lookup) F(RESOURCE, Resource)
/* clang-format on */

#endif
