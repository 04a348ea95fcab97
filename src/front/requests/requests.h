/* What the parts that read requests share. reader.h has what the rest of the front end calls. */
#ifndef DSHADE_FRONT_REQUESTS_REQUESTS_H
#define DSHADE_FRONT_REQUESTS_REQUESTS_H

#include "front/lower/lower.h"

/* flags.c */
/* Each once. A text that names none is reported, and left out. */
Functions functions_named(Front *front, const char *flag, Strings texts);
/* Gives up unless the text names just one. */
Function *one_function_named(Front *front, const char *flag, const char *text);
void read_no_diff(Front *front);
bool takes_exactly(Front *front, Decl *decl, Operands arguments);
void add_once(Front *front, Functions *functions, Function *function);

/* wrt.c */
void read_wrt(Front *front, Functions primals);

/* gradients.c */
/* Whether a parameter or the result carries one. */
bool has_gradients(Front *front, const Function *primal, DerivativeKind kind);

#endif
