/* The Function or the Global of a declaration, and the rules that users give functions. */
#ifndef DSHADE_FRONT_SEMA_DEFINITIONS_H
#define DSHADE_FRONT_SEMA_DEFINITIONS_H

#include "front/reader.h"

/* functions.c */
Signature *signature_of(Front *front, Decl *decl);
/* NULL, with no message, where it is not understood. */
Signature *try_signature(Front *front, Decl *decl);
bool takes_object(const Decl *function);
Function *function_of(Front *front, Decl *decl);
/* The token of an attribute on any of its declarations, or 0. */
uint32_t function_attribute(const Front *front, const Decl *definition, Word word);
const char *spell_function(const Front *front, Name name, const Function *function);
/* The scope that declares it, or its template. */
const Scope *home_of(const Decl *decl);

/* globals.c */
bool is_specialization_constant(const Front *front, const Decl *decl);
Global *global_of(Front *front, Decl *decl);
/* With what its initializer says of it: an array's length, or all of a `let`. */
const Type *variable_type(Front *front, Decl *decl);
/* NULL, with no error, where it cannot be read. */
const Type *try_variable_type(Front *front, Decl *decl);
bool is_qualified(const Decl *decl, Word qualifier);
Storage storage_of(const Front *front, const Decl *decl);
/* The value of a `const` variable, as far as it folds; NULL for any other. */
Value *constant_value(Front *front, Decl *decl);
void lower_global_initializer(Front *front, Decl *decl);

/* rules.c */
void index_rules(Front *front);
void link_rules(Front *front, Function *function);
/* The last name in the parentheses after `attribute`, before any template arguments. */
uint32_t target_of(const Front *front, uint32_t attribute);
bool has_rule(const Function *function);
void check_rules(Front *front);

#endif
