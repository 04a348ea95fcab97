/* Reads from a finished SPIR-V module all that a host needs in order to run it. Since it is the module that is read,
 * the answer holds for whichever route wrote it. */
#ifndef DSHADE_BACK_REFLECT_REFLECT_H
#define DSHADE_BACK_REFLECT_REFLECT_H

#include "back/reflect/index.h"

typedef enum HostShapeKind {
    HOST_SCALAR,
    HOST_VECTOR,
    HOST_MATRIX,
    HOST_ARRAY,
    HOST_STRUCT,
    HOST_REFERENCE
} HostShapeKind;

typedef struct HostShape HostShape;

typedef struct HostMember {
    const char *name;
    const HostShape *shape;
    uint32_t offset;
    int64_t location; /* in a block of inputs or outputs; else UNSAID */
} HostMember;

/* A type, with its place in memory. Outside buffers, the sizes, strides and offsets mean nothing. */
struct HostShape {
    HostShapeKind kind;
    const char *scalar; /* "float32", "uint8", "bool" and so on, of a scalar, vector or matrix */
    uint32_t scalar_size;
    uint64_t size;            /* up to its last byte, where each array of unknown length is empty */
    int64_t length;           /* of a vector or an array; UNSAID where the host decides it */
    int64_t length_id;        /* the specialization constant that is the length, or UNSAID */
    bool is_specialized;      /* the length depends on specialization constants */
    uint32_t stride;          /* of an array */
    const HostShape *element; /* likewise */
    uint32_t rows, columns, row_stride, column_stride; /* as the source's language counts them */
    VEC(HostMember) members;
    const char *name; /* of a struct, or of the one that a reference leads to */
    Id referent;
};

/* X(name, the report's word for it, the device feature for indexing an array of them at run time) */
#define DESCRIPTORS(X)                                                                                                 \
    X(UNIFORM_BUFFER, "uniform_buffer", "shaderUniformBufferArrayDynamicIndexing")                                     \
    X(STORAGE_BUFFER, "storage_buffer", "shaderStorageBufferArrayDynamicIndexing")                                     \
    X(PUSH_CONSTANTS, "push_constants", NULL)                                                                          \
    X(SAMPLER, "sampler", "shaderSampledImageArrayDynamicIndexing")                                                    \
    X(SAMPLED_IMAGE, "sampled_image", "shaderSampledImageArrayDynamicIndexing")                                        \
    X(COMBINED, "combined_image_sampler", "shaderSampledImageArrayDynamicIndexing")                                    \
    X(STORAGE_IMAGE, "storage_image", "shaderStorageImageArrayDynamicIndexing")                                        \
    X(UNIFORM_TEXELS, "uniform_texel_buffer", "shaderUniformTexelBufferArrayDynamicIndexing")                          \
    X(STORAGE_TEXELS, "storage_texel_buffer", "shaderStorageTexelBufferArrayDynamicIndexing")                          \
    X(INPUT_ATTACHMENT, "input_attachment", "shaderInputAttachmentArrayDynamicIndexing")                               \
    X(ACCELERATION_STRUCTURE, "acceleration_structure", NULL)

typedef enum DescriptorKind {
#define X(name, ...) DESCRIPTOR_##name,
    DESCRIPTORS(X)
#undef X
} DescriptorKind;

enum { USE_READS = 1, USE_WRITES = 2 };

/* What the module's code may do to a variable. */
typedef struct Usage {
    unsigned whole;
    unsigned *members;      /* of a block or an array of blocks */
    bool is_compared;       /* by a sampler, as a shadow map is */
    bool has_varying_index; /* into an array of descriptors */
} Usage;

/* A variable that the host supplies. */
typedef struct Descriptor {
    DescriptorKind kind;
    const char *name; /* of the variable, or of a block that has no instance */
    int64_t set, binding, attachment;
    const HostShape *array; /* where it is an array of descriptors, that with no element; else NULL */
    const HostShape *shape; /* of a block; or the scalar of an image's texels; or NULL */
    bool has_no_instance, is_read_only;
    const char *counted;   /* of a counter, the name of its buffer */
    const uint32_t *image; /* its OpTypeImage, or NULL */
    Usage use;
} Descriptor;

/* An input or an output of the stage. */
typedef struct Port {
    const char *name;
    const HostShape *shape;
    int64_t built_in, location, component, index;
    unsigned interpolation; /* VARIES_FLAT and so on */
} Port;

typedef struct SpecializationConstant {
    const char *name;
    uint32_t id;
    const HostShape *shape;
    uint64_t bits; /* of its default */
} SpecializationConstant;

/* A block that buffer references lead to. */
typedef struct Referent {
    Id id;
    const HostShape *shape;
    bool is_read_only;
} Referent;

typedef VEC(Descriptor) Descriptors;
typedef VEC(Port) Ports;
typedef VEC(const char *) NameList;

/* By Vulkan's names. */
typedef struct DeviceNeeds {
    NameList features, extensions, subgroup_operations;
    Words capabilities;
} DeviceNeeds;

typedef struct Reflection {
    Descriptors descriptors;
    VEC(Referent) referents;
    VEC(SpecializationConstant) constants;
    Ports inputs, outputs;
    bool has_groups;
    int64_t group_size[3], group_size_ids[3];
    DeviceNeeds needs;
} Reflection;

void add_feature(Arena *arena, DeviceNeeds *needs, const char *feature);

Reflection *reflect(Arena *arena, Words module, Language language);

#endif
