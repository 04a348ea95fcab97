/* From tokens to IR: finds what the file and the options ask for, and lowers just the declarations that it reaches. */
#ifndef DSHADE_FRONT_FRONT_H
#define DSHADE_FRONT_FRONT_H

#include "base/stage.h"
#include "front/source_map.h"
#include "ir/interface.h"
#include "ir/sampler.h"
#include "pp/preprocess.h"

typedef VEC(const char *) Strings;

/* DXC's -fvk-t-shift and its kin: for Vulkan, the registers of that bank and space count from `amount`. */
typedef struct RegisterShift {
    char bank;
    int64_t amount, space; /* the space is UNSAID for all */
} RegisterShift;

typedef struct SamplerOption {
    const char *name; /* `*` for every sampler that has no mode */
    SamplerMode mode;
} SamplerOption;

typedef struct FrontOptions {
    Strings forward, backward, checked; /* `noise` or `noise(vec3)` */
    Strings wrt, no_diff;
    Strings with_edges, pixels; /* the two parts of each --edges */
    VEC(SamplerOption) samplers;
    const char *entry; /* that --entry names, or NULL */
    Stage stage;       /* as the options or the file's name say */
    bool validate;
    bool has_overdraw;
    bool has_tape;
    bool is_header;           /* the output has only the derivatives, so the file stays as it is */
    MatrixOrder matrix_order; /* of HLSL matrices that are not marked, by -Zpr or -Zpc; else ORDER_INHERITED */
    VEC(RegisterShift) shifts;
    int64_t twin_set; /* the set and the space of the buffers that dshade declares */
    bool has_twin_set;
    bool for_spirv;             /* the output goes on to src/spirv, which can express more than text can */
    bool has_no_loose_uniforms; /* each of GLSL's that stands outside a block is a block by itself, as Vulkan needs */
} FrontOptions;

/* Adds the functions that `checked` names to `*checked`. */
SourceMap *read_module(Context *context, const Preprocessed *file, const FrontOptions *options, Functions *checked);

#endif
