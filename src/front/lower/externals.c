/* Built-ins that stay calls, because no derivative goes through them: textures, atomics, waves and bits. Also GLSL's
 * built-in variables. */
#include <ctype.h>
#include <string.h>

#include "front/lower/lower.h"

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
    unsigned languages, flags;
    const char *modes, *result;
    const char *names;
} External;

/* clang-format off */
static const External functions[] = {
    {HLSL, NEIGHBOURS, "i", "0", "ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse fwidth"},
    {GLSL, NEIGHBOURS, "i", "0", "dFdx dFdy dFdxFine dFdyFine dFdxCoarse dFdyCoarse fwidth fwidthFine fwidthCoarse"},

    {HLSL, 0, "i", "0", "NonUniformResourceIndex reversebits firstbithigh firstbitlow"},
    {HLSL, 0, "i", "uint#", "countbits"},
    {HLSL, 0, "i", "int4", "D3DCOLORtoUBYTE4"},
    {HLSL, BITS, "i", "uint#", "f32tof16"},
    {HLSL, BITS, "i", "float#", "f16tof32"},
    {HLSL, BITS, "ii", "double#", "asdouble"},
    {HLSL, BITS, "ioo", "void", "asuint"},
    {HLSL, BITS, "i", "half#", "asfloat16"},
    {HLSL, BITS, "i", "int16_t#", "asint16"},
    {HLSL, BITS, "i", "uint16_t#", "asuint16"},
    {GLSL, 0, "iI*", "0", "nonuniformEXT bitfieldReverse bitfieldExtract bitfieldInsert"},
    {GLSL, 0, "i", "int#", "bitCount findLSB findMSB"},
    {GLSL, 0, "iio", "0", "uaddCarry usubBorrow"},
    {GLSL, 0, "iioo", "void", "umulExtended imulExtended"},
    {GLSL, BITS, "i", "uint", "packUnorm2x16 packSnorm2x16 packUnorm4x8 packSnorm4x8 packHalf2x16 packFloat2x16"},
    {GLSL, BITS, "i", "vec2", "unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16"},
    {GLSL, BITS, "i", "vec4", "unpackUnorm4x8 unpackSnorm4x8"},
    {GLSL, BITS, "i", "f16vec2", "unpackFloat2x16"},
    {GLSL, BITS, "i", "double", "packDouble2x32"},
    {GLSL, BITS, "i", "uvec2", "unpackDouble2x32"},
    {GLSL, BITS, "i", "int16_t#", "float16BitsToInt16 halfBitsToInt16"},
    {GLSL, BITS, "i", "uint16_t#", "float16BitsToUint16 halfBitsToUint16"},
    {GLSL, BITS, "i", "float16_t#", "int16BitsToFloat16 uint16BitsToFloat16 int16BitsToHalf uint16BitsToHalf"},
    {GLSL, BITS, "i", "int64_t#", "doubleBitsToInt64"},
    {GLSL, BITS, "i", "uint64_t#", "doubleBitsToUint64"},
    {GLSL, BITS, "i", "double#", "int64BitsToDouble uint64BitsToDouble"},

    {HLSL, CHANGES, "", "void", "GroupMemoryBarrier GroupMemoryBarrierWithGroupSync DeviceMemoryBarrier "
                                "DeviceMemoryBarrierWithGroupSync AllMemoryBarrier AllMemoryBarrierWithGroupSync"},
    {GLSL, CHANGES, "", "void", "barrier memoryBarrier memoryBarrierShared memoryBarrierBuffer memoryBarrierImage "
                                "groupMemoryBarrier subgroupBarrier subgroupMemoryBarrier"},
    {HLSL, CHANGES, "piO", "void", "InterlockedAdd InterlockedMin InterlockedMax InterlockedAnd InterlockedOr "
                                   "InterlockedXor InterlockedExchange"},
    {HLSL, CHANGES, "piiO", "void", "InterlockedCompareExchange InterlockedCompareStore "
                                    "InterlockedCompareExchangeFloatBitwise InterlockedCompareStoreFloatBitwise"},
    {GLSL, CHANGES, "piI", "0", "atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange "
                                "atomicCompSwap"},
    {GLSL, CHANGES, "i", "uint", "atomicCounter atomicCounterIncrement atomicCounterDecrement"},

    {HLSL, EFFECT_READS, "", "float", "RayTMin RayTCurrent"},
    {HLSL, 0, "", "float3", "WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection"},
    {HLSL, 0, "", "float3x4", "ObjectToWorld3x4 WorldToObject3x4 ObjectToWorld WorldToObject"},
    {HLSL, 0, "", "float4x3", "ObjectToWorld4x3 WorldToObject4x3"},
    {HLSL, 0, "", "uint", "RayFlags InstanceIndex InstanceID GeometryIndex PrimitiveIndex HitKind"},
    {HLSL, 0, "", "uint3", "DispatchRaysIndex DispatchRaysDimensions"},

    {HLSL, 0, "", "uint", "WaveGetLaneCount WaveGetLaneIndex"},
    {HLSL, NEIGHBOURS, "", "bool", "WaveIsFirstLane IsHelperLane"},
    {HLSL, NEIGHBOURS, "i", "bool", "WaveActiveAnyTrue WaveActiveAllTrue QuadAny QuadAll"},
    {HLSL, NEIGHBOURS, "i", "bool#", "WaveActiveAllEqual"},
    {HLSL, NEIGHBOURS, "i", "uint", "WaveActiveCountBits WavePrefixCountBits"},
    {HLSL, NEIGHBOURS, "i", "uint4", "WaveActiveBallot WaveMatch"},
    {HLSL, NEIGHBOURS, "iI", "0", "WaveActiveSum WaveActiveProduct WaveActiveMin WaveActiveMax WaveActiveBitAnd "
                                  "WaveActiveBitOr WaveActiveBitXor WavePrefixSum WavePrefixProduct WaveReadLaneAt "
                                  "WaveReadLaneFirst QuadReadAcrossX QuadReadAcrossY QuadReadAcrossDiagonal "
                                  "QuadReadLaneAt"},
    {GLSL, NEIGHBOURS, "I", "bool", "subgroupElect subgroupAll subgroupAny subgroupAllEqual"},
    {GLSL, NEIGHBOURS, "i", "uvec4", "subgroupBallot"},
    {GLSL, NEIGHBOURS, "i", "uint", "subgroupBallotBitCount subgroupBallotInclusiveBitCount "
                                    "subgroupBallotExclusiveBitCount subgroupBallotFindLSB subgroupBallotFindMSB"},
    {GLSL, NEIGHBOURS, "iI", "0", "subgroupAdd subgroupMul subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor "
                                  "subgroupInclusiveAdd subgroupInclusiveMul subgroupInclusiveMin subgroupInclusiveMax "
                                  "subgroupExclusiveAdd subgroupExclusiveMul subgroupExclusiveMin subgroupExclusiveMax "
                                  "subgroupBroadcast subgroupBroadcastFirst subgroupShuffle subgroupShuffleXor "
                                  "subgroupShuffleUp subgroupShuffleDown subgroupQuadBroadcast "
                                  "subgroupQuadSwapHorizontal subgroupQuadSwapVertical subgroupQuadSwapDiagonal"},

    {HLSL, NEIGHBOURS, "iiI*", "float4", "tex1D tex2D tex3D texCUBE tex2Dbias tex2Dproj tex2Dlod tex2Dgrad tex3Dlod "
                                         "texCUBElod"},
    {GLSL, NEIGHBOURS, "iiI*", "texel", "texture textureProj textureOffset textureProjOffset texture1D texture2D "
                                        "texture3D textureCube texture2DProj"},
    {GLSL, FETCHES, "iI*", "texel", "textureLod textureLodOffset textureProjLod textureProjLodOffset textureGrad "
                                    "textureGradOffset textureProjGrad textureProjGradOffset texelFetch "
                                    "texelFetchOffset texture2DLod textureCubeLod imageLoad subpassLoad"},
    {GLSL, 0, "iiI*", "gather", "textureGather textureGatherOffset textureGatherOffsets"},
    {GLSL, 0, "iI", "size", "textureSize imageSize"},
    {GLSL, 0, "i", "int", "textureQueryLevels textureSamples imageSamples"},
    {GLSL, NEIGHBOURS, "ii", "vec2", "textureQueryLod"},
    {GLSL, EFFECT_WRITES, "iiiI", "void", "imageStore"},
    {GLSL, CHANGES, "iiiI*", "2", "imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr "
                                  "imageAtomicXor imageAtomicExchange imageAtomicCompSwap"},
};

