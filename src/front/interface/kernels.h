/* Compute entry points, and the attributes of resources. */
#ifndef DSHADE_FRONT_INTERFACE_KERNELS_H
#define DSHADE_FRONT_INTERFACE_KERNELS_H

#include "analysis/effects.h"
#include "front/lower/lower.h"
#include "ir/kernel.h"

/* groups.c */
/* `entry` may be NULL in GLSL. */
GroupShape group_shape(Front *front, const Decl *entry);
/* With 0 for each side that the host sets. */
void fixed_group_size(GroupShape shape, uint32_t size[3]);
/* Of GLSL's last layout that gives it; with no tokens where there is none. */
Site site_of_group_size(const Front *front);
/* An Action on an entry point's Decl: holds any derivative group that it asks for against its size. */
void read_derivative_group(Front *front, void *data);

/* kernels.c */
bool is_entry_point(Front *front, const Function *function);
/* Finds the file's stage, and holds the derivative groups of every entry point against its size. */
void read_entry_points(Front *front);
/* Makes the entry point call `replacement` in place of its body. */
void request_kernel(Front *front, Function *entry, DerivativeKind kind);
void request_validation(Front *front);
/* Once all has been reached: group memory gets twins, and each kernel its list of bindings. */
void finish_kernels(Front *front);

/* gradients.c */
/* Whether it has a twin or a user's rule in it. */
bool may_send_gradients(const Effects *effects);
/* Refuses the globals through which a gradient would pass unseen. */
void check_globals_in_use(Front *front, const Effects *effects, bool is_of_kernel);

/* memory.c */
/* The token of one of `words` before the name, in the declaration or on the block around it; or 0. */
uint32_t find_before_name(const Front *front, const Decl *decl, const char *words);
/* Of a cbuffer, or of a GLSL block with no instance. */
bool is_block_member(const Decl *decl);
Memory *memory_of(Front *front, Decl *decl);

/* twins.c */
void read_twins(Front *front);
void check_twin_is_possible(Front *front, const Decl *decl, uint32_t token);
/* Whether it is `uint` or a vector of that, which may hold the bits of floats. */
bool holds_words(const Type *element);

/* new_twins.c */
/* For --wrt on an entry point, and for group memory. */
void declare_twin(Front *front, Decl *decl);
/* Whether dshade would give it a twin unasked. Words get one only in a kernel that `casts_bits`. */
bool wants_twin(Front *front, const Decl *decl, bool casts_bits);
void declare_marks(Front *front, Decl *decl);

/* That shaders can write; with no `element`, one of bytes. */
const Type *buffer_of(Front *front, const Type *element);

/* views.c */
/* The same layout in integers, with the declarations of any new structs added to `text`; NULL with a fault. */
const Type *view_type(Front *front, Twin *twin, const Type *type, Text *text);
/* Plans the edits that turn the user's own twin into its view. */
void plan_view(Front *front, Twin *twin, const Decl *decl);
bool holds_halves(const Type *type);
/* Whether it is the type of a GLSL block's instance. */
bool is_block(const Front *front, const Type *type);
/* `float name[2]`. */
const char *spell_variable(Front *front, const Type *type, Name name);

#endif
