/* Attributes, layout qualifiers and annotations, which the rest of the front end steps over. */
#ifndef DSHADE_FRONT_INTERFACE_QUALIFIERS_H
#define DSHADE_FRONT_INTERFACE_QUALIFIERS_H

#include "front/interface/shader.h"
#include "front/lower/lower.h"

/* HLSL's attributes and semantics may be written in any case. */
Name lower_case(Front *front, Name name);
/* All that comes before a declaration's type. */
TokenRange head_of(const Decl *decl);
/* What follows a declarator's name: lengths, and `: annotations`. */
TokenRange tail_of(const Front *front, uint32_t name_at);
/* The last token that is one of `names`, or NO_TOKEN. */
uint32_t find_word(const Front *front, TokenRange range, const char *names);
/* The first that is `text`, in whichever case. */
uint32_t find_in_any_case(const Front *front, TokenRange range, const char *text);
/* find_word, of a variable's head and type, or of a typedef that this names. */
uint32_t find_in_type(Front *front, const Decl *decl, const char *names);
/* The typedef that a declaration's type names, or NULL. */
const Decl *typedef_in(Front *front, const Decl *decl);
/* Of a variable that is a resource or an array of them; else NULL. */
const Type *resource_type_of(Front *front, Decl *decl);
/* What follows `#pragma`; none for another directive. */
Tokens pragma_words(Context *context, const Directive *directive);
/* The first token in the brackets, if it is `#pragma name(…)`; else NULL. */
const char *pragma_argument(Context *context, const Directive *directive, const char *name);
/* Bit i for each of `names` that is there. */
unsigned find_flags(const Front *front, TokenRange range, const char *const *names, size_t count);
/* Argument `index` of `name(…)`, or the number of `name = …`; UNSAID where there is none. */
int64_t find_number(Front *front, TokenRange range, const char *name, unsigned index);
/* Gives up on a `vk::` attribute that is not among `known`. */
void refuse_unknown_attributes(Front *front, TokenRange range, const char *known);
/* Likewise on a layout qualifier too. */
void refuse_unknown(Front *front, TokenRange range, const char *known);
/* Whether the passage is `layout(…) word;`. */
bool sets_defaults(const Front *front, const Passage *passage, Word word);

/* The declaration of each of a struct's fields, those of its bases first. */
Decls fields_of(Front *front, const Type *type);

/* attributes.c */
/* Gives up on one that neither route would obey. */
void read_entry_attributes(Front *front, const Decl *entry, Shader *shader);
/* Gives up on what the direct writer would otherwise pass over. */
void refuse_unread(Front *front);

/* initializers.c */
void reach_initializers_with_effects(Front *front);

/* matrix_order.c */
void pin_matrix_order(Front *front);

#endif
