/* What the printing of all functions shares. */
#ifndef DSHADE_BACK_TEXT_EMITTER_H
#define DSHADE_BACK_TEXT_EMITTER_H

#include "base/text.h"
#include "ir/ir.h"

typedef struct Emitter {
    Module *module;
    Arena *arena;
    Dialect dialect;
    bool is_hlsl;
    Map names;                             /* generated function or type → its name */
    Map taken;                             /* a set: each of those names */
    Map helpers;                           /* the form of a built-in variable → its Global */
    Map prologue;                          /* a set: each function that must come before the user's declarations */
    bool has_precisions;                   /* GLSL in which something may be mediump or lowp */
    bool can_mark_loops, has_marked_loops; /* in GLSL, which needs an #extension line for it */
    Text copiers;              /* the definitions that print_assignment has made, for the function in hand to take */
    unsigned computed_scalars; /* a bit for each Scalar that generated code does more with than to move it */
    Text for_glslang;          /* declarations of GLSL that only that compiler is to see */
    Name coverage; /* in HLSL, a static copy of SV_Coverage, which tells helper lanes where nothing else can; or NULL */
} Emitter;

/* DXC has IsHelperLane for SPIR-V from 1.8 on, and tells from 1.7 on whether it writes that. */
#define HAS_HELPER_TEST "100 * __DXC_VERSION_MAJOR + __DXC_VERSION_MINOR >= 107 + defined(__spirv__)"

/* Rewrites the body so that each instruction has a spelling in the language. */
void legalize(Emitter *emitter, Function *function);

/* Three of its steps. */
void spell_built_ins(Emitter *emitter, Function *function);
void fill_arrays(const Emitter *emitter, const Function *function, Region *region);
void arrange(const Emitter *emitter, Function *function);

/* The built-in function that `inst` is printed as, or NULL. */
const char *built_in_name(Dialect dialect, const Inst *inst);

/* lengths.c */
/* The last step of legalizing. */
void spell_specialized_arrays(const Emitter *emitter, Function *function);
bool has_assignment(const Emitter *emitter, const Type *type);
/* A whole statement. */
const char *print_assignment(Emitter *emitter, const Type *type, const char *target, const char *value);

/* narrow.c */
void note_variable_type(Emitter *emitter, const Type *type);
void note_arithmetic(Emitter *emitter, const Function *function);
#define ARITHMETIC_TYPES "GL_EXT_shader_explicit_arithmetic_types"
/* That what has been noted needs for `scalar`; or NULL. */
const char *arithmetic_extension(const Emitter *emitter, Scalar scalar);

Name function_name(Emitter *emitter, const Function *function);
const char *type_name(Emitter *emitter, const Type *type);
/* `cells[4]`. */
const char *with_lengths(Emitter *emitter, const Type *type, const char *name);
/* `float cells[4]`. */
const char *declarator(Emitter *emitter, const Type *type, const char *name);
/* `wanted`, changed as little as it takes to be an identifier that the language does not reserve. */
Name legal_name(const Emitter *emitter, Name wanted);
bool is_global_name(const Emitter *emitter, Name name);

const char *print_function(Emitter *emitter, Function *function);
/* From brace to brace. `names` gets what it calls each parameter. */
const char *print_body(Emitter *emitter, Function *function, Name *names);
const char *print_prototype(Emitter *emitter, const Function *function);
/* HLSL, for glslang, takes an array as a result only by such a name. */
const char *print_typedef(Emitter *emitter, const Type *array);
Name typedef_name(Emitter *emitter, const Type *array);
const char *print_struct(Emitter *emitter, const Type *type);

#endif
