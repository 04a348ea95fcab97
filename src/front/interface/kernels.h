/* Entry points, and the attributes of resources. */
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
const Formula *threads_in_group(Front *front, GroupShape shape);
/* Of GLSL's last layout that gives it; with no tokens where there is none. */
Site site_of_group_size(const Front *front);
/* Checks an entry point's derivative group against its group's size. `data` is its Decl. */
void read_derivative_group(Front *front, void *data);

/* kernels.c */
/* Of a compute or a fragment shader. The second is a plain function where [Differentiable] asks for it. */
bool is_entry_point(Front *front, Function *function);
/* Finds the file's stage, and holds the derivative groups of every entry point against its size. */
void read_entry_points(Front *front);
/* Whether the file is known to have just one entry point. */
bool is_one_shader(const Front *front);
/* Makes the entry point call `replacement` in place of its body. */
void request_kernel(Front *front, Function *entry, DerivativeKind kind);
void request_validation(Front *front);
/* To the text of an HLSL entry point, after its others. */
void add_entry_parameter(Front *front, const Decl *decl, Param param, const char *semantic, bool is_first);
/* Once all has been reached: group memory gets twins, and each kernel its list of bindings. */
void finish_kernels(Front *front);

/* hidden_built_ins.c */
/* Renames each global that hides a built-in that twins may need, where the printer has no way around it. */
void uncover_built_ins(Front *front);

/* aliases.c */
/* Its effects, once each buffer that it knows by several names has one main declaration. */
Effects effects_on_buffers(Front *front, const Function *function);
/* Another declaration at its binding that has a twin, or NULL. */
const Global *twinned_alias(Front *front, const Global *global);

/* appends.c */
/* Sets Memory.appended_at. */
void find_appends(Front *front, const Kernel *kernel);
void warn_of_append(Front *front, const Global *global);

/* gradients.c */
/* Whether it has a twin or a user's rule in it. */
bool may_send_gradients(const Effects *effects);
/* Fills kernel->initialized. */
void choose_initializers(Front *front, Kernel *kernel, const Effects *effects);
/* Refuses the globals through which a gradient would pass unseen. */
void check_globals_in_use(Front *front, const Effects *effects, bool is_of_kernel);

/* memory.c */
/* The token of one of `words` before the name, in the declaration or on the block around it; or 0. */
uint32_t find_before_name(const Front *front, const Decl *decl, const char *words);
/* Of a cbuffer, or of a GLSL block with no instance. */
bool is_block_member(const Decl *decl);
Memory *memory_of(Front *front, Decl *decl);

/* samplers.c */
/* Of a global that the host binds. */
SamplerMode sampler_mode_of(Front *front, const Decl *decl);
/* An Action: holds each --sampler against the file, and finds the module's common mode. */
void read_sampler_options(Front *front, void *unused);

/* twins.c */
void read_twins(Front *front);
/* Its matrices lie as those of `like` do. */
Twin *create_twin(Front *front, Global *global, const Decl *like);
TwinSite *add_twin_site(Front *front, Twin *twin, const Decl *like);
/* A member of the cbuffer or block that is called `name` and has no instance; or NULL. */
Decl *member_of_block(Front *front, Name name);
void check_twin_is_possible(Front *front, const Decl *decl, uint32_t token);
/* Whether it is `uint` or a vector of that, which may hold the bits of floats. */
bool holds_words(const Type *element);

/* new_twins.c */
/* For --wrt on an entry point, and for group memory. */
void declare_twin(Front *front, Decl *decl);
/* One for all the floats of the cbuffer, or the block with no instance, that `member` is in. */
void declare_block_twin(Front *front, const Decl *member);
/* Whether it holds floats; or, if it `takes_words`, integers that may hold them. */
bool can_carry_gradients(const Type *type, bool takes_words);
/* Whether dshade would give it a twin unasked. Words get one only in a kernel that `casts_bits`. */
bool wants_twin(const Decl *decl, bool casts_bits);
/* For a resource of integers: see Twin.is_tentative. */
void declare_tentative_twin(Front *front, Decl *decl);
/* For group memory, if it holds floats or words. */
void declare_group_twin(Front *front, Decl *decl);
/* Its name and its binding, for a note. */
const char *twin_place(Front *front, const Twin *twin);
void declare_marks(Front *front, Decl *decl);
/* For --tape, if there is a backward compute kernel. It takes the last binding. */
void declare_tape_buffer(Front *front);

/* saved.c */
void read_saved_copies(Front *front);
/* An Action on a backward Kernel, once all twins have their numbers. */
void declare_saved_copies(Front *front, void *data);

/* twin_uses.c */
void note_own_twin(Front *front, Twin *twin, const Decl *decl);
/* For each token of a passage that is surveyed, with its scope as the current one. */
void note_twin_mention(Front *front, uint32_t at);

/* root_signatures.c */
/* Once all twins are there. */
void read_root_signatures(Front *front);

#endif
