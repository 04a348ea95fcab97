#include "back/spirv/assembly.h"

#include <string.h>

enum { LONGEST_INSTRUCTION = 0xFFFF };

Assembly assembly_for(Context *context, uint32_t version)
{
    Map empty = {.arena = context->arena};
    return (Assembly){context, context->arena, version, .known = empty, .constants = empty};
}

Id new_id(Assembly *assembly)
{
    return ++assembly->last_id;
}

static void append(Arena *arena, Words *words, Words more)
{
    FOR_EACH (i, more)
        PUSH(arena, *words, more.items[i]);
}

Words joined(Arena *arena, Words first, Words second)
{
    size_t count = first.count + second.count;
    Words words = {NEW_ARRAY(arena, uint32_t, count + 1), 0, count + 1};
    append(arena, &words, first);
    append(arena, &words, second);
    return words;
}

Words string_words(Arena *arena, const char *string)
{
    size_t length = strlen(string), count = length / sizeof(uint32_t) + 1;
    Words words = {NEW_ARRAY(arena, uint32_t, count), count, count};
    for (size_t i = 0; i < length; i++)
        words.items[i / 4] |= (uint32_t)(unsigned char)string[i] << (8 * (i % 4));
    return words;
}

static void put_parts(Assembly *assembly, Section section, SpvOp op, Words head, Words operands)
{
    size_t length = 1 + head.count + operands.count;
    Words *words = &assembly->sections[section];
    assembly->overflowed |= length > LONGEST_INSTRUCTION;
    PUSH(assembly->arena, *words, (uint32_t)length << SpvWordCountShift | op);
    append(assembly->arena, words, head);
    append(assembly->arena, words, operands);
}

void put(Assembly *assembly, Section section, SpvOp op, Words operands)
{
    put_parts(assembly, section, op, NO_WORDS, operands);
}

static Name key_of(Assembly *assembly, SpvOp op, Id type, Words operands)
{
    Words words = joined(assembly->arena, WORDS(op, type), operands);
    return intern_bytes(assembly->context, (const char *)words.items, words.count * sizeof *words.items);
}

void put_once(Assembly *assembly, Section section, SpvOp op, Words operands)
{
    Name key = key_of(assembly, op, 0, operands);
    if (!map_number(&assembly->known, key))
        put(assembly, section, op, operands);
    map_put_number(&assembly->known, key, 1);
}

Id define(Assembly *assembly, Section section, SpvOp op, Id type, Words operands)
{
    Id id = new_id(assembly);
    put_parts(assembly, section, op, type ? WORDS(type, id) : WORDS(id), operands);
    return id;
}

Id define_once(Assembly *assembly, Section section, SpvOp op, Id type, Words operands)
{
    Name key = key_of(assembly, op, type, operands);
    if (!map_number(&assembly->known, key))
        map_put_number(&assembly->known, key, define(assembly, section, op, type, operands));
    return (Id)map_number(&assembly->known, key);
}

static Name key_of_id(Assembly *assembly, Id id)
{
    return intern_bytes(assembly->context, (const char *)&id, sizeof id);
}

Id define_constant(Assembly *assembly, SpvOp op, Id type, Words operands)
{
    Id id = define_once(assembly, SECTION_GLOBALS, op, type, operands);
    map_put_number(&assembly->constants, key_of_id(assembly, id), 1);
    return id;
}

bool is_constant(Assembly *assembly, Id id)
{
    return map_number(&assembly->constants, key_of_id(assembly, id));
}

void require(Assembly *assembly, SpvCapability capability)
{
    static const struct {
        SpvCapability first, last;
        const char *name;
        uint32_t core_from;
    } extensions[] = {
        {SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityStorageInputOutput16, "SPV_KHR_16bit_storage",
         SPIRV_VERSION(1, 3)},
        {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8, "SPV_KHR_8bit_storage",
         SPIRV_VERSION(1, 5)},
        {SpvCapabilityShaderNonUniform, SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
         "SPV_EXT_descriptor_indexing", SPIRV_VERSION(1, 5)},
        {SpvCapabilityComputeDerivativeGroupQuadsNV, SpvCapabilityComputeDerivativeGroupQuadsNV,
         "SPV_NV_compute_shader_derivatives", UINT32_MAX},
        {SpvCapabilityComputeDerivativeGroupLinearNV, SpvCapabilityComputeDerivativeGroupLinearNV,
         "SPV_NV_compute_shader_derivatives", UINT32_MAX},
        {SpvCapabilityAtomicFloat32AddEXT, SpvCapabilityAtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add",
         UINT32_MAX},
        {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float_add",
         UINT32_MAX},
        {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add",
         UINT32_MAX},
        {SpvCapabilityAtomicFloat32MinMaxEXT, SpvCapabilityAtomicFloat16MinMaxEXT,
         "SPV_EXT_shader_atomic_float_min_max", UINT32_MAX},
    };
    put_once(assembly, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (capability >= extensions[i].first && capability <= extensions[i].last &&
            assembly->version < extensions[i].core_from)
            put_once(assembly, SECTION_EXTENSIONS, SpvOpExtension, string_words(assembly->arena, extensions[i].name));
}

void decorate(Assembly *assembly, Id id, Words decoration)
{
    put_once(assembly, SECTION_DECORATIONS, SpvOpDecorate, joined(assembly->arena, WORDS(id), decoration));
}

void decorate_member(Assembly *assembly, Id id, uint32_t member, Words decoration)
{
    put_parts(assembly, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(id, member), decoration);
}

void give_name(Assembly *assembly, Id id, const char *name)
{
    if (name && *name)
        put_parts(assembly, SECTION_NAMES, SpvOpName, WORDS(id), string_words(assembly->arena, name));
}

void close_function(Assembly *assembly)
{
    for (Section section = SECTION_LOCALS; section <= SECTION_CODE; section++) {
        append(assembly->arena, &assembly->sections[SECTION_FUNCTIONS], assembly->sections[section]);
        assembly->sections[section].count = 0;
    }
    put(assembly, SECTION_FUNCTIONS, SpvOpFunctionEnd, NO_WORDS);
}

Words finish_assembly(Assembly *assembly)
{
    enum { UNREGISTERED_GENERATOR = 0 };
    Words module = {0};
    append(assembly->arena, &module,
           WORDS(SpvMagicNumber, assembly->version, UNREGISTERED_GENERATOR, assembly->last_id + 1, 0));
    for (Section section = 0; section <= SECTION_FUNCTIONS; section++)
        append(assembly->arena, &module, assembly->sections[section]);
    return module;
}
