/* Small changes to a module, so that any device takes it.
 *
 * Each descriptor gets a binding of its own in set 0. HLSL often has t0, u0 and s0 at one binding, and a shader may
 * name more sets than the device has. */
#include "spirv.h"

enum { MOST_IDS = 1 << 22 };

typedef struct IdFacts {
    const char *name;
    uint32_t inner; /* the type of a variable, or the one that a pointer or an array has */
    uint32_t *set, *binding;
} IdFacts;

bool is_spirv(const uint32_t *words, size_t count)
{
    size_t at = HEADER_WORDS;
    while (at < count && LENGTH(words + at))
        at += LENGTH(words + at);
    return (at == count && words[0] == SpvMagicNumber && words[BOUND_AT] <= MOST_IDS) ||
           fail(DSHADE_RUN_WRONG_CALL, "this is no SPIR-V module");
}

bool is_from_hlsl(const uint32_t *words, size_t count)
{
    const uint32_t *at;
    FOR_INSTRUCTIONS (at, words, count)
        if (OPCODE(at) == SpvOpSource && LENGTH(at) > 1)
            return at[1] == SpvSourceLanguageHLSL;
    return false;
}

static void learn(IdFacts *facts, uint32_t bound, uint32_t *at)
{
    SpvOp op = OPCODE(at);
    if (LENGTH(at) < 3 || at[1] >= bound)
        return;
    if (op == SpvOpName && !(at[LENGTH(at) - 1] >> 24))
        facts[at[1]].name = (const char *)(at + 2);
    else if (op == SpvOpDecorate && LENGTH(at) == 4 && at[2] == SpvDecorationDescriptorSet)
        facts[at[1]].set = at + 3;
    else if (op == SpvOpDecorate && LENGTH(at) == 4 && at[2] == SpvDecorationBinding)
        facts[at[1]].binding = at + 3;
    else if (op == SpvOpVariable && at[2] < bound)
        facts[at[2]].inner = at[1];
    else if (op == SpvOpTypePointer && LENGTH(at) == 4 && at[3] < bound)
        facts[at[1]].inner = at[3];
}

static const char *unqualified(const char *name)
{
    return name && strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

/* A block with no instance has its type's name. */
static size_t descriptor_of(const Module *module, const IdFacts *facts, const IdFacts *variable, bool goes_by_name)
{
    const char *name = variable->name && *variable->name ? variable->name : facts[facts[variable->inner].inner].name;
    name = is_same(name, "$Global") ? "$Globals" : name; /* glslang's name for it, and the report's */
    FOR_EACH (i, module->descriptors) {
        const Descriptor *descriptor = &module->descriptors.items[i];
        if (descriptor->number == *variable->binding && descriptor->set == (variable->set ? *variable->set : 0) &&
            (goes_by_name ? is_same(unqualified(descriptor->name), unqualified(name)) : !descriptor->is_declared))
            return i;
    }
    return NONE;
}

/* Names tell apart what has the same numbers. Then the numbers do for what a compiler has named in its own way. */
static void renumber(Module *module, IdFacts *facts, uint32_t bound)
{
    uint32_t spare = (uint32_t)module->descriptors.count;
    for (int round = 0; round < 2; round++)
        for (IdFacts *variable = facts; variable < facts + bound; variable++) {
            size_t index = variable->binding ? descriptor_of(module, facts, variable, !round) : NONE;
            if (!variable->binding || (index == NONE && !round))
                continue;
            if (index != NONE)
                module->descriptors.items[index].is_declared = true;
            *variable->binding = index == NONE ? spare++ : (uint32_t)index;
            if (variable->set)
                *variable->set = 0;
            variable->binding = NULL;
        }
}

/* The two extensions differ only in their names, which take as many words. */
static void rename_derivatives(const dshade_device *device, uint32_t *at)
{
    static const char names[][36] = {"SPV_NV_compute_shader_derivatives", "SPV_KHR_compute_shader_derivatives"};
    for (size_t i = 0; i < COUNT_OF(names) && LENGTH(at) == 1 + sizeof *names / sizeof *at; i++)
        if (OPCODE(at) == SpvOpExtension && !memcmp(at + 1, names[i], sizeof *names))
            memcpy(at + 1, names[dshade_device_has(device, "VK_KHR_compute_shader_derivatives")], sizeof *names);
}

static bool has_all_descriptors(const Module *module)
{
    FOR_EACH (i, module->bindings) {
        const Binding *binding = &module->bindings.items[i];
        const Descriptor *descriptor =
            binding->descriptor == NONE ? NULL : &module->descriptors.items[binding->descriptor];
        if (binding->is_active && descriptor && descriptor->number != NONE && !descriptor->is_declared)
            return fail(DSHADE_RUN_WRONG_CALL, "the report has '%s' at binding %zu of set %zu, and the module does not",
                        descriptor->name, descriptor->number, descriptor->set);
    }
    return true;
}

bool adapt_spirv(Module *module, uint32_t *words, size_t count)
{
    IdFacts *facts = allocate(words[BOUND_AT], sizeof *facts);
    if (!facts)
        return false;
    uint32_t *at;
    FOR_INSTRUCTIONS (at, words, count) {
        learn(facts, words[BOUND_AT], at);
        rename_derivatives(module->device, at);
        if (OPCODE(at) == SpvOpLoopMerge && LENGTH(at) > 3 && module->device->compiles_quickly)
            at[3] &= ~(uint32_t)SpvLoopControlUnrollMask;
    }
    renumber(module, facts, words[BOUND_AT]);
    free(facts);
    return has_all_descriptors(module);
}
