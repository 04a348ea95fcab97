"""A kernel is written in HLSL's words, and respelt once it is whole."""

import re

from expressions import GLSL_NAMES

GLSL_WORDS = GLSL_NAMES | {
    "id": "gl_GlobalInvocationID",
    "local_id": "gl_LocalInvocationID",
    "group_id": "gl_WorkGroupID",
    "group_index": "gl_LocalInvocationIndex",
    "asfloat": "uintBitsToFloat",
    "asuint": "floatBitsToUint",
    "float2x2": "mat2",
    "float16_t3": "f16vec3",
    "groupshared": "shared",
    "GroupMemoryBarrier": "subgroupBarrier",
    "GroupMemoryBarrierWithGroupSync": "barrier",
    "InterlockedAdd": "atomicAdd",
    "InterlockedMax": "atomicMax",
    "QuadReadAcrossX": "subgroupQuadSwapHorizontal",
    "WaveActiveAnyTrue": "subgroupAny",
    "WaveActiveMax": "subgroupMax",
    "WaveActiveMin": "subgroupMin",
    "WaveActiveProduct": "subgroupMul",
    "WaveActiveSum": "subgroupAdd",
    "WaveIsFirstLane": "subgroupElect",
    "WavePrefixProduct": "subgroupExclusiveMul",
    "WavePrefixSum": "subgroupExclusiveAdd",
    "WaveReadLaneAt": "subgroupShuffle",
    "WaveReadLaneFirst": "subgroupBroadcastFirst",
}
GLSL_VECTORS = {"float": "vec", "int": "ivec", "uint": "uvec"}
GLSL_WORDS |= {f"{scalar}{n}": f"{vector}{n}" for scalar, vector in GLSL_VECTORS.items() for n in "234"}
# A kernel enables only what it uses, so that dshade must add what its derivative needs.
EXTENSIONS = {
    "GL_EXT_control_flow_attributes": r"\[\[unroll",
    "GL_EXT_shader_atomic_float": "atomicAdd",
    "GL_EXT_shader_explicit_arithmetic_types_float16": "float16_t",
    "GL_EXT_shader_16bit_storage": r"float16_t \w+\[",
    "GL_KHR_memory_scope_semantics": "gl_Scope",
    "GL_KHR_shader_subgroup_basic": "[sS]ubgroup",
    "GL_KHR_shader_subgroup_arithmetic": "subgroup(Exclusive|Inclusive)?(Add|Mul|Min|Max)",
    "GL_KHR_shader_subgroup_ballot": "subgroupBroadcast",
    "GL_KHR_shader_subgroup_quad": "subgroupQuad",
    "GL_KHR_shader_subgroup_shuffle": "subgroupShuffle",
    "GL_KHR_shader_subgroup_vote": "subgroupAny",
}


def named(pattern, **words):
    """The pattern with each of those words replaced."""
    return re.sub(r"\w+", lambda match: str(words.get(match[0], match[0])), pattern)


def in_glsl(body):
    body = re.sub(r"\b(static|column_major) ", "", named(body, **GLSL_WORDS))
    body = body.replace("WaveGetLaneIndex()", "gl_SubgroupInvocationID").replace("[unroll]", "[[unroll]]")
    extensions = [f"#extension {name} : require\n" for name, use in EXTENSIONS.items() if re.search(use, body)]
    saturate = "#define saturate(x) clamp(x, 0.0, 1.0)\n" * ("saturate" in body)
    return "".join(["#version 450\n", *extensions, saturate, body])
