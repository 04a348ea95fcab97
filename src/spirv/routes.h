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

/* Each gives no words, and reports why, where it fails. */
Words write_directly(const Job *job);
Words compile_with_glslang(const Job *job);

#endif
