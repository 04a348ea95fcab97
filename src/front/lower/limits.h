/* Refusals of functions that are too long or too deep. docs/limits.md has the numbers. */
#ifndef DSHADE_FRONT_LOWER_LIMITS_H
#define DSHADE_FRONT_LOWER_LIMITS_H

#include "front/reader.h"

void check_body_length(Front *front, const Decl *definition);

/* For what finish_source_form gave. */
_Noreturn void fail_too_deep(Front *front, const Inst *branch);

/* Each once all that is reached has been lowered. */
void check_derivative_limits(Front *front);
void check_entry_limits(Front *front, const Function *entry);

#endif
