/* Instances of templates and generics, and the deduction of their arguments. */
#ifndef DSHADE_FRONT_SEMA_TEMPLATES_H
#define DSHADE_FRONT_SEMA_TEMPLATES_H

#include "front/reader.h"

/* templates.c */
bool take_closing_angle(Front *front);
TemplateArguments parse_template_arguments(Front *front);
/* Declares the parameters in `scope` as unknown. */
void hide_template_parameters(Front *front, const Decl *pattern, Scope *scope);
/* Arguments that are missing, or have no type, take their defaults. */
Decl *instantiate(Front *front, Decl *pattern, TemplateArguments arguments, uint32_t token);
/* Fills in what a function template's `*arguments` lack, from the types that are not NULL. */
void deduce(Front *front, const Decl *pattern, TypeList types, TemplateArguments *arguments);
/* Whether a function's specialization has the instance's arguments, but for those that its signature tells. */
bool specializes(Front *front, const Decl *special, const Decl *instance);
/* More for a function template whose parameters say more of their types. */
size_t specificity(const Front *front, const Decl *instance);
bool has_generated_argument(const Decl *instance);
/* The arguments with which an extension's target would be `type`, as far as they can be told. */
TemplateArguments deduce_target(Front *front, const Decl *extension, const Type *type);
/* Likewise, those with which the base at `at` would have the arguments `given`. */
TemplateArguments deduce_base(Front *front, const Decl *pattern, uint32_t at, TemplateArguments given);
bool has_template_parameter(const Front *front, const Decl *pattern, Name name);
/* Whether it is a template, or lies in one or in an interface: so it has no types of its own. */
bool is_pattern(const Decl *decl);

#endif