static const External methods[] = {
    {HLSL, NEIGHBOURS, "iiiI*", "texel", "Sample SampleBias"},
    {HLSL, FETCHES, "iI*", "texel", "SampleLevel SampleGrad Load SubpassLoad"},
    {HLSL, NEIGHBOURS, "iiiI*", "float", "SampleCmp CalculateLevelOfDetail CalculateLevelOfDetailUnclamped"},
    {HLSL, 0, "iiiI*", "float", "SampleCmpLevelZero SampleCmpLevel"},
    {HLSL, 0, "iiiI*", "gather", "Gather GatherRed GatherGreen GatherBlue GatherAlpha GatherCmp GatherCmpRed "
                                 "GatherCmpGreen GatherCmpBlue GatherCmpAlpha"},
    {HLSL, 0, "ieO*", "void", "GetDimensions"},
    {HLSL, FETCHES, "ii", "uint2", "Load2"},
    {HLSL, FETCHES, "ii", "uint3", "Load3"},
    {HLSL, FETCHES, "ii", "uint4", "Load4"},
    {HLSL, EFFECT_WRITES, "iiI", "void", "Store Store2 Store3 Store4 Append"},
    {HLSL, CHANGES, "i", "texel", "Consume"},
    {HLSL, CHANGES, "i", "uint", "IncrementCounter DecrementCounter"},
    {HLSL, CHANGES, "iiiO", "void", "InterlockedAdd InterlockedMin InterlockedMax InterlockedAnd InterlockedOr "
                                    "InterlockedXor InterlockedExchange"},
    {HLSL, CHANGES, "iiiiO", "void", "InterlockedCompareExchange InterlockedCompareStore"},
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
        return resource_named(front, path->name, NULL);
    if (resource.type->kind != TYPE_RESOURCE)
        fail(front, resource.token, "expected a texture for '%s', found '%s'", path->name, spell(front, resource.type));
    if (!strcmp(result, "size"))
        return type_vector(front->types, SCALAR_INT, size_lanes(resource.type));
    if (type_is_by_bytes(resource.type) && !strcmp(result, "texel"))
        return path->arguments.count ? path->arguments.items[0].type : type_scalar(front->types, SCALAR_UINT);
    const Type *texel = resource.type->element ? resource.type->element : resource.type->resource.texel;
    if (!texel)
        fail(front, resource.token, "expected a texture for '%s', found '%s'", path->name, spell(front, resource.type));
    return strcmp(result, "gather") != 0 ? texel : type_vector(front->types, texel->scalar, 4);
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
    if (!strcmp(path->name, "Load") && arguments.count == 2 && resource->element && type_is_buffer(resource)) {
        Operand element = element_of(front, arguments.items[0], arguments.items[1]);
        element.no_diff = no_diff;
        return of_value(load(front, element), path->token);
    }
    if (!strcmp(path->name, "Store") && path->arguments.count && arguments.count == 3)
        LAST(arguments) = of_value(convert(front, LAST(arguments), path->arguments.items[0].type), path->token);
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
    if (!array.place || defined_by(place_root(array.place), OP_VARIABLE))
        fail(front, token, "this array has no length");
    Operands arguments = {&array, 1, 0};
    Function *function =
        external_function(front, &length, &(Path){.name = text_at(front, token), .token = token}, arguments);
    function->is_method = true;
    return call_function(front, function, arguments, token, false);
}

Value *convert_address(Front *front, Operand from, const Type *to, uint32_t token)
{
    static const BuiltIn constructor = {.modes = "i"};
    Operands arguments = {&from, 1, 0};
    Function *function = declare_built_in(front, &constructor, intern(front->context, spell(front, to)), arguments);
    function->result = to;
    return call_function(front, function, arguments, token, false).value;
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
            /* Above the layout that gives it, the group's size reads as 1. */
            if (!strcmp(name, "gl_WorkGroupSize"))
                global->site = (Site){front->module->size_end, front->module->size_end, NULL};
            map_put(&front->made, name, global);
        }
    }
    return map_get(&front->made, name);
}
