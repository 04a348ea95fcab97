/* One pass of a kernel: its SPIR-V, and what its report says that it needs. */
#ifndef DSHADE_HOST_MODULE_H
#define DSHADE_HOST_MODULE_H

#include "array.h"
#include "types.h"

#define NONE SIZE_MAX

/* Those up to KIND_INPUT_ATTACHMENT have the numbers of VkDescriptorType. */
typedef enum Kind {
    KIND_SAMPLER,
    KIND_COMBINED,
    KIND_SAMPLED_IMAGE,
    KIND_STORAGE_IMAGE,
    KIND_UNIFORM_TEXELS,
    KIND_STORAGE_TEXELS,
    KIND_UNIFORM_BUFFER,
    KIND_STORAGE_BUFFER,
    KIND_PUSH_CONSTANTS,
    KIND_REFERENCE,
    KIND_INPUT_ATTACHMENT,
    KIND_CONSTANT,
    KIND_INPUT,
    KIND_POSITIONS,
    KIND_INDICES,
    KIND_TARGET,
    KIND_DEPTH,
    KIND_UNKNOWN
} Kind;

/* Of an image, a texel buffer or a target. */
typedef struct Texels {
    const Format *format; /* NULL for any */
    Coding coding;        /* of the numbers that the shader sees */
    size_t channels;      /* that it sees */
    size_t dimensions;    /* 0 for a buffer */
    bool is_arrayed, is_cube, is_multisampled, compares;
} Texels;

/* Each is 0 for the default, or else 1 more than the place of its word. */
typedef struct SamplerState {
    uint8_t filter, address, comparison;
} SamplerState;

/* A twin that is not laid out by the type of what it belongs to. */
typedef enum TwinKind { TWIN_BY_TYPE, TWIN_OF_WORDS, TWIN_OF_TEXELS } TwinKind;

/* What only the derivative of a fragment shader has: each is an image of the frame's size. */
typedef enum FrameRole { FRAME_NONE, FRAME_OUTPUT_TWIN, FRAME_INPUT_TWIN, FRAME_DEPTH_LEFT, FRAME_OWNERS } FrameRole;

/* One array that a pass wants, for one of the kernel's parameters. */
typedef struct Binding {
    const char *name;
    const json_t *item; /* in the report */
    Kind kind;
    size_t parameter;
    bool is_tangent, is_gradient; /* it wants the parameter's tangent, its gradient, or the gradient of its tangent */
    bool is_saved;                /* it wants it as it was before the kernel overwrote it */

    bool reads, writes, must_stay, is_write_once;
    bool is_active; /* the pipeline has a place for it */
    bool is_alias;  /* another block of GLSL at the same binding gives the layout */
    bool is_by_bytes;
    bool is_loop_tape; /* the buffer of --tape, which belongs to no parameter */

    size_t descriptor, offset; /* NONE where it has no descriptor */
    const json_t *type;
    Holding holding;
    Texels texels;
    SamplerState mode; /* that the shader declares */

    TwinKind twin_kind;
    const json_t *primal; /* the item that a twin belongs to */
    const char *member;   /* of a twin that serves a whole block */
    Scalar twin_scalar;
    size_t twin_lanes, twin_stride; /* of each element of a twin, if it is an open array */

    FrameRole frame_role;
    dshade_array *scratch; /* during a draw, what it gets in place of its parameter's array; else NULL */
} Binding;

/* A descriptor or an array of them, or the push constants. Its index is its binding, in set 0. */
typedef struct Descriptor {
    const char *name;
    Kind kind;
    VkDescriptorType type;
    size_t set, number; /* as the report has them */
    size_t block_bytes;
    bool is_array;
    size_t length;       /* NONE where the arguments decide */
    bool has_references; /* whose addresses only the host can put in */
    bool is_declared;    /* by the module */
    size_t first, count; /* of its bindings */
} Descriptor;

/* What a descriptor is given. */
typedef union DescriptorInfo {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
} DescriptorInfo;

typedef VEC(DescriptorInfo) DescriptorInfos;

typedef struct WrittenSet {
    uint64_t batch;
    VkDescriptorSet handle;
    DescriptorInfos infos;
} WrittenSet;

/* The sets that one of the batches in flight may use. The next batch in its place writes them anew. */
typedef struct SetSupply {
    uint64_t batch;
    size_t used;
    VEC(VkDescriptorSet) sets;
} SetSupply;

enum { RECENT_SETS = 4, MOST_PUSH_BYTES = 4096 };

typedef VEC(uint64_t) Key;

/* There is one for each choice of constants, formats and lengths, which its key lists. */
typedef struct Pipeline {
    Key key;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkRenderPass render_pass;
    VkPipeline handle;
    WrittenSet recent[RECENT_SETS];
    size_t set_count;
    SetSupply supplies[BATCHES_IN_FLIGHT];
    VEC(VkDescriptorPool) pools;
    struct Pipeline *next;
} Pipeline;

/* A binding, or one element of it, with what it has in one dispatch. */
typedef struct Bound {
    const Binding *binding;
    const struct Argument *argument;
    dshade_array *array;     /* NULL for a sampler */
    dshade_array *temporary; /* to release */
    dshade_array *owner;     /* that the array stands in for, as its layout is not the twin's */
    Storage *storage;        /* NULL if it is read on the host */
    const Layout *layout;
    const Format *format;
    size_t bytes, channels, owner_stride;
    Storage *block; /* that it is copied to and from, where a buffer has several members */
} Bound;

typedef struct Module {
    dshade_device *device;
    char *report;
    json_t *root;
    const json_t *kernel;        /* its item in the report */
    const struct Module *primal; /* the forward pass, where this is its backward derivative */
    uint32_t *words;             /* as they were given */
    size_t word_count;
    VkShaderModule shader, vertex_shader;
    bool is_fragment, is_hlsl;
    size_t push_bytes;
    VEC(Binding) bindings; /* in the order of their descriptors */
    VEC(Descriptor) descriptors;
    Pipeline *pipelines;
    uint64_t last_batch;

    /* Each dispatch fills these anew. */
    VEC(Bound) bounds;
    VEC(Access) accesses;
    DescriptorInfos infos;
    Key key;
} Module;

static inline bool is_twin(const Binding *binding)
{
    return binding->is_tangent || binding->is_gradient;
}

static inline bool has_texels(const Binding *binding)
{
    return (binding->kind >= KIND_COMBINED && binding->kind <= KIND_STORAGE_TEXELS) ||
           binding->kind == KIND_INPUT_ATTACHMENT || binding->kind == KIND_TARGET || binding->kind == KIND_DEPTH;
}

static inline VkShaderStageFlagBits stage_of(const Module *module)
{
    return module->is_fragment ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT;
}

/* module.c */
/* Reads the report's first kernel, and no more. */
Module *open_module(dshade_device *device, const char *report);
/* The first that the device lacks, of what the report asks for; or NULL. */
const char *first_lack(const Module *module, const char *list);
/* A `foreign` module may have come from another compiler, which keeps what the report calls unused. */
bool finish_module(dshade_kernel *kernel, Module *module, const void *spirv, size_t bytes, bool is_foreign);
void destroy_module(Module *module);

/* bindings.c */
/* For the plain pass, it gives the kernel its parameters too. */
bool read_bindings(dshade_kernel *kernel, Module *module);

#endif
