/* What a name means at some token. */
#ifndef DSHADE_FRONT_SEMA_SCOPES_H
#define DSHADE_FRONT_SEMA_SCOPES_H

#include "front/reader.h"

/* scopes.c */
typedef struct Path {
    Decl *decl; /* NULL where the file does not declare it */
    Name name;
    uint32_t token;
    Scope *within; /* of a qualified name */
    TemplateArguments arguments;
} Path;

Scope *scope_create(Front *front, ScopeKind kind, Scope *parent);
Decl *declare(Front *front, Scope *scope, DeclKind kind, Name name, uint32_t token);
/* What `name` means at `token`; overloads follow by `older`. */
Decl *lookup(Front *front, Name name, uint32_t token);
Decl *lookup_in(Front *front, const Scope *scope, Name name, uint32_t token);
Path parse_path(Front *front);
/* The struct that `scope` is, or is in; or NULL. */
Decl *enclosing_struct(const Scope *scope);
bool is_local(const Scope *scope);
/* `decl` may be NULL. */
bool is_variable(const Decl *decl);
/* As the top of the file spells it. */
Name qualified_name(Front *front, const Decl *decl);
/* Moves to `token` of the decl's declaration, and gives the state to go back to. */
State visit(Front *front, const Decl *decl, uint32_t token);
void note_reached(Front *front, const Decl *decl);

/* suggest.c */
/* Of a function that neither the file nor ir/built_in_table.h has, only the name tells what it may do. */
bool names_unknown_wave_operation(Name name);
bool names_unknown_barrier(Name name);
_Noreturn void fail_undeclared(Front *front, const Path *path, const char *what);
void suggest(Front *front, Name wrong, Names candidates);

#endif
