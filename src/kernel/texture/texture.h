/* Gradients through textures.
 *
 * A lookup stays as the user wrote it, so a derivative has the values, and takes the branches, that the shader does.
 * Only its slopes come from a model: the filter written out as a function of single texels, which diff/ treats like any
 * other code. A model that no gradient passes through leaves no trace in the output. */
#ifndef DSHADE_KERNEL_TEXTURE_TEXTURE_H
#define DSHADE_KERNEL_TEXTURE_TEXTURE_H

#include "kernel/state.h"

/* A texture in use, at the cursor of a builder. */
typedef struct Texture {
    Kernels *kernels;
    Builder *builder;
    Value *handle;  /* in GLSL, with its sampler if the lookup has one */
    Value *sampler; /* HLSL's, where the model needs it; else NULL */
    SamplerMode mode;
} Texture;

/* helpers.c */
/* The global that the handle comes from, and its indices if that is an array. With no global for any other handle. */
Access texture_access(Kernels *kernels, Value *handle);
Twin *twin_of_texture(Texture texture);
/* The value, as a variable of that name. */
Value *as_variable(Texture texture, Value *value, const char *name);
/* Of the same type as `like`. */
Value *number_like(Texture texture, const Value *like, double number);
/* A part may be NULL, and is then left out. */
Value *build_vector(Texture texture, Values parts);
Value *first_lanes(Texture texture, Value *vector, uint32_t count);

enum { MOST_HELPER_ARGUMENTS = 9 };

/* A part of a model that the output has as a function. */
typedef struct Helper {
    const char *stem, *comment; /* the texture's name follows the stem */
    const char *names[MOST_HELPER_ARGUMENTS];
    Value *(*define)(Texture texture, Value *const *arguments);
    bool is_shared; /* by all textures: it looks at none, nor at a mode */
} Helper;

/* An argument may be NULL, and is then NULL to `define` too. */
Value *call_helper(Texture texture, const Helper *helper, Values arguments);

/* grid.c */
/* One texel. The position is in ints, with the layer last; a cube's faces count as layers. */
typedef struct Texel {
    Value *position;
    Value *level, *sample; /* each is NULL for 0 */
} Texel;

/* The lanes of a position before the layer. */
uint32_t plane_lanes(const Type *type);
/* How many there are along each lane of a position. `level` is NULL for 0, here and below. */
Value *build_extent(Texture texture, Value *level);
/* Whether the language can ask for it. If not, a texture is taken to have all levels. */
bool can_count_levels(const Kernels *kernels);
Value *build_level_count(Texture texture);
/* The number of that level's first texel in a twin. */
Value *build_level_start(Texture texture, Value *level);
/* From that start. */
Value *build_number_in_level(Texture texture, Texel texel);
Value *build_texel_number(Texture texture, Texel texel);
Value *build_texel_exists(Texture texture, Texel texel);

/* texels.c */
/* The texel's type, in floats. */
const Type *wide_texel(Texture texture);
/* It is 0, and has the gradient of the texel with that number in the twin. */
Value *build_twin_term(Texture texture, Value *number);
/* Converted to that scalar; NULL where the lookup has no such part. */
Value *cloned_part(const Cloner *cloner, LookupPart part, Scalar scalar);

/* A load or a store of one texel, in terms of the source. */
typedef struct TexelUse {
    Value *handle; /* NULL where the instruction is no such use */
    LookupPart position, offset, level, sample;
    Value *lane, *stored; /* each may be NULL */
} TexelUse;

/* Of a texture of floats; and of one of integers. */
TexelUse texel_use(Kernels *kernels, const Inst *inst);
TexelUse integer_texel_use(Kernels *kernels, const Inst *inst);
Texture cloned_texture(Kernels *kernels, const Cloner *cloner, Value *handle);
Texel cloned_texel(Texture texture, const Cloner *cloner, TexelUse use);

/* cubes.c */
Value *build_cube_face(Texture texture, Value *direction);
/* From 0 to 1 along each side of the face. */
Value *build_face_coordinates(Texture texture, Value *direction, Value *face);
/* How far those move when the direction moves by `step`. */
Value *build_face_step(Texture texture, Value *direction, Value *face, Value *step);
/* The column, row and face of a texel that may lie just beyond one edge of its face. */
Value *build_across_edge(Texture texture, Value *position, Value *face, Value *side);
/* The direction of the centre of the texel at that column, row and face. */
Value *build_cube_direction(Texture texture, Value *texel, Value *side);

/* filters.c */
/* What a filter is asked for in one level. All but the coordinates may be NULL. */
typedef struct TexelFootprint {
    Value *coordinates, *layer, *level, *offset, *reference;
} TexelFootprint;

/* The value of the filter. */
Value *build_filtered(Texture texture, TexelFootprint at);
/* That channel of the four texels that a gather takes from level 0. `channel` is NULL for the first. */
Value *build_gathered(Texture texture, TexelFootprint at, Value *channel);

/* levels.c */
/* What chooses among the levels. Each may be NULL; the level is 0 where it and the steps are. */
typedef struct LevelChoice {
    Value *level, *steps[2], *bias, *least;
} LevelChoice;

/* How far the coordinates move from one pixel to the next. */
Value *build_pixel_step(Texture texture, Value *coordinates, int axis);
/* Before it is clamped to the levels that there are. */
Value *build_level(Texture texture, Value *coordinates, LevelChoice choice);
Value *build_clamped_level(Texture texture, Value *level);
/* The value of the filter, over the levels that it takes. `at` has no level. */
Value *build_sample(Texture texture, TexelFootprint at, LevelChoice choice);

#endif
