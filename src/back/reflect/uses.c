/* Which variables, and which members of blocks, the code may read and write. A pointer or an image is followed until it
 * is used. Where it goes out of sight, as into a call, it may be both read and written. */
#include "back/reflect/state.h"

/* Where a pointer or an image came from. */
typedef struct Provenance {
    Id variable;          /* 0 where that is none outside a function */
    const uint32_t *type; /* how far into it the pointer goes; NULL once it is inside one member or descriptor */
    int64_t member;
} Provenance;

typedef struct Tracer {
    const IdFacts *facts;
    Provenance *provenances;
    Usage *uses;
    Id *textures; /* for each loaded texture, its variable */
} Tracer;

static void mark(Tracer *tracer, Id id, unsigned use)
{
    Provenance from = tracer->provenances[id];
    if (!from.variable)
        return;
    Usage *known = &tracer->uses[from.variable];
    const uint32_t *block = innermost_type(tracer->facts, pointee_of(tracer->facts, from.variable));
    known->whole |= use;
    for (uint32_t i = 0; known->members && i + 2 < length_of_instruction(block); i++)
        known->members[i] |= from.member == UNSAID || from.member == i ? use : 0;
}

/* The operands from `first` on are all ids. */
static void lose_sight(Tracer *tracer, const uint32_t *at, uint32_t first)
{
    for (uint32_t i = first; i < length_of_instruction(at); i++)
        mark(tracer, at[i], USE_READS | USE_WRITES);
}

static void follow_chain(Tracer *tracer, const uint32_t *at)
{
    Provenance from = tracer->provenances[at[3]];
    for (uint32_t i = 4; i < length_of_instruction(at) && from.type; i++) {
        const uint32_t *index = tracer->facts[at[i]].definition;
        bool is_array = is_array_type(from.type);
        if (is_array && opcode_of(index) != SpvOpConstant && opcode_of(index) != SpvOpSpecConstant)
            tracer->uses[from.variable].has_varying_index = true;
        if (opcode_of(from.type) == SpvOpTypeStruct)
            from.member = index[3];
        from.type = is_array ? tracer->facts[from.type[2]].definition : NULL;
    }
    tracer->provenances[at[2]] = from;
}

static void follow_load(Tracer *tracer, const uint32_t *at)
{
    const uint32_t *type = tracer->facts[at[1]].definition;
    tracer->textures[at[2]] = tracer->provenances[at[3]].variable;
    if (opcode_of(type) == SpvOpTypeImage && type[IMAGE_SAMPLED_AT] == STORAGE_IMAGE &&
        type[IMAGE_DIM_AT] != SpvDimSubpassData)
        tracer->provenances[at[2]] = tracer->provenances[at[3]];
    else
        mark(tracer, at[3], is_array_type(type) ? USE_READS | USE_WRITES : USE_READS);
}

static void trace(Tracer *tracer, const uint32_t *at)
{
    switch (opcode_of(at)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: follow_chain(tracer, at); break;
    case SpvOpCopyObject:
    case SpvOpImageTexelPointer: tracer->provenances[at[2]] = tracer->provenances[at[3]]; break;
    case SpvOpLoad: follow_load(tracer, at); break;
    case SpvOpSampledImage: tracer->textures[at[2]] = tracer->textures[at[3]]; break;
    case SpvOpImageDrefGather:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod: tracer->uses[tracer->textures[at[3]]].is_compared = true; break;
    case SpvOpArrayLength:
        tracer->provenances[at[2]] = (Provenance){tracer->provenances[at[3]].variable, NULL, at[4]};
        mark(tracer, at[2], USE_READS);
        tracer->provenances[at[2]].variable = 0;
        break;
    case SpvOpAtomicLoad:
    case SpvOpCooperativeMatrixLoadNV:
    case SpvOpImageQuerySamples:
    case SpvOpImageQuerySize:
    case SpvOpImageRead:
    case SpvOpImageSparseRead: mark(tracer, at[3], USE_READS); break;
    case SpvOpAtomicStore:
    case SpvOpCooperativeMatrixStoreNV:
    case SpvOpImageWrite: mark(tracer, at[1], USE_WRITES); break;
    case SpvOpCopyMemory:
    case SpvOpStore:
        mark(tracer, at[1], USE_WRITES);
        mark(tracer, at[2], USE_READS | USE_WRITES);
        break;
    case SpvOpExtInst: lose_sight(tracer, at, 5); break;
    case SpvOpCompositeConstruct:
    case SpvOpFunctionCall:
    case SpvOpPhi:
    case SpvOpSelect: lose_sight(tracer, at, 3); break;
    case SpvOpReturnValue: lose_sight(tracer, at, 1); break;
    default:
        if (atomic_pointer(at))
            mark(tracer, atomic_pointer(at), USE_READS | USE_WRITES);
    }
}

Id atomic_pointer(const uint32_t *at)
{
    SpvOp op = opcode_of(at);
    if (op == SpvOpAtomicStore)
        return at[1];
    bool is_atomic = (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
                     op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
    return is_atomic ? at[3] : 0;
}

const Usage *find_uses(const Reflector *reflector)
{
    Arena *arena = reflector->arena;
    Id bound = reflector->module.items[BOUND_AT];
    Tracer tracer = {reflector->facts, NEW_ARRAY(arena, Provenance, bound), NEW_ARRAY(arena, Usage, bound),
                     NEW_ARRAY(arena, Id, bound)};
    FOR_INSTRUCTIONS (at, reflector->module) {
        if (opcode_of(at) != SpvOpVariable || at[3] == SpvStorageClassFunction) {
            trace(&tracer, at);
            continue;
        }
        const uint32_t *type = pointee_of(tracer.facts, at[2]), *block = innermost_type(tracer.facts, type);
        tracer.provenances[at[2]] = (Provenance){at[2], type, UNSAID};
        if (opcode_of(block) == SpvOpTypeStruct)
            tracer.uses[at[2]].members = NEW_ARRAY(arena, unsigned, length_of_instruction(block));
    }
    return tracer.uses;
}
