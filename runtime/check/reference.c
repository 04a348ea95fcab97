/* Reads and changes the SPIR-V of the untouched shader. */
#include <spirv/unified1/GLSL.std.450.h>

#include "check.h"
#include "spirv.h"

typedef VEC(uint32_t) Words;

typedef struct IdFacts {
    const uint32_t *definition; /* of a type, a constant, group memory, or an access chain into a built-in */
    bool is_mirrored;
    SpvBuiltIn built_in;
    uint32_t last; /* the constant that is the greatest value of the built-in */
    uint32_t zero; /* of the type of a pointer to a local variable: a constant of what it points to */
} IdFacts;

typedef struct Copier {
    const Check *check;
    IdFacts *facts;
    Words words;
    uint32_t bound;
    bool is_in_functions;
} Copier;

static void emit(Copier *copier, SpvOp op, size_t count, const uint32_t *operands)
{
    MUST(PUSH(copier->words, (uint32_t)(count + 1) << SpvWordCountShift | op));
    for (size_t i = 0; i < count; i++)
        MUST(PUSH(copier->words, operands[i]));
}

#define EMIT(copier, op, ...) emit(copier, op, COUNT_OF(((uint32_t[]){__VA_ARGS__})), (uint32_t[]){__VA_ARGS__})

static size_t count_along(const Check *check, SpvBuiltIn built_in, size_t axis)
{
    const size_t *size = check->group_size;
    switch (built_in) {
    case SpvBuiltInWorkgroupId: return check->groups[axis];
    case SpvBuiltInLocalInvocationId: return size[axis];
    case SpvBuiltInGlobalInvocationId: return check->groups[axis] * size[axis];
    case SpvBuiltInLocalInvocationIndex: return size[0] * size[1] * size[2];
    default: return 0;
    }
}

static void declare_last(Copier *copier, const uint32_t *variable)
{
    IdFacts *own = &copier->facts[variable[2]];
    const uint32_t *type = copier->facts[copier->facts[variable[1]].definition[3]].definition;
    bool is_vector = OPCODE(type) == SpvOpTypeVector;
    uint32_t whole[5] = {type[1]}, lanes = is_vector ? MIN(type[3], 3) : 1;
    for (uint32_t axis = 0; axis < lanes; axis++) {
        own->last = whole[2 + axis] = copier->bound++;
        EMIT(copier, SpvOpConstant, is_vector ? type[2] : type[1], own->last,
             (uint32_t)count_along(copier->check, own->built_in, axis) - 1);
    }
    if (is_vector) {
        own->last = whole[1] = copier->bound++;
        emit(copier, SpvOpConstantComposite, 2 + lanes, whole);
    }
}

/* The number of a thread or a group becomes the last such number less that one. */
static void mirror_load(Copier *copier, const uint32_t *load)
{
    const IdFacts *pointer = &copier->facts[load[3]];
    uint32_t loaded = copier->bound++, last = pointer->last;
    if (pointer->definition) {
        last = copier->bound++;
        EMIT(copier, SpvOpVectorExtractDynamic, load[1], last, copier->facts[pointer->definition[3]].last,
             pointer->definition[4]);
    }
    EMIT(copier, SpvOpLoad, load[1], loaded, load[3]);
    EMIT(copier, SpvOpISub, load[1], load[2], last, loaded);
}

static bool is_into_group_memory(const Copier *copier, const uint32_t *at)
{
    const uint32_t *base = OPCODE(at) == SpvOpAccessChain ? copier->facts[at[3]].definition : NULL;
    return base && OPCODE(base) == SpvOpVariable;
}

/* An index past the end wraps around, so that the outputs of a point that has one change, and are left out. */
static void wrap_indices(Copier *copier, const uint32_t *chain)
{
    const IdFacts *facts = copier->facts;
    size_t count = LENGTH(chain) - 1;
    uint32_t *operands = must_allocate(count, sizeof *operands);
    memcpy(operands, chain + 1, count * sizeof *operands);
    const uint32_t *type = facts[facts[facts[chain[3]].definition[1]].definition[3]].definition;
    for (size_t i = 3; i < count && type && OPCODE(type) == SpvOpTypeArray; i++) {
        const uint32_t *length = facts[type[3]].definition;
        operands[i] = copier->bound++;
        EMIT(copier, SpvOpSMod, length[1], operands[i], chain[i + 1], length[2]);
        type = facts[type[2]].definition;
    }
    emit(copier, SpvOpAccessChain, count, operands);
    free(operands);
}

