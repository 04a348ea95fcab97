/* Changes tokens after preprocessing, as if a macro stood in the place of each. So later stages read the new tokens,
 * messages show the user's own text, and the output has the new text. */
#ifndef DSHADE_PP_RESPELL_H
#define DSHADE_PP_RESPELL_H

#include "pp/preprocess.h"

/* Why a token has no other spelling, though it needs one. */
typedef struct Refusal {
    const char *what, *way_out;
} Refusal;

typedef struct Respelling {
    const char *text; /* NULL where the token stays */
    const Refusal *refusal;
} Respelling;

/* `changes` has one for each token. The tokens get new numbers. */
void respell(Context *context, Preprocessed *file, const Respelling *changes);

#endif
