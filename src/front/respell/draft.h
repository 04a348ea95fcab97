/* What the rounds of respelling share. Each has a front end of its own, which reads what the round before has left. */
#ifndef DSHADE_FRONT_RESPELL_DRAFT_H
#define DSHADE_FRONT_RESPELL_DRAFT_H

#include "front/interface/bindings.h"
#include "pp/respell.h"

typedef struct Draft {
    Front *front;
    Respelling *changes;
    bool has_changes;
} Draft;

/* respell.c */
void put_before(Draft *draft, uint32_t at, const char *text);
void put_after(Draft *draft, uint32_t at, const char *text);
/* This drops what was put before or after those tokens. */
void put_instead(Draft *draft, TokenRange range, const char *text);
void refuse_token(Draft *draft, uint32_t at, const char *what, const char *way_out);
/* The tokens on one line, less each of the words `omitted`. */
const char *copy_of(const Front *front, TokenRange range, const char *omitted);
/* One that the file lacks, and that no later call gives. */
Name new_name(Front *front, const char *stem);
/* For --sampler. */
void rename_sampler(const Front *front, Name name, Name renamed);

/* words.c */
void respell_words(Draft *draft);

/* entries.c */
typedef struct EntryParameter {
    uint32_t first, type_at, name_at, end;
    Qualifiers qualifiers;
    const Type *type; /* of a patch or a stream, that of its elements; NULL where it is not known */
    bool is_uniform;
} EntryParameter;

typedef struct EntryHead {
    const Decl *decl;
    Stage stage;
    VEC(EntryParameter) parameters;
    EntryParameter result;
} EntryHead;

typedef VEC(EntryHead) EntryHeads;

/* Those that the options name come first. */
EntryHeads find_entries(Front *front);
/* The one after the lengths that start at `at`; or NULL. */
Name semantic_after(const Front *front, uint32_t at);

/* varyings.c */
void give_semantics(Draft *draft);

/* uniforms.c */
void move_uniforms(Draft *draft);

/* numbers.c */
/* Whether dshade can tell the bindings that Slang would choose. */
bool knows_bindings(Front *front);
const char *binding_attribute(const Front *front, int64_t number, int64_t set);
void pin_bindings(Draft *draft);

/* offsets.c */
void pin_offsets(Draft *draft);

/* samplers.c */
/* Whether `Sampler2D` or its like stands there. */
bool names_combined_sampler(Front *front, uint32_t at);
void split_samplers(Draft *draft);

#endif
