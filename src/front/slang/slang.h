/* Slang's declarations: interfaces, generics, extensions, constructors and properties.
 *
 * None of them has a plain spelling, so they and whatever names them are `rewritten`: the output drops their text, and
 * prints from the IR what is used of them. All is lowered to plain structs and functions here, so no later stage knows
 * of any of it. A generic is a template; an interface's value is a tagged union, and its method a switch. */
#ifndef DSHADE_FRONT_SLANG_SLANG_H
#define DSHADE_FRONT_SLANG_SLANG_H

#include "front/lower/lower.h"
#include "front/requests/requests.h"
#include "front/sema/scopes.h"

/* rewritten.c */
void mark_rewritten(Front *front);
/* It, or a struct that it is in. */
bool is_rewritten(const Decl *decl);
bool file_uses_slang(const Front *front);
/* Whether any of these tokens has no plain spelling. */
bool holds_slang(Front *front, uint32_t first, uint32_t end);

/* rehearsal.c */
/* Before prepare_front. */
void rehearse_slang(Front *front);
/* That what starts at `token` is no HLSL, or means something else there. */
void note_habit(Front *front, uint32_t token);
/* Gives up at the first of these tokens that respell/ has found no spelling for. */
void obey_refusals(Front *front, uint32_t first, uint32_t end);
/* Whether it is in a module that a .slang file reads. */
bool is_imported(const Front *front, const Decl *decl);

/* reprint.c */
/* Whether the output lacks the passage. */
bool drop_passage(Front *front, const Passage *passage);
/* Has a function's body printed from the IR. Gives the end of the text that stays. */
uint32_t reprint(Front *front, const Survey *survey);
/* The `extern` or `export` of a static constant, whose value Slang's host may give at link time; or NO_TOKEN. */
uint32_t linkage_of(const Front *front, const Decl *global);
bool is_printed(const Front *front, const Function *function);
bool starts_slang_type(Front *front, uint32_t at);
void edit_slang_type(Front *front, Survey *survey);
void replace_initializers(Front *front);
/* Makes a rewritten struct a generated type, under its own name where it can. */
void name_type_anew(Front *front, const Decl *decl, Type *type);

/* members.c */
/* The struct, interface or enum that the name at `at` leads to, without making any type; or NULL. */
Decl *head_decl(Front *front, const Scope *scope, uint32_t at);
/* The first token of each. */
TokenList bases_of(const Front *front, const Decl *decl);
/* The struct that it extends; NULL where that is a built-in type, or any type. */
Decl *extended_struct(Front *front, const Decl *extension);
const Type *extended_type(Front *front, Decl *extension);
/* Gives a struct or an interface its type, its interfaces and its extensions. */
void complete_type(Front *front, Decl *decl, Type *type);
/* The Decl that has a type's members, or NULL. */
Decl *holder_of(Front *front, const Type *type);
Decl *find_member(Front *front, const Type *type, Name name);
/* The last of a member's name in its type, in each extension and in each interface. */
Decls namesakes_in_type(Front *front, const Decl *member);
/* Whether a member that was found first hides one that fits as well. */
bool overrides(const Decl *first, const Decl *second);
/* What a member of a generic or an interface has become in the type that has `sibling`; or NULL. */
Decl *counterpart(Front *front, const Decl *member, const Decl *sibling);

/* conformance.c */
/* One of the file's or of Slang's own. */
bool names_interface(Front *front, const Scope *scope, uint32_t at);
/* NULL for one of Slang's own. Sets `*differentiable` if it implies IDifferentiable. */
Decl *parse_interface(Front *front, bool *differentiable);
/* By names alone, whatever the arguments of generics. */
bool may_conform(Front *front, const Decl *decl, const Decl *interface);
bool conforms(Front *front, const Type *type, const Decl *interface);
void check_constraints(Front *front, const Decl *pattern, Decl *parameter, uint32_t name_at, uint32_t token);
/* Whether the type at `at` is a generic's parameter that the two operators take without a pair. */
bool is_unpaired(Front *front, uint32_t at);
/* Of each struct, and of each instance so far. It gives up if one fails. */
void check_conformances(Front *front);
/* That of [anyValueSize], or SIZE_MAX. */
size_t value_size_limit(Front *front, const Decl *interface);

