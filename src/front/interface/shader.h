/* A whole shader in plain source, read for SPIR-V: the IR of its entry point and of all that this reaches, and what
 * the declarations say that the IR has no place for. */
#ifndef DSHADE_FRONT_INTERFACE_SHADER_H
#define DSHADE_FRONT_INTERFACE_SHADER_H

#include "front/front.h"
#include "ir/interface.h"

struct Decl;
struct Front;

/* What read_shader gives is the first field of this. */
typedef struct ShaderSource {
    Shader shader;
    struct Front *front;
    TokenRange entry;
} ShaderSource;

/* The one that an HLSL function's own attributes and semantics show. */
Stage hlsl_stage(struct Front *front, const struct Decl *entry);
/* The one that is `given`, or else that the source shows. `entry` may be NULL in GLSL. */
Stage find_stage(struct Front *front, const struct Decl *entry, Stage given);

/* The one that the source shows for the function `entry`. It may report errors. */
Stage stage_of_entry(Context *context, const Preprocessed *file, const char *entry);

/* NULL, with an error, where the file has no such entry point, or neither it nor `stage` tells the stage. */
Shader *read_shader(Context *context, const Preprocessed *file, const char *entry, Stage stage,
                    const FrontOptions *options);

/* Fills in `bindings` and `placings` for all that the file declares, even where the IR does not hold the shader. A
 * binding whose type cannot be read has none. False after an error. */
bool read_all_bindings(Shader *shader);

/* Reports each thing in an HLSL shader that glslang would compile to a wrong result. */
void report_glslang_pitfalls(const Shader *shader);

#endif
