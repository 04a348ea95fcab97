/* The two ways to a module. */
#ifndef DSHADE_SPIRV_ROUTES_H
#define DSHADE_SPIRV_ROUTES_H

#include "spirv/assembly.h"
#include "spirv/spirv.h"

struct Target {
    const char *name;
    uint32_t vulkan_minor, version;
};

typedef struct Job {
    Context *context;
    const Preprocessed *file;
    Shader *shader;
    SpirvOptions options; /* with nothing left open */
} Job;

/* The one that the options name, or else the default for the stage. */
const Target *target_for(const SpirvOptions *options, Stage stage);
bool names_16_bit_type(const Preprocessed *file);
/* Those of `names` that glslang defines as macros. The job needs no shader. */
Strings defined_by_glslang(const Job *job, Strings names);

/* Each gives no words, and reports why, where it fails. */
Words write_directly(const Job *job);
Words compile_with_glslang(const Job *job);

#endif