/* differentials.c */
void read_own_differential(Front *front, Decl *holder, Type *type);
/* Warns of a dzero or a dadd that is not what derivatives do. */
void check_own_arithmetic(Front *front);

/* unions.c */
Type *make_union(Front *front, Decl *interface);
bool is_interface(const Front *front, const Type *type);
const Type *associated_type(Front *front, const Decl *decl);
bool converts_by_interface(Front *front, const Type *from, const Type *to, bool may_downcast);
Value *convert_by_interface(Front *front, Operand from, const Type *to);
/* One that both conform to, or NULL. */
const Type *shared_interface(Front *front, const Type *a, const Type *b);
Value *unpack(Front *front, Value *whole, const Type *implementation);
/* `whole` with `part` in it. */
Value *repack(Front *front, Value *whole, Value *part, uint32_t token);
/* The struct `cases[number]`, or the last of them. A `first` field, if given, stands for all of theirs. */
Value *choose_case(Front *front, const Type *type, Value *number, Values cases, Value *first);
Value *is_case(Front *front, Value *number, size_t index);

/* dispatch.c */
/* Whether it is a method of an interface's value. */
bool dispatches(const Decl *function);
void lower_dispatch(Front *front, const Decl *method, Values parameters);
/* Makes what `known` says of a function's parameters plain to see in its body. */
void pin_implementations(Front *front, const Decl *function, Values parameters);
/* Where an argument's implementation is known, the call goes to a copy of the callee for that one. */
void bypass_switches(Front *front, Function *function);
/* `value is Type`. */
Operand test_type(Front *front, Operand value, const Type *type, uint32_t token);

/* stored.c */
Operand create_object(Front *front, const Path *path, Operands arguments);
/* What a buffer of `element` holds. */
const Type *stored_type(Front *front, const Type *element, uint32_t token);
/* Of data that the host supplies. */
void refuse_interface_in(Front *front, const Type *type, uint32_t token);
/* `element` as it is, unless it is a stored value of an interface. */
Operand as_object(Front *front, Operand element);
Value *read_stored(Front *front, Operand element);
void write_stored(Front *front, Operand element, Value *object);

/* objects.c: each gives NULL where plain HLSL has a meaning for it. */
Value *construct_object(Front *front, const Type *type, Operands arguments, uint32_t token);
Value *lower_slang_list(Front *front, const Type *type, const Expr *list);
/* Of a variable with no initializer. */
Value *implicit_value(Front *front, const Type *type, uint32_t token);
/* Never NULL: the fields' initializers, and zero elsewhere. */
Value *field_defaults(Front *front, const Type *type, uint32_t token);
Operand static_member(Front *front, Decl *decl, uint32_t token);

/* library.c */
const Type *tuple_type(Front *front, TypeList elements, uint32_t token);
bool is_tuple(const Front *front, const Type *type);
Operand make_tuple(Front *front, Operands elements, uint32_t token);
/* `float.maxValue` and the like, or what `float.getPi()` gives; or NULL. */
Value *constant_of_type(Front *front, const Type *type, Name name);

/* apply.c */
/* Where `method` takes an object, `apply` does too. This comes before its signature is read. */
void give_object(Front *front, Decl *apply, const Decl *method);
Function *rule_for_apply(Front *front, Function *apply, Function *primal, uint32_t token);

/* accessors.c */
/* The name of the accessor that `property::get` or `__subscript::set` spells there, or NULL. */
Name accessor_at(Front *front, uint32_t at);
bool has_accessor(Front *front, const Type *type, const char *name);
Operand property_of(Front *front, Operand object, Name name, uint32_t token);
Operand subscript_of(Front *front, Operand object, const Expr *indices);
Operand stored_object(Front *front, Operand element, const Type *interface);
/* Its member `name`, or else its element `index`. */
Operand part_of_property(Front *front, Operand property, Name name, const Operand *index, uint32_t token);
Value *call_getter(Front *front, Operand property);
void call_setter(Front *front, Operand property, Value *value);

#endif
