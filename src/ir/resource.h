/* What a resource's type says. The front end decodes it from the type's name, and no later stage reads that name. */
#ifndef DSHADE_IR_RESOURCE_H
#define DSHADE_IR_RESOURCE_H

#include <stdint.h>

#include "base/dialect.h"

typedef struct Type Type;

typedef enum ResourceKind {
    RESOURCE_NONE, /* the type is no resource */
    RESOURCE_STRUCTURED,
    RESOURCE_APPEND, /* a structured buffer that is appended to, or consumed */
    RESOURCE_BYTES,
    RESOURCE_TYPED_BUFFER, /* HLSL's, which is indexed like an array. GLSL's is a texture of DIMENSION_BUFFER. */
    RESOURCE_TEXTURE,      /* or, if it is writable, an image */
    RESOURCE_COMBINED,     /* a texture with its sampler */
    RESOURCE_SUBPASS_INPUT,
    RESOURCE_SAMPLER,
    RESOURCE_ACCELERATION_STRUCTURE,
    RESOURCE_ATOMIC_COUNTER,
    RESOURCE_REFERENCE, /* GLSL's buffer reference: a value like a number, whose one element is its block */
} ResourceKind;

typedef enum Dimension {
    DIMENSION_NONE,
    DIMENSION_1D,
    DIMENSION_2D,
    DIMENSION_3D,
    DIMENSION_CUBE,
    DIMENSION_RECT,
    DIMENSION_BUFFER,
    DIMENSION_EXTERNAL, /* a video frame, in OpenGL ES */
} Dimension;

typedef enum ResourceAccess {
    RESOURCE_IS_READ,
    RESOURCE_IS_WRITTEN,
    RESOURCE_IS_ORDERED, /* written too, by one pixel at a time in the rasterizer's order */
} ResourceAccess;

/* The range that a store clamps to, where HLSL's type gives one. */
typedef enum Norm { NORM_NONE, NORM_UNSIGNED, NORM_SIGNED } Norm;

typedef struct ResourceType {
    ResourceKind kind;
    Dimension dimension;
    ResourceAccess access;
    Norm norm;
    bool is_arrayed, is_multisampled;
    bool is_shadow;    /* a sampler, or a combined one, that compares */
    const Type *texel; /* what a sample or a load gives, of a texture or a typed buffer; else NULL */
} ResourceType;

/* Whether a value of one may stand for the other: they are one type, or resources that differ only in their norm or
 * their spelling, as `Texture2D` and `Texture2D<unorm float4>` do. */
bool types_agree(const Type *a, const Type *b);

/* One of HLSL's buffers. GLSL's are blocks. */
bool type_is_buffer(const Type *type);
bool type_is_by_bytes(const Type *type);
/* A texture, an image or a subpass input, with or without a sampler. */
bool type_is_texture(const Type *type);
/* Whether a texture has levels of detail, however many. */
bool type_has_levels(const Type *type);

/* The lanes of the coordinates at which a texture is sampled, without the layer: 3 for a cube's direction. */
uint32_t coordinate_lanes(const Type *type);
/* The lanes of its size, with the number of layers. An index of a texture or a buffer has as many. */
uint32_t size_lanes(const Type *type);
/* Whether GLSL's textureLod takes that shadow sampler. */
bool shadow_takes_level(const Type *type);

#endif
