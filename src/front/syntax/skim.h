/* What the two halves of the skimmer share. */
#ifndef DSHADE_FRONT_SYNTAX_SKIM_H
#define DSHADE_FRONT_SYNTAX_SKIM_H

#include "front/reader.h"

typedef struct Skimmer {
    Front *front;
    Scope *scope;
    Name space;       /* the namespace, as a Site has it */
    const Site *site; /* of the struct or block around; NULL in a namespace */
    Qualifiers inherited;
    bool in_file; /* the first reading of these tokens, as against a template's instance or a body */
    unsigned depth;
} Skimmer;

/* One declaration, as far as it has been read. */
typedef struct Head {
    uint32_t first, end, type_at, template_at;
    uint32_t passage_first;
    Qualifiers qualifiers;
    bool is_generic;
    bool is_typedef;
    Decl *last;
    Site site;
} Head;

/* skim.c */
uint32_t declaration_end(const Front *front, uint32_t at);
/* The next `{` of this declaration, or 0. */
uint32_t find_brace(const Front *front, uint32_t at);
bool take_generic(const Front *front, Head *head, uint32_t at);
/* For what no name leads to. */
Scope *unseen_scope(Skimmer *skimmer);
Decl *enter_named(Skimmer *skimmer, Head *head, Scope *scope, DeclKind kind, Name name, uint32_t at);
/* Under the name at `at`, in the skimmer's scope. */
Decl *enter_token(Skimmer *skimmer, Head *head, DeclKind kind, uint32_t at);
/* `open` is the `(` of its parameters. */
Decl *enter_function(Skimmer *skimmer, Head *head, Scope *scope, Name name, uint32_t at, uint32_t open);
void skim_members(Skimmer *skimmer, Head *head, Decl *owner);

/* slang/forms.c */
/* Whether a declaration of Slang's starts at `at`. */
bool skim_slang(Skimmer *skimmer, Head *head, uint32_t at);

#endif
