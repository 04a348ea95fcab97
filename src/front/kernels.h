/* Compute entry points, and the attributes of resources. */
#ifndef DSHADE_FRONT_KERNELS_H
#define DSHADE_FRONT_KERNELS_H

#include "front/lower.h"
#include "ir/kernel.h"

/* kernels.c */
bool is_entry_point(Front *front, const Function *function);
/* Holds the derivative groups of every entry point against its size. */
void check_derivative_groups(Front *front);
/* Makes the entry point call `replacement` in place of its body. */
void request_kernel(Front *front, Function *entry, DerivativeKind kind);
void request_validation(Front *front);
/* Once all has been reached: group memory gets twins, and each kernel its list of bindings. */
void finish_kernels(Front *front);

/* twins.c */
/* The token of attribute `name` on the declaration, or on the block around it; or 0. */
uint32_t find_kernel_attribute(const Front *front, const Decl *decl, const char *name);
Memory *memory_of(Front *front, Decl *decl);
void read_twins(Front *front);
/* For --wrt on an entry point, and for group memory. */
void declare_twin(Front *front, Decl *decl);
void declare_marks(Front *front, Decl *decl);
Name unused_name(Front *front, const char *stem);

/* views.c */
/* The same layout in integers, with the declarations of any new structs added to `text`; NULL with a fault. */
const Type *view_type(Front *front, Twin *twin, const Type *type, Text *text);
/* Plans the edits that turn the user's own twin into its view. */
void plan_view(Front *front, Twin *twin, const Decl *decl);
bool holds_halves(const Type *type);

#endif
