/* Built-ins that stay calls, because no derivative goes through them: textures, atomics, waves and bits. Also GLSL's
 * built-in variables. */
#include <ctype.h>
#include <string.h>

#include "front/lower.h"

enum {
    /* What depends on the neighbouring threads must stay where it is, as a read of memory does. */
    NEIGHBOURS = EFFECT_READS,
    FETCHES = BUILT_IN_READS_RESOURCE,
    CHANGES = EFFECT_READS | EFFECT_WRITES,
    BITS = BUILT_IN_REINTERPRETS,
};

/* A result is the name of a type; or the number of the argument whose type it has; or a scalar and `#`, for the shape
 * of the first argument; or one of the words that resource_result knows. */
typedef struct External {
    unsigned languages;
    const char *modes, *result;
    unsigned flags;
    const char *names;
} External;

/* clang-format off */
static const External functions[] = {
    {HLSL, "i", "0", NEIGHBOURS, "ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse fwidth"},
    {GLSL, "i", "0", NEIGHBOURS, "dFdx dFdy dFdxFine dFdyFine dFdxCoarse dFdyCoarse fwidth fwidthFine fwidthCoarse"},

    {HLSL, "i", "0", 0, "NonUniformResourceIndex reversebits firstbithigh firstbitlow"},
    {HLSL, "i", "uint#", 0, "countbits"},
    {HLSL, "i", "int4", 0, "D3DCOLORtoUBYTE4"},
    {HLSL, "i", "uint#", BITS, "f32tof16"},
    {HLSL, "i", "float#", BITS, "f16tof32"},
    {HLSL, "ii", "double#", BITS, "asdouble"},
    {HLSL, "ioo", "void", BITS, "asuint"},
    {HLSL, "i", "half#", BITS, "asfloat16"},
    {HLSL, "i", "int16_t#", BITS, "asint16"},
    {HLSL, "i", "uint16_t#", BITS, "asuint16"},
    {GLSL, "iI*", "0", 0, "nonuniformEXT bitfieldReverse bitfieldExtract bitfieldInsert"},
    {GLSL, "i", "int#", 0, "bitCount findLSB findMSB"},
    {GLSL, "iio", "0", 0, "uaddCarry usubBorrow"},
    {GLSL, "iioo", "void", 0, "umulExtended imulExtended"},
    {GLSL, "i", "uint", BITS, "packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 packFloat2x16"},
    {GLSL, "i", "vec2", BITS, "unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16"},
    {GLSL, "i", "vec4", BITS, "unpackUnorm4x8 unpackSnorm4x8"},
    {GLSL, "i", "f16vec2", BITS, "unpackFloat2x16"},
    {GLSL, "i", "double", BITS, "packDouble2x32"},
    {GLSL, "i", "uvec2", BITS, "unpackDouble2x32"},
    {GLSL, "i", "int16_t#", BITS, "float16BitsToInt16 halfBitsToInt16"},
    {GLSL, "i", "uint16_t#", BITS, "float16BitsToUint16 halfBitsToUint16"},
    {GLSL, "i", "float16_t#", BITS, "int16BitsToFloat16 uint16BitsToFloat16 int16BitsToHalf uint16BitsToHalf"},
    {GLSL, "i", "int64_t#", BITS, "doubleBitsToInt64"},
    {GLSL, "i", "uint64_t#", BITS, "doubleBitsToUint64"},
    {GLSL, "i", "double#", BITS, "int64BitsToDouble uint64BitsToDouble"},

    {HLSL, "", "void", CHANGES, "GroupMemoryBarrier GroupMemoryBarrierWithGroupSync DeviceMemoryBarrier "
                                "DeviceMemoryBarrierWithGroupSync AllMemoryBarrier AllMemoryBarrierWithGroupSync"},
    {GLSL, "", "void", CHANGES, "barrier memoryBarrier memoryBarrierShared memoryBarrierBuffer memoryBarrierImage "
                                "groupMemoryBarrier subgroupBarrier subgroupMemoryBarrier"},
    {HLSL, "piO", "void", CHANGES, "InterlockedAdd InterlockedMin InterlockedMax InterlockedAnd InterlockedOr "
                                   "InterlockedXor InterlockedExchange"},
    {HLSL, "piiO", "void", CHANGES, "InterlockedCompareExchange InterlockedCompareStore "
                                    "InterlockedCompareExchangeFloatBitwise InterlockedCompareStoreFloatBitwise"},
    {GLSL, "piI", "0", CHANGES, "atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange "
                                "atomicCompSwap"},
    {GLSL, "i", "uint", CHANGES, "atomicCounter atomicCounterIncrement atomicCounterDecrement"},

    {HLSL, "", "float", EFFECT_READS, "RayTMin RayTCurrent"},
    {HLSL, "", "float3", 0, "WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection"},
    {HLSL, "", "float3x4", 0, "ObjectToWorld3x4 WorldToObject3x4 ObjectToWorld WorldToObject"},
    {HLSL, "", "float4x3", 0, "ObjectToWorld4x3 WorldToObject4x3"},
    {HLSL, "", "uint", 0, "RayFlags InstanceIndex InstanceID GeometryIndex PrimitiveIndex HitKind"},
    {HLSL, "", "uint3", 0, "DispatchRaysIndex DispatchRaysDimensions"},

    {HLSL, "", "uint", 0, "WaveGetLaneCount WaveGetLaneIndex"},
    {HLSL, "", "bool", NEIGHBOURS, "WaveIsFirstLane IsHelperLane"},
    {HLSL, "i", "bool", NEIGHBOURS, "WaveActiveAnyTrue WaveActiveAllTrue QuadAny QuadAll"},
    {HLSL, "i", "bool#", NEIGHBOURS, "WaveActiveAllEqual"},
    {HLSL, "i", "uint", NEIGHBOURS, "WaveActiveCountBits WavePrefixCountBits"},
    {HLSL, "i", "uint4", NEIGHBOURS, "WaveActiveBallot WaveMatch"},
    {HLSL, "iI", "0", NEIGHBOURS, "WaveActiveSum WaveActiveProduct WaveActiveMin WaveActiveMax WaveActiveBitAnd "
                                  "WaveActiveBitOr WaveActiveBitXor WavePrefixSum WavePrefixProduct WaveReadLaneAt "
                                  "WaveReadLaneFirst QuadReadAcrossX QuadReadAcrossY QuadReadAcrossDiagonal "
                                  "QuadReadLaneAt"},
    {GLSL, "I", "bool", NEIGHBOURS, "subgroupElect subgroupAll subgroupAny subgroupAllEqual"},
    {GLSL, "i", "uvec4", NEIGHBOURS, "subgroupBallot"},
    {GLSL, "i", "uint", NEIGHBOURS, "subgroupBallotBitCount subgroupBallotInclusiveBitCount "
                                    "subgroupBallotExclusiveBitCount subgroupBallotFindLSB subgroupBallotFindMSB"},
    {GLSL, "iI", "0", NEIGHBOURS, "subgroupAdd subgroupMul subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor "
                                  "subgroupInclusiveAdd subgroupInclusiveMul subgroupInclusiveMin subgroupInclusiveMax "
                                  "subgroupExclusiveAdd subgroupExclusiveMul subgroupExclusiveMin subgroupExclusiveMax "
                                  "subgroupBroadcast subgroupBroadcastFirst subgroupShuffle subgroupShuffleXor "
                                  "subgroupShuffleUp subgroupShuffleDown subgroupQuadBroadcast "
                                  "subgroupQuadSwapHorizontal subgroupQuadSwapVertical subgroupQuadSwapDiagonal"},

    {HLSL, "iiI*", "float4", NEIGHBOURS, "tex1D tex2D tex3D texCUBE tex2Dbias tex2Dproj tex2Dlod tex2Dgrad tex3Dlod "
                                         "texCUBElod"},
    {GLSL, "iiI*", "texel", NEIGHBOURS, "texture textureProj textureOffset textureProjOffset texture1D texture2D "
                                        "texture3D textureCube texture2DProj"},
    {GLSL, "iI*", "texel", FETCHES, "textureLod textureLodOffset textureProjLod textureProjLodOffset textureGrad "
                                    "textureGradOffset textureProjGrad textureProjGradOffset texelFetch "
                                    "texelFetchOffset texture2DLod textureCubeLod imageLoad subpassLoad"},
    {GLSL, "iiI*", "gather", 0, "textureGather textureGatherOffset textureGatherOffsets"},
    {GLSL, "iI", "size", 0, "textureSize imageSize"},
    {GLSL, "i", "int", 0, "textureQueryLevels textureSamples imageSamples"},
    {GLSL, "ii", "vec2", NEIGHBOURS, "textureQueryLod"},
    {GLSL, "iiiI", "void", EFFECT_WRITES, "imageStore"},
    {GLSL, "iiiI*", "2", CHANGES, "imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr "
                                  "imageAtomicXor imageAtomicExchange imageAtomicCompSwap"},
};

