/* The two ways to a module. */
#ifndef DSHADE_DRIVER_SPIRV_ROUTES_H
#define DSHADE_DRIVER_SPIRV_ROUTES_H

#include "back/spirv/spirv.h"
#include "driver/spirv/output.h"
#include "driver/tools/tools.h"

struct Target {
    const char *name;
    uint32_t vulkan_minor, version;
};

typedef struct Job {
    Context *context;
    const Preprocessed *file;
    Shader *shader;
    SpirvOptions options;  /* with nothing left open */
    Diagnostics obstacles; /* why the shader was not written directly */
} Job;

/* The one that the options name, or else the default for the stage. */
const Target *target_for(const SpirvOptions *options, Stage stage);
/* Whether the source has one of the names. */
bool uses_any(const Job *job, const char *names);
bool names_16_bit_type(const Preprocessed *file);
/* Those of `names` that glslang defines as macros. The job needs no shader. */
Strings defined_by_glslang(const Job *job, Strings names);

WriterOptions writer_options(const Job *job);
/* Copies its bytes into the arena, and frees them. A tool that ran out of memory ends the run. */
Text take_answer(Context *context, ToolAnswer answer);
/* Puts the obstacles before the errors of glslang's route, which start after the first `kept` diagnostics. */
void put_obstacles_first(const Job *job, size_t kept);

/* Gives no words, and reports why, where it fails. */
Words compile_with_glslang(const Job *job);
/* Changes glslang's module of HLSL in place, or reports why that cannot be done. */
void conform_to_dxc(const Job *job, Words module);

/* extension_stand_ins.c */
/* The word that glslang is to see for a word of GLSL. */
const char *stand_in_for(const char *word);
Words replace_stand_ins(const Job *job, Words module);
void add_without_stand_ins(const Job *job, const char *disassembly, Text *output);

#endif
