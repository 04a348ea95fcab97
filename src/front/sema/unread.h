/* What code may do, told from its tokens alone. This is all that is known of code that dshade cannot read, so each
 * answer errs toward "it may". */
#ifndef DSHADE_FRONT_SEMA_UNREAD_H
#define DSHADE_FRONT_SEMA_UNREAD_H

#include "front/lower/lower.h"

/* A token that may mean a global or a function. */
typedef struct NameUse {
    uint32_t token;
    Decl *decl; /* NULL for a word that the file does not declare, such as a built-in's name */
} NameUse;
typedef VEC(NameUse) NameUses;

/* Those in `range`, and in every function and initializer that it may lead to. */
NameUses names_in_reach(Front *front, TokenRange range);
/* Whether the variable, or the memory behind it, can change while the shader runs. */
bool global_may_change(Front *front, Decl *decl);
/* Empty where the variable has no initializer. */
TokenRange initializer_of(const Front *front, const Decl *decl);

/* NULL where it has none. */
const Reach *initializer_reach(Front *front, const Decl *variable);
/* Once all has been reached: gives a Reach to each function that has no body, and to each initializer. */
void find_reaches(Front *front);
/* Whether the file may hand the resource itself to other code, as against loading from it or storing to it. */
bool may_be_passed_on(Front *front, const Global *resource);

#endif
