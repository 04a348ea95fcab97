/* The types that tokens and declarations stand for. */
#ifndef DSHADE_FRONT_SEMA_TYPES_H
#define DSHADE_FRONT_SEMA_TYPES_H

#include "front/reader.h"

/* built_in_types.c */
void declare_built_in_types(Front *front);
const Type *built_in_type(Front *front, const char *name);

/* types.c */
bool starts_type(Front *front, uint32_t at);
/* Whether all of what starts there is a type, as against `Type.member`. */
bool is_whole_type(Front *front, uint32_t at);
bool names_type(const Decl *decl);
const Type *parse_type_name(Front *front);
/* With `[n]` after it; lengths that are left out are 0. */
const Type *parse_type(Front *front);

const Type *differential_type(Front *front, const Type *type, uint32_t token);
const Type *pair_type(Front *front, const Type *type, uint32_t token);
/* What an undeclared `S_Differential` means, or a bare `Differential` or `This` inside a struct; else NULL. */
const Type *implied_type(Front *front, uint32_t token);

/* lengths.c */
typedef struct Length {
    int64_t count;  /* 0 where it is left out */
    Global *global; /* where the host sets it; else NULL */
} Length;

Length parse_length(Front *front);
const Type *parse_lengths(Front *front, const Type *element);
const Type *array_of(Front *front, const Type *element, Length length, uint32_t token);
/* Of what parse_fixed_value gave; or NULL. */
const Formula *formula_in_file(Front *front, const Value *value);

/* declared_types.c */
/* Of a struct, enum or typedef; or of a variable, as it is declared. */
const Type *decl_type(Front *front, Decl *decl);
Value *enumerator_value(Front *front, Decl *decl);
void check_struct_size(Front *front, const Type *type, uint32_t token);
bool derives_from(const Front *front, const Type *derived, const Type *base);

/* resources.c */
bool names_resource(const Front *front, Name name);
bool names_buffer(const Front *front, Name name);
const Type *parse_resource(Front *front);
/* `name<element>`, or just `name` where that is NULL. */
const Type *resource_named(Front *front, const char *name, const Type *element);

/* references.c */
bool is_reference_block(const Front *front, const Decl *decl);
void make_reference_type(Front *front, Decl *decl);
/* The block behind a buffer reference that is a member of a read-only block, as a global; NULL for any other variable.
 */
Decl *referent_decl(Front *front, Decl *member);
/* That of the first such member of that name, or NULL. */
Decl *referent_named(Front *front, Name name);

/* split_uniforms.c */
/* Gives the global its members, if it is a uniform struct of OpenGL's that holds samplers. */
void split_uniform(Front *front, const Decl *decl);
/* With its members, at any depth, in place of each such struct. */
Decls with_uniforms_split(Front *front, Decls decls);
/* The member that a path such as `material.diffuse` names, or NULL. */
Decl *uniform_member_named(Front *front, const char *path);

#endif
