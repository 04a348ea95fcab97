/* What the host binds, decoded once from the declarations: first the numbers of all, and then the type and the layout
 * of each that is needed. */
#ifndef DSHADE_FRONT_INTERFACE_BINDINGS_H
#define DSHADE_FRONT_INTERFACE_BINDINGS_H

#include "front/interface/qualifiers.h"

/* A binding with its declarations. */
typedef struct Declared {
    Binding binding;
    Decls members; /* the globals of a block with no instance; or else the one variable */
    bool is_block, is_read;
    TokenRange head, tail;
} Declared;

typedef struct FileBindings {
    Front *front;
    VEC(Declared *) all;
    Map declared;    /* by Decl */
    Declared *loose; /* HLSL's globals outside any cbuffer */
    Map placings;    /* from a struct in a buffer to a Placing for each field */
    /* For SPIR-V, whatever a declaration says must be obeyed, so what is not understood is an error. */
    bool is_strict;
    int64_t next_number, next_register; /* for the next buffer that dshade declares; UNSAID before the first */
    int64_t own_spaces; /* how many of those buffers are open arrays, which each take a register space */
} FileBindings;

/* bindings.c */
/* With their numbers, but not yet their types. They are read the first time. */
FileBindings *file_bindings(Front *front);
/* In order of declaration. */
Decls all_globals(Front *front);
void sort_by_place(Decls decls);
/* Whether the host supplies a global through a binding, a block or push constants. */
bool is_bound(const Front *front, const Decl *decl);
/* The number after the letters of `t3` or `space1`. */
int64_t register_number(Front *front, uint32_t token);

/* layouts.c */
/* That of a bound global, with its type and its layout. */
Declared *binding_of(Front *front, const Decl *variable);
/* Of the matrices in a global whose own fields do not say. */
MatrixOrder order_in_memory(Front *front, const Decl *variable);
void read_layout(FileBindings *file, Declared *declared);
void place_struct(FileBindings *file, const Type *type);
void refuse_unknown_length(Front *front, const Decl *decl);

/* free_bindings.c */
/* For a buffer that dshade declares: a number and a register that nothing has, and that move nothing else.
 * `count` is that of its descriptors, or 0 where the host decides it. */
Binding *new_binding(Front *front, Name name, const Type *type, int64_t count);

/* origins.c */
void read_origins(Front *front, Shader *shader);

#endif
