/* glslang and SPIRV-Tools, for C. The functions know nothing of arenas, so no jump crosses a frame of C++. A build may
 * leave either library out, and then links a stub in its place. */
#ifndef DSHADE_DRIVER_TOOLS_TOOLS_H
#define DSHADE_DRIVER_TOOLS_TOOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ToolStatus { TOOL_DONE, TOOL_REFUSED, TOOL_OUT_OF_MEMORY, TOOL_ABSENT } ToolStatus;

/* What was asked for, or why it was refused. */
typedef struct ToolAnswer {
    ToolStatus status;
    char *bytes; /* from malloc; may be NULL */
    size_t length;
} ToolAnswer;

enum { DEFAULT_GLSL_VERSION = 450 };

typedef struct GlslangRequest {
    const char *code, *path, *entry;
    Stage stage;
    uint32_t vulkan_minor, spirv_version;
    bool is_hlsl, has_lines, has_16_bit_types;
    bool only_preprocesses; /* so the answer is text, and not a module */
    bool gathers_uniforms;
} GlslangRequest;

extern const bool has_glslang;
ToolAnswer run_glslang(const GlslangRequest *request);

typedef struct SpirvBinary {
    const uint32_t *words;
    size_t count;
    uint32_t vulkan_minor;
} SpirvBinary;

/* The layouts that are allowed beyond Vulkan's plain ones. */
typedef struct Leniency {
    bool relaxed_layout, scalar_layout, std430_uniforms;
} Leniency;

ToolAnswer validate_spirv(SpirvBinary module, Leniency leniency);
ToolAnswer disassemble_spirv(SpirvBinary module);

#ifdef __cplusplus
}
#endif

#endif
