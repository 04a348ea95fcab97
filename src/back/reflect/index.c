#define SPV_ENABLE_UTILITY_CODE
#include "back/reflect/index.h"

/* spirv.h defines it inline, and C wants one file to hold its code. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType); /* NOLINT */

IdFacts *gather_facts(Arena *arena, Words module)
{
    IdFacts *facts = NEW_ARRAY(arena, IdFacts, module.items[BOUND_AT]);
    for (Id id = 0; id < module.items[BOUND_AT]; id++)
        facts[id].name = "";
    FOR_INSTRUCTIONS (at, module) {
        SpvOp op = opcode_of(at);
        bool has_result, has_type;
        SpvHasResultAndType(op, &has_result, &has_type);
        if (has_result) {
            facts[at[1 + has_type]].definition = at;
            facts[at[1 + has_type]].type = has_type ? at[1] : 0;
        } else if (op == SpvOpName) {
            facts[at[1]].name = (const char *)(at + 2);
        } else if (op == SpvOpDecorate || op == SpvOpMemberDecorate || op == SpvOpMemberName) {
            PUSH(arena, facts[at[1]].annotations, at);
        }
    }
    return facts;
}

uint32_t *find_decoration(const IdFacts *facts, Id id, int64_t member, SpvDecoration kind)
{
    FOR_EACH (i, facts[id].annotations) {
        uint32_t *at = facts[id].annotations.items[i];
        if (member == UNSAID ? opcode_of(at) == SpvOpDecorate && at[2] == kind
                             : opcode_of(at) == SpvOpMemberDecorate && at[2] == member && at[3] == kind)
            return at + (member == UNSAID ? 2 : 3);
    }
    return NULL;
}

int64_t decoration_number(const IdFacts *facts, Id id, int64_t member, SpvDecoration kind)
{
    const uint32_t *decoration = find_decoration(facts, id, member, kind);
    return decoration ? (int64_t)decoration[1] : UNSAID;
}

const char *member_name(const IdFacts *facts, Id type, uint32_t member)
{
    FOR_EACH (i, facts[type].annotations) {
        const uint32_t *at = facts[type].annotations.items[i];
        if (opcode_of(at) == SpvOpMemberName && at[2] == member)
            return (const char *)(at + 3);
    }
    return "";
}

const uint32_t *pointee_of(const IdFacts *facts, Id pointer)
{
    return facts[facts[facts[pointer].type].definition[3]].definition;
}

bool is_array_type(const uint32_t *type)
{
    return opcode_of(type) == SpvOpTypeArray || opcode_of(type) == SpvOpTypeRuntimeArray;
}

const uint32_t *innermost_type(const IdFacts *facts, const uint32_t *type)
{
    while (is_array_type(type))
        type = facts[type[2]].definition;
    return type;
}

bool is_bound_storage(SpvStorageClass storage)
{
    return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant;
}

bool is_from_glslang(Words module)
{
    enum { GLSLANG = 8 };
    return module.items[GENERATOR_AT] >> 16 == GLSLANG;
}
