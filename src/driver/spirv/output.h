/* From plain source to a valid SPIR-V module.
 *
 * The source is what dshade would otherwise have written. It is read again, this time from the entry point down, so
 * nothing here knows of derivatives. What the IR holds is written directly; the rest goes through glslang. */
#ifndef DSHADE_DRIVER_SPIRV_OUTPUT_H
#define DSHADE_DRIVER_SPIRV_OUTPUT_H

#include "back/spirv/spirv.h"
#include "front/interface/shader.h"

typedef struct Target Target;

/* What dshade_set_guard was given. */
typedef struct CrashGuard {
    void (*call)(void *data, const char *last_words); /* may be NULL */
    void *data;
    bool has_colour;
} CrashGuard;

typedef struct SpirvOptions {
    const char *entry;
    Stage stage;
    const Target *target; /* NULL for the oldest that suits the stage and has wave operations */
    bool has_lines, disassembles, has_16_bit_types;
    bool prefers_glslang;  /* to the direct route, where both can write the module */
    bool gathers_uniforms; /* glslang makes a block of those of GLSL that stand outside one */
    CrashGuard guard;
} SpirvOptions;

/* `vulkan1.2` and the like; NULL for any other name. */
const Target *target_named(const char *name);

/* With the macros that DXC or glslang would define. Where the source tests one that depends on the stage, this settles
 * the stage in `spirv`. */
Preprocessed *preprocess_for_spirv(Context *context, const char *path, Text text, const PreprocessOptions *options,
                                   SpirvOptions *spirv);

typedef struct SpirvModule {
    Words words; /* none after an error */
    Text output; /* their bytes, or their disassembly */
    Shader *shader;
    WriterOptions options;
    uint32_t vulkan_minor;
} SpirvModule;

/* Source with its derivatives written out, and what that came of. */
typedef struct PlainSource {
    Text text; /* with line directives */
    const Preprocessed *file;
    const SourceMap *map;
    const PreprocessOptions *macros;
    const FrontOptions *front;
} PlainSource;

SpirvModule compile_to_spirv(Context *context, const PlainSource *source, const SpirvOptions *options);

/* A module with no code that declares the file's bindings, used or not, as `module` would have them. No words where
 * `module` has them all itself. It reports nothing. */
Words compile_declarations(const SpirvModule *module);

#endif