static const External methods[] = {
    {HLSL, "iiiI*", "texel", NEIGHBOURS, "Sample SampleBias"},
    {HLSL, "iI*", "texel", FETCHES, "SampleLevel SampleGrad Load SubpassLoad"},
    {HLSL, "iiiI*", "float", NEIGHBOURS, "SampleCmp CalculateLevelOfDetail CalculateLevelOfDetailUnclamped"},
    {HLSL, "iiiI*", "float", 0, "SampleCmpLevelZero SampleCmpLevel"},
    {HLSL, "iiiI*", "gather", 0, "Gather GatherRed GatherGreen GatherBlue GatherAlpha GatherCmp GatherCmpRed "
                                 "GatherCmpGreen GatherCmpBlue GatherCmpAlpha"},
    {HLSL, "ieO*", "void", 0, "GetDimensions"},
    {HLSL, "ii", "uint2", FETCHES, "Load2"},
    {HLSL, "ii", "uint3", FETCHES, "Load3"},
    {HLSL, "ii", "uint4", FETCHES, "Load4"},
    {HLSL, "iiI", "void", EFFECT_WRITES, "Store Store2 Store3 Store4 Append"},
    {HLSL, "i", "texel", CHANGES, "Consume"},
    {HLSL, "i", "uint", CHANGES, "IncrementCounter DecrementCounter"},
    {HLSL, "iiiO", "void", CHANGES, "InterlockedAdd InterlockedMin InterlockedMax InterlockedAnd InterlockedOr "
                                    "InterlockedXor InterlockedExchange"},
    {HLSL, "iiiiO", "void", CHANGES, "InterlockedCompareExchange InterlockedCompareStore"},
};

