/* Writes a SPIR-V module directly from the IR of a whole shader. */
#ifndef DSHADE_BACK_SPIRV_SPIRV_H
#define DSHADE_BACK_SPIRV_SPIRV_H

#include "back/spirv/assembly.h"
#include "ir/interface.h"

typedef struct WriterOptions {
    uint32_t version;  /* of SPIR-V */
    const char *entry; /* what the module calls its entry point */
    const char *path;  /* of the source */
    bool has_lines, has_16_bit_types;
} WriterOptions;

/* Gives no words, and reports why, where the shader has something that it cannot write. */
Words write_spirv(Shader *shader, WriterOptions options);
/* A module with no code, which declares each of the shader's bindings that has a type. It reports those that it cannot
 * write, and passes over them. */
Words write_declarations(Shader *shader, WriterOptions options);

#endif
