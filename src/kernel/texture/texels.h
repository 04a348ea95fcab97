/* Textures, and the places of their texels in a twin. */
#ifndef DSHADE_KERNEL_TEXTURE_TEXELS_H
#define DSHADE_KERNEL_TEXTURE_TEXELS_H

#include "ir/lookup.h"
#include "kernel/state.h"

typedef struct Texture {
    Global *global;
    Global *sampler; /* the same, for a combined one; NULL for none */
    uint32_t dimensions;
    const Type *texel;
} Texture;

/* With no global where `handle` is not a 1D, 2D or 3D texture that is a global. */
Texture texture_of(Kernels *kernels, Value *handle);
/* Converted to that scalar; NULL where the lookup has no such part. */
Value *cloned_part(const Cloner *cloner, LookupPart part, Scalar scalar);
Value *build_texture_size(Kernels *kernels, Builder *builder, Texture texture, Value *level);
/* Whether the language can ask for it. If not, a texture is taken to have all levels. */
bool can_count_levels(const Kernels *kernels);
Value *build_level_count(Kernels *kernels, Builder *builder, Texture texture);
Value *build_fetch(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);
/* Row by row, slice by slice and level by level. */
Value *build_texel_number(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);
Value *build_texel_exists(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);

/* A load or a store of one texel, in terms of the source. */
typedef struct TexelUse {
    Texture texture;
    LookupPart position, level;
    Value *lane, *stored; /* each may be NULL */
} TexelUse;

/* With no texture where `inst` is no such use. */
TexelUse texel_use(Kernels *kernels, const Inst *inst);
/* In ints, as is `*level`. */
Value *cloned_position(const Cloner *cloner, TexelUse use, Value **level);

#endif