static const struct {
    const char *type;
    Storage storage;
    const char *names;
} variables[] = {
    {"uvec3", STORAGE_READ_ONLY, "gl_GlobalInvocationID gl_LocalInvocationID gl_WorkGroupID gl_NumWorkGroups "
                                 "gl_WorkGroupSize gl_LaunchIDEXT gl_LaunchSizeEXT"},
    {"uint", STORAGE_READ_ONLY, "gl_LocalInvocationIndex gl_SubgroupSize gl_SubgroupInvocationID gl_SubgroupID "
                                "gl_NumSubgroups"},
    {"int", STORAGE_READ_ONLY, "gl_VertexID gl_VertexIndex gl_InstanceID gl_InstanceIndex gl_PrimitiveID gl_SampleID "
                               "gl_InvocationID gl_ViewIndex gl_DrawID gl_BaseVertex gl_BaseInstance "
                               "gl_GeometryIndexEXT gl_InstanceCustomIndexEXT"},
    {"bool", STORAGE_READ_ONLY, "gl_FrontFacing gl_HelperInvocation"},
    {"vec2", STORAGE_READ_ONLY, "gl_PointCoord gl_SamplePosition"},
    {"vec3", STORAGE_READ_ONLY, "gl_TessCoord gl_BaryCoordEXT gl_WorldRayOriginEXT gl_WorldRayDirectionEXT "
                                "gl_ObjectRayOriginEXT gl_ObjectRayDirectionEXT"},
    {"float", STORAGE_READ_ONLY, "gl_RayTminEXT gl_RayTmaxEXT gl_HitTEXT"},
    {"mat4x3", STORAGE_READ_ONLY, "gl_ObjectToWorldEXT gl_WorldToObjectEXT"},
    {"vec4", STORAGE_READ_ONLY, "gl_FragCoord"},
    {"vec4", STORAGE_PRIVATE, "gl_Position gl_FragColor"},
    {"float", STORAGE_PRIVATE, "gl_PointSize gl_FragDepth"},
};
/* clang-format on */

static void declare_rows(Front *front, Map *table, const External *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (speaks(front, rows[i].languages))
            add_built_in(front, table, rows[i].names,
                         (BuiltIn){.modes = rows[i].modes, .result = rows[i].result, .flags = rows[i].flags});
}

