/* What a finished SPIR-V module says of each id. The module is one that dshade or glslang wrote. */
#ifndef DSHADE_BACK_REFLECT_INDEX_H
#define DSHADE_BACK_REFLECT_INDEX_H

#include "back/spirv/assembly.h"
#include "ir/interface.h"

typedef struct IdFacts {
    uint32_t *definition;
    Id type;                     /* 0 where it has none */
    const char *name;            /* never NULL */
    VEC(uint32_t *) annotations; /* its decorations, and those and the names of its members */
} IdFacts;

/* The operands of OpTypeImage. */
enum {
    IMAGE_TEXEL_AT = 2,
    IMAGE_DIM_AT,
    IMAGE_DEPTH_AT,
    IMAGE_ARRAYED_AT,
    IMAGE_MS_AT,
    IMAGE_SAMPLED_AT,
    IMAGE_FORMAT_AT
};
enum { STORAGE_IMAGE = 2 };

/* An array of them, by id. */
IdFacts *gather_facts(Arena *arena, Words module);

/* The word that holds the decoration's kind, which its operands follow; or NULL. `member` may be UNSAID. */
uint32_t *find_decoration(const IdFacts *facts, Id id, int64_t member, SpvDecoration kind);
/* Its first operand, or UNSAID. */
int64_t decoration_number(const IdFacts *facts, Id id, int64_t member, SpvDecoration kind);
const char *member_name(const IdFacts *facts, Id type, uint32_t member);

/* The definition of what an id of a pointer type points at. */
const uint32_t *pointee_of(const IdFacts *facts, Id pointer);
bool is_array_type(const uint32_t *type);
/* What an array, or an array of arrays, holds; any other type itself. */
const uint32_t *innermost_type(const IdFacts *facts, const uint32_t *type);
/* Whether variables of that storage class are supplied by the host. */
bool is_bound_storage(SpvStorageClass storage);
bool is_from_glslang(Words module);

#endif