static void copy_mirrored(Copier *copier, const uint32_t *at)
{
    IdFacts *facts = copier->facts;
    SpvOp op = OPCODE(at);
    if (op == SpvOpLoad && facts[at[3]].is_mirrored) {
        mirror_load(copier, at);
        return;
    }
    if (is_into_group_memory(copier, at)) {
        wrap_indices(copier, at);
        return;
    }
    emit(copier, op, LENGTH(at) - 1, at + 1);
    if (op == SpvOpDecorate && at[2] == SpvDecorationBuiltIn && count_along(copier->check, at[3], 0))
        facts[at[1]] = (IdFacts){.is_mirrored = true, .built_in = at[3]};
    else if (op >= SpvOpTypeVoid && op <= SpvOpTypePointer)
        facts[at[1]].definition = at;
    else if ((op >= SpvOpConstant && op <= SpvOpSpecConstantOp) ||
             (op == SpvOpVariable && at[3] == SpvStorageClassWorkgroup))
        facts[at[2]].definition = at;
    else if (op == SpvOpVariable && facts[at[2]].is_mirrored)
        declare_last(copier, at);
    else if (op == SpvOpAccessChain && LENGTH(at) == 5 && facts[at[3]].is_mirrored)
        facts[at[2]] = (IdFacts){at, .is_mirrored = true};
}

static void copy_initialized(Copier *copier, const uint32_t *at)
{
    IdFacts *facts = copier->facts;
    if (OPCODE(at) == SpvOpVariable && LENGTH(at) == 4 && facts[at[1]].zero) {
        EMIT(copier, SpvOpVariable, at[1], at[2], at[3], facts[at[1]].zero);
        return;
    }
    /* An optimizer leaves this in place of such a variable. */
    if (OPCODE(at) == SpvOpUndef && facts[at[1]].definition && !copier->is_in_functions) {
        EMIT(copier, SpvOpConstantNull, at[1], at[2]);
        return;
    }
    copier->is_in_functions |= OPCODE(at) == SpvOpFunction;
    emit(copier, OPCODE(at), LENGTH(at) - 1, at + 1);
    bool is_plain = (OPCODE(at) >= SpvOpTypeBool && OPCODE(at) <= SpvOpTypeMatrix) || OPCODE(at) == SpvOpTypeStruct ||
                    OPCODE(at) == SpvOpTypeArray;
    for (size_t i = 2; is_plain && OPCODE(at) >= SpvOpTypeArray && i < (OPCODE(at) == SpvOpTypeArray ? 3 : LENGTH(at));
         i++)
        is_plain = facts[at[i]].definition;
    if (is_plain)
        facts[at[1]].definition = at;
    if (OPCODE(at) == SpvOpTypePointer && at[2] == SpvStorageClassFunction && facts[at[3]].definition) {
        facts[at[1]].zero = copier->bound++;
        EMIT(copier, SpvOpConstantNull, at[3], facts[at[1]].zero);
    }
}

static dshade_kernel *copy_reference(const Check *check, void (*copy_instruction)(Copier *, const uint32_t *))
{
    const Module *module = check->reference->passes[DSHADE_PLAIN];
    const uint32_t *words = module->words, *at;
    Copier copier = {check, must_allocate(words[BOUND_AT], sizeof(IdFacts)), .bound = words[BOUND_AT]};
    for (size_t i = 0; i < HEADER_WORDS; i++)
        MUST(PUSH(copier.words, words[i]));
    FOR_INSTRUCTIONS (at, words, module->word_count)
        copy_instruction(&copier, at);
    copier.words.items[BOUND_AT] = copier.bound;
    dshade_kernel *kernel =
        dshade_kernel_load(check->device, copier.words.items, copier.words.count * sizeof *words, module->report);
    MUST(kernel);
    free(copier.words.items);
    free(copier.facts);
    return kernel;
}

dshade_kernel *create_mirror(const Check *check)
{
    return copy_reference(check, copy_mirrored);
}

dshade_kernel *create_initialized(const Check *check)
{
    return copy_reference(check, copy_initialized);
}

bool packs_halves(const Module *module)
{
    const uint32_t *at;
    FOR_INSTRUCTIONS (at, module->words, module->word_count)
        if ((OPCODE(at) == SpvOpTypeFloat && at[2] == 16) ||
            (OPCODE(at) == SpvOpExtInst && (at[4] == GLSLstd450PackHalf2x16 || at[4] == GLSLstd450UnpackHalf2x16)))
            return true;
    return false;
}

bool has_atomics(const Module *module)
{
    const uint32_t *at;
    FOR_INSTRUCTIONS (at, module->words, module->word_count)
        if ((OPCODE(at) >= SpvOpAtomicLoad && OPCODE(at) <= SpvOpAtomicXor) || OPCODE(at) == SpvOpAtomicFAddEXT ||
            OPCODE(at) == SpvOpAtomicFMinEXT || OPCODE(at) == SpvOpAtomicFMaxEXT)
            return true;
    return false;
}

bool can_count_levels(const Module *module)
{
    const uint32_t *at;
    FOR_INSTRUCTIONS (at, module->words, module->word_count)
        if (OPCODE(at) == SpvOpSource)
            return at[1] != SpvSourceLanguageESSL && (at[1] != SpvSourceLanguageGLSL || at[2] >= 430);
    return true;
}

bool asks_lengths(const Module *module)
{
    const uint32_t *at;
    FOR_INSTRUCTIONS (at, module->words, module->word_count)
        if (OPCODE(at) == SpvOpArrayLength)
            return true;
    return false;
}