void declare_externals(Front *front)
{
    declare_rows(front, &front->built_ins, functions, COUNT_OF(functions));
    declare_rows(front, &front->methods, methods, COUNT_OF(methods));
}

static const Type *resource_result(Front *front, const char *result, const Path *path, Operand resource)
{
    if (!strcmp(result, "named"))
        return type_resource(front->types, path->name, NULL, false);
    if (resource.type->kind != TYPE_RESOURCE)
        fail(front, resource.token, "expected a texture for '%s', found '%s'", path->name, spell(front, resource.type));
    if (!strcmp(result, "size"))
        return type_vector(front->types, SCALAR_INT, coordinate_count(resource.type));
    const Type *texel = texel_type(front, resource.type);
    if (!strcmp(result, "gather"))
        return type_vector(front->types, texel->scalar, 4);
    if (!front->hlsl || resource.type->element)
        return texel;
    return path->arguments.count ? path->arguments.items[0].type : type_scalar(front->types, SCALAR_UINT);
}

static const Type *result_of(Front *front, const char *result, const Path *path, Operands arguments)
{
    if (isdigit((unsigned char)*result))
        return arguments.items[*result - '0'].type;
    const Type *type = built_in_type(front, intern_bytes(front->context, result, strcspn(result, "#")));
    if (!type)
        return resource_result(front, result, path, arguments.items[0]);
    return strchr(result, '#') ? type_with_scalar(front->types, common_type(front, arguments.items, 1), type->scalar)
                               : type;
}

Function *external_function(Front *front, const BuiltIn *built_in, const Path *path, Operands arguments)
{
    if (!arguments.count && *built_in->modes == 'i')
        fail(front, path->token, "too few arguments for '%s'", path->name);
    Name name = path->name;
    if (path->arguments.count)
        name = intern_format(front->context, "%s<%s>", name, spell(front, path->arguments.items[0].type));
    Function *function = declare_built_in(front, built_in, name, arguments);
    if (function->result)
        return function;
    function->result = result_of(front, built_in->result, path, arguments);
    function->effects = built_in->flags & CHANGES;
    function->reinterprets = built_in->flags & BITS;
    if ((built_in->flags & FETCHES) && arguments.items[0].type->writable)
        function->effects |= EFFECT_READS;
    return function;
}

Operand call_resource_method(Front *front, const Path *path, Operands arguments, bool no_diff)
{
    const Type *resource = arguments.items[0].type;
    if (!strcmp(path->name, "Load") && arguments.count == 2 && resource->element && strstr(resource->name, "Buffer")) {
        Operand element = element_of(front, arguments.items[0], arguments.items[1]);
        element.no_diff = no_diff;
        return of_value(load(front, element), path->token);
    }
    const BuiltIn *built_in = find_built_in(&front->methods, path->name, arguments.count);
    if (!built_in)
        unsupported(front, path->token, format_string(front->arena, "this call of '%s'", path->name),
                    "move it to a function of its own, whose arguments need no gradient");
    Function *function = external_function(front, built_in, path, arguments);
    function->is_method = true;
    return call_function(front, function, arguments, path->token,
                         no_diff || map_number(&front->no_diff_built_ins, path->name));
}

Operand length_of_buffer(Front *front, Operand array, uint32_t token)
{
    static const BuiltIn length = {.modes = "p", .result = "int"};
    if (!array.place || !defined_by(place_root(array.place), OP_GLOBAL))
        fail(front, token, "this array has no length");
    Operands arguments = {&array, 1, 0};
    Function *function =
        external_function(front, &length, &(Path){.name = text_at(front, token), .token = token}, arguments);
    function->is_method = true;
    return call_function(front, function, arguments, token, false);
}

Global *built_in_global(Front *front, Name name, uint32_t token)
{
    for (size_t i = 0; i < COUNT_OF(variables) && !front->hlsl && !map_get(&front->made, name); i++) {
        const char *list = variables[i].names;
        for (Name known; (known = next_name(front, &list));) {
            if (known != name)
                continue;
            Global *global = NEW(front->arena, Global);
            *global = (Global){.name = name,
                               .stem = intern(front->context, name + strlen("gl_")),
                               .type = built_in_type(front, variables[i].type),
                               .storage = variables[i].storage,
                               .span = span_at(front, token)};
            map_put(&front->made, name, global);
        }
    }
    return map_get(&front->made, name);
}
