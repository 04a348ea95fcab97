/* Reads and adapts SPIR-V. */
#ifndef DSHADE_HOST_SPIRV_H
#define DSHADE_HOST_SPIRV_H

#include <spirv/unified1/spirv.h>

#include "module.h"

enum { GENERATOR_AT = 2, BOUND_AT = 3, HEADER_WORDS = 5 };

#define LENGTH(at) (*(at) >> SpvWordCountShift)
#define OPCODE(at) (*(at)&SpvOpCodeMask)
#define FOR_INSTRUCTIONS(at, words, count) for (at = (words) + HEADER_WORDS; at < (words) + (count); at += LENGTH(at))

static inline bool is_from_glslang(const uint32_t *words)
{
    return words[GENERATOR_AT] >> 16 == 8;
}

bool is_spirv(const uint32_t *words, size_t count);
bool is_from_hlsl(const uint32_t *words, size_t count);
/* Gives each variable the binding of its descriptor. */
bool adapt_spirv(Module *module, uint32_t *words, size_t count);

#endif
