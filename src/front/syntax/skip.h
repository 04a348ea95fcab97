/* Stepping over tokens by their shape alone. */
#ifndef DSHADE_FRONT_SYNTAX_SKIP_H
#define DSHADE_FRONT_SYNTAX_SKIP_H

#include "front/reader.h"

/* skip.c: each skip_ gives the token after what starts at `at`, without understanding it. */
uint32_t skip_token(const Front *front, uint32_t at);  /* or bracketed group */
uint32_t skip_angles(const Front *front, uint32_t at); /* `at` where they do not close */
uint32_t skip_attributes(const Front *front, uint32_t at);
uint32_t skip_qualifiers(const Front *front, uint32_t at, Qualifiers *found);
uint32_t skip_type_name(const Front *front, uint32_t at);
uint32_t skip_type(const Front *front, uint32_t at);
/* To the next `,` or `;` or closing bracket. */
uint32_t skip_item(const Front *front, uint32_t at);
uint32_t skip_statement(Front *front, uint32_t at);
/* The token that names the next such attribute among tokens [first, end), or 0. */
uint32_t find_attribute(const Front *front, uint32_t first, uint32_t end, Word word);
/* The `=` of the declarator whose name is at `at`, or 0. */
uint32_t find_initializer(const Front *front, uint32_t at);
/* Whether a type stands before the name at `at`. */
bool declares_variable(const Front *front, uint32_t at);
/* The token that ends the scope of the local, parameter or field that is declared at `at`. */
uint32_t end_of_scope(const Front *front, uint32_t at);
/* An assignment, `++` or `--`. */
bool changes_operand(Word word);
/* `operator+` or `operator[]`, whose first token is at `at`. */
Name operator_name(const Front *front, uint32_t at);

/* skim.c */
void skim_file(Front *front);
/* Declares what the declaration at the cursor does in the current, local scope. Of a struct or an enum, it stops after
 * the `}`. */
void skim_local(Front *front);
void skim_instance(Front *front, Decl *instance);

#endif
