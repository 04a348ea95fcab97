/* Extensions that are newer than the linked glslang and SPIRV-Tools. An older one of the same shape stands in for each
 * while the module is compiled, validated and disassembled, and is replaced at the very end. */
#include <string.h>

#include "driver/spirv/routes.h"
#include "pp/lex.h"

enum { MODE_MAXIMALLY_RECONVERGES = 6023 };

static const struct {
    const char *real, *stand_in;
} words[] = {
    {"GL_EXT_maximal_reconvergence", "GL_EXT_subgroup_uniform_control_flow"},
    {"maximally_reconverges", "subgroup_uniform_control_flow"},
    {"GL_KHR_compute_shader_derivatives", "GL_NV_compute_shader_derivatives"},
    {"derivative_group_quadsKHR", "derivative_group_quadsNV"},
    {"derivative_group_linearKHR", "derivative_group_linearNV"},
};

const char *stand_in_for(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcmp(word, words[i].real))
            return words[i].stand_in;
    return word;
}

static bool has_khr_derivatives(const Job *job)
{
    return uses_any(job, "derivative_group_quadsKHR derivative_group_linearKHR");
}

/* What takes the place of an extension, or of an execution mode in the disassembly. */
static const char *real_name(const Job *job, const char *name)
{
    bool is_maximal = job->shader->reconvergence == RECONVERGES_MAXIMALLY;
    if (is_maximal && !strcmp(name, "SPV_KHR_subgroup_uniform_control_flow"))
        return "SPV_KHR_maximal_reconvergence";
    if (is_maximal && !strcmp(name, "SubgroupUniformControlFlowKHR"))
        return "MaximallyReconvergesKHR";
    if (!strcmp(name, "SPV_NV_compute_shader_derivatives") && has_khr_derivatives(job))
        return "SPV_KHR_compute_shader_derivatives";
    return name;
}

Words replace_stand_ins(const Job *job, Words module)
{
    Arena *arena = job->context->arena;
    Words replaced = joined(arena, (Words){module.items, HEADER_WORDS, 0}, NO_WORDS);
    FOR_INSTRUCTIONS (at, module) {
        Words operands = {at + 1, length_of_instruction(at) - 1, 0};
        if (opcode_of(at) == SpvOpExtension)
            operands = string_words(arena, real_name(job, (const char *)operands.items));
        else if (opcode_of(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeSubgroupUniformControlFlowKHR &&
                 job->shader->reconvergence == RECONVERGES_MAXIMALLY)
            operands = joined(arena, WORDS(at[1], MODE_MAXIMALLY_RECONVERGES), NO_WORDS);
        PUSH(arena, replaced, (uint32_t)(operands.count + 1) << SpvWordCountShift | opcode_of(at));
        FOR_EACH (i, operands)
            PUSH(arena, replaced, operands.items[i]);
    }
    return replaced;
}

void add_without_stand_ins(const Job *job, const char *disassembly, Text *output)
{
    for (const char *at = disassembly; *at;) {
        size_t length = 0;
        while (is_identifier_byte(at[length]))
            length++;
        if (length && *at == 'S')
            text_add(output, real_name(job, intern_bytes(job->context, at, length)));
        else
            text_append(output, at, length += !length);
        at += length;
    }
}
