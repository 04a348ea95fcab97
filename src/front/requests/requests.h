/* What the parts that read requests share. reader.h has what the rest of the front end calls. */
#ifndef DSHADE_FRONT_REQUESTS_REQUESTS_H
#define DSHADE_FRONT_REQUESTS_REQUESTS_H

#include "analysis/effects.h"
#include "front/lower/lower.h"

/* flags.c */
/* Each once. A text that names none is reported, and left out. */
Functions functions_named(Front *front, const char *flag, Strings texts);
/* Gives up unless the text names just one. */
Function *one_function_named(Front *front, const char *flag, const char *text);
void read_no_diff(Front *front);
void read_edge_flags(Front *front);
bool takes_exactly(Front *front, Decl *decl, Operands arguments);
void add_once(Front *front, Functions *functions, Function *function);

/* wrt.c */
void read_wrt(Front *front, Functions primals);

/* edges.c */
/* An Action on the definition of a function that has been reached. */
void read_edges(Front *front, void *data);

/* gradients.c */
/* Whether a parameter or the result carries one. */
bool has_gradients(Front *front, const Function *primal, DerivativeKind kind);

/* requests.c */
void read_requests(Front *front, Functions *checked);
/* That the file or a flag asks for it. */
void note_request(Front *front, Function *derivative, uint32_t token);

/* gradients.c */
void check_requests(Front *front);

/* survey.c */
/* Finds the file's own names that stand for vocabulary. */
void watch_names(Front *front);
void survey_file(Front *front);

/* vocabulary.c */
typedef struct Survey {
    const Passage *passage;
    uint32_t at, next;
    TypeList pairs;              /* that the passage has spoken of */
    VEC(uint32_t) untyped_pairs; /* each diffPair whose arguments are not understood */
} Survey;

/* Takes out any vocabulary that starts at `at`, and may move `next` on. `data` is a Survey. */
void edit_vocabulary(Front *front, void *data);
void mention_type(Front *front, Survey *survey, uint32_t first, uint32_t end, const Type *type);
void edit_untyped_pairs(Front *front, void *data);
void mention_text(Front *front, const Survey *survey, uint32_t first, uint32_t end, const char *text);

/* members.c */
/* The bound variable that a name of --wrt is in, or NULL; and the fields that lead from there to what it names. */
Decl *variable_with_member(Front *front, Name name, Names *fields);
/* With no `fields`, all of it. */
void choose_fields(Front *front, Decl *variable, Names fields);
void check_chosen_fields(Front *front, const Global *global, GlobalUse use);

#endif
