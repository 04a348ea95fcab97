/* What the parts of the direct writer share.
 *
 * The IR's values become SPIR-V's, and its regions become structured blocks with phis. A value that holds an array is
 * bulky: it lives in the variable that back/layout/layout.h gives it, and changes in place. A row of the IR is a column
 * of SPIR-V. A matrix that SPIR-V has no type for is a vector or a scalar where it has one row or one column, and
 * otherwise an array of its rows. */
#ifndef DSHADE_BACK_SPIRV_WRITER_H
#define DSHADE_BACK_SPIRV_WRITER_H

#include <setjmp.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/calls.h"
#include "back/layout/layout.h"
#include "back/spirv/spirv.h"

/* A value that has been written. */
typedef struct Term {
    Id id;
    const Type *type;
} Term;

typedef VEC(Term) Terms;

/* The operands of one operation. */
typedef struct Inputs {
    Term at[3];
} Inputs;

/* A type as it lies in a buffer. */
typedef struct Stored {
    const Type *type;
    Id id;
    uint32_t size, alignment;
    uint32_t stride;             /* from one of its parts to the next, unless it is a struct */
    uint32_t matrix_stride;      /* of a matrix, or of arrays of them */
    bool is_transposed;          /* likewise */
    const struct Stored **parts; /* each field; or the one type of the other parts */
    uint32_t *offsets;
} Stored;

typedef struct Rules {
    Packing packing;
    MatrixOrder order;
    SpvStorageClass storage; /* StorageBuffer in any version; Function where only the numbers are wanted */
} Rules;

/* A resource's type, as SPIR-V declares it. */
typedef struct Handle {
    const Type *type;
    SpvImageFormat format;
    const Type *texel; /* four lanes of 32 bits */
    Id id, image_id;   /* of the variable's type, and of the image in it */
} Handle;

/* A variable or a part of one. No pointer is made until it is read or written. */
typedef struct Place {
    const Type *type;
    Id root;
    Words path;
    SpvStorageClass storage;
    const Stored *stored;     /* NULL outside buffers */
    Id pointee;               /* of a handle, or of an array of handles or blocks */
    const struct Place *each; /* of such an array: what its elements are like */
    Binding *binding;
    const Handle *handle;
    Term texel; /* its coordinates, where it is one of the image at the path */
    Id value;   /* where it is a constant, which has no variable */
    bool is_nonuniform;
} Place;

typedef struct Copy {
    Place to;
    Term from;
} Copy;

typedef VEC(Copy) Copies;

typedef struct Join Join;

typedef struct Writer {
    Assembly out;
    Arena *arena;
    Context *context;
    WriterOptions options;
    Shader *shader;
    Types *types;
    bool hlsl;
    jmp_buf recovery;
    const Span *span; /* of what is being written */

    CallWalk prepared, written;
    Map pairs, type_ids, stored, function_ids, global_places, binding_places, built_ins;
    Id entry;
    Words interface;
    Id group_size; /* where specialization constants give it */
    bool uses_derivatives, uses_waves, uses_quads;
    bool is_converted_to[SCALAR_COUNT];
    unsigned stored_widths; /* 8 and 16, where a buffer has such scalars */

    /* Of the function in hand. */
    Layout layout;
    Table ids, places;
    Map variables;
    Id block, last_named;
    Join *loop_exit;
    Location line;
} Writer;

/* writer.c */
Writer *new_writer(Shader *shader, WriterOptions options);
/* Reports "WHAT is not supported" at what is being written, and gives up. */
_Noreturn void decline(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
Term emit(Writer *writer, SpvOp op, const Type *type, Words operands);
Term emit_extended(Writer *writer, enum GLSLstd450 op, const Type *type, Words operands);
void emit_statement(Writer *writer, SpvOp op, Words operands);
void start_block(Writer *writer, Id label);
Id file_id(Writer *writer, const char *path);
Id new_local(Writer *writer, const Type *type);
Id new_global(Writer *writer, SpvStorageClass storage, Id type, Id initializer, Name name);
Inputs one_input(Term a);
Inputs two_inputs(Term a, Term b);
bool is_bulky(const Type *type);
/* A bulky value is loaded whole. */
Term term_of(Writer *writer, const Value *value);
Term operand(Writer *writer, const Inst *inst, size_t index);
/* Converted to that many lanes of that scalar. */
Term term_as(Writer *writer, const Value *value, Scalar scalar, uint32_t lanes);
Term operand_as(Writer *writer, const Inst *inst, size_t index, Scalar scalar, uint32_t lanes);
/* The term is converted to the value's type first. */
void set_value(Writer *writer, const Value *value, Term term);

/* types.c */
/* The scalar that it is compiled as. */
Scalar compiled_scalar(const Writer *writer, Scalar scalar);
uint32_t width_of(const Writer *writer, Scalar scalar);
/* The vector or scalar that stands for a matrix of one row or one column; else the type itself. */
const Type *flattened(Writer *writer, const Type *type);
bool is_native_matrix(const Type *type);
/* For a value that is computed with. */
Id type_id(Writer *writer, const Type *type);
/* Of a numeric type, for a value that is only loaded, stored or converted, which takes fewer capabilities. */
Id bare_type_id(Writer *writer, const Type *type);
/* A narrow type that only conversions give needs its arithmetic, unless a buffer declares it. */
void require_converted_types(Writer *writer);
/* A new one each time, with the names that `type` has. */
Id define_struct(Writer *writer, const Type *type, Words members);
Id pointer_type(Writer *writer, SpvStorageClass storage, Id pointee);
const Type *vector_of(Writer *writer, Scalar scalar, uint32_t lanes);
Words literal_words(Writer *writer, Scalar scalar, Number number);
Term constant_term(Writer *writer, const Type *type, Number number);
Term number_term(Writer *writer, const Type *type, double number);
Id uint_id(Writer *writer, uint32_t number);
bool is_made_of_constants(const Value *value);
/* 0 unless it is so made. */
Id constant_id(Writer *writer, const Value *value);

/* composites.c */
Term part_of(Writer *writer, Term whole, uint32_t index);
/* Of a vector's lanes or shorter vectors; or of each row, element or field. */
Term compose(Writer *writer, const Type *type, Words parts);
Term splat(Writer *writer, const Type *type, Term scalar);
Term swizzle(Writer *writer, Term vector, Lanes lanes);
Term set_lanes(Writer *writer, Term whole, Lanes lanes, Term part);
/* To another scalar; a vector also to fewer lanes, or to more that are zero, and a scalar to any lanes. */
Term converted(Writer *writer, Term term, const Type *type);
Term bitcast(Writer *writer, Term term, const Type *type);
Term choose(Writer *writer, Term condition, Term then, Term otherwise);

/* operations.c */
/* Any operation from ADD on. */
Term operate(Writer *writer, Op op, const Type *type, Inputs x);
Term operate2(Writer *writer, Op op, Term a, Term b);
/* With a constant as its second operand. */
Term operate_with(Writer *writer, Op op, Term a, double number);

/* packing.c */
const Stored *stored_as(Writer *writer, const Type *type, Rules rules);
/* A struct that a descriptor points at. */
const Stored *stored_block(Writer *writer, const Type *type, Rules rules, unsigned access);
const Stored *stored_part(const Stored *stored, uint32_t index);

/* globals.c */
/* As this version of SPIR-V has it. */
SpvStorageClass storage_class(const Writer *writer, SpvStorageClass storage);
/* For one bit of a Binding's `access`. */
SpvDecoration access_decoration(unsigned access);
/* Whether the entry point must call its initializer. */
bool needs_initializing(const Writer *writer, const Global *global);
Place place_of_global(Writer *writer, const Global *global);
/* With no variable yet. */
Place bound_place(Writer *writer, Binding *binding, const Type *type);
Place place_of_binding(Writer *writer, Binding *binding);
/* That of its counter, which takes the next free one when it is first asked for. */
int64_t counter_number(const Shader *shader, Binding *binding);
Place counter_of(Writer *writer, Place buffer);
Term group_size(Writer *writer);

/* system_values.c */
/* `spelling` is for the message, where this stage has no such value. */
Place system_place(Writer *writer, BuiltIn built_in, const char *spelling, Name name);

/* handles.c */
const Handle *handle_for(Writer *writer, const Type *type, const ImageFormat *format);

/* places.c */
Place local_place(Id variable, const Type *type);
Place place_of(Writer *writer, const Value *value);
void set_place(Writer *writer, const Value *value, Place place);
Place variable_place(Writer *writer, const Variable *variable);
/* Into an element, a row or a lane, or into a texel. */
Place step_into(Writer *writer, Place place, Term index);
Place step_to(Writer *writer, Place place, uint32_t index);
Id pointer_to(Writer *writer, Place place);
Term read_place(Writer *writer, Place place);
void write_place(Writer *writer, Place place, Term term);
/* An access chain, an image or a sampler that came of `place`. */
Id with_uniformity(Writer *writer, Place place, Id id);
/* Adds to `copies`, unless the value is there already. */
void plan_copy(Writer *writer, Copies *copies, const Variable *to, const Value *from);
/* As if all at once. */
void make_copies(Writer *writer, Copies copies);
/* Copies each bulky operand that the instruction changes to where its result will be. */
void prepare_results(Writer *writer, const Inst *inst);
/* GLOBAL, ELEMENT, LOAD, STORE, EXTRACT and INSERT. */
void write_access(Writer *writer, const Inst *inst);

/* resources.c */
/* Also simplifies it. */
void expose_resources(Module *module, Function *function);

/* functions.c */
/* Simplifies it and all that it calls. This comes before anything is written. */
void prepare_function(Writer *writer, Function *function);
/* Writes it, after all that it calls, unless that has been done. */
Id write_function(Writer *writer, Function *function);
/* Gives the ids of its parameters, whose types those are. */
Words begin_function(Writer *writer, Id id, const Type *result, Words params);
bool is_passed_by_pointer(const Param *param);
void write_call(Writer *writer, const Inst *call);

/* control.c */
/* The terms of its yields, with no id for one that is in its variable. */
Terms write_body(Writer *writer, const Region *body);

/* entry.c */
void add_mode(Writer *writer, Words mode);
void write_entry_point(Writer *writer);

/* One for each family of built-ins. Each gives whether it could write the call. */
bool write_system_call(Writer *writer, const Inst *call);
bool write_derivative_call(Writer *writer, const Inst *call);
bool write_bit_call(Writer *writer, const Inst *call);
bool write_packing_call(Writer *writer, const Inst *call);
bool write_barrier_call(Writer *writer, const Inst *call);
bool write_atomic_call(Writer *writer, const Inst *call);
bool write_wave_call(Writer *writer, const Inst *call);
bool write_lookup_call(Writer *writer, const Inst *call);
bool write_resource_call(Writer *writer, const Inst *call);

/* lanes.c */
void require_waves(Writer *writer, SpvCapability capability);
/* For `ddx` and implicit levels of detail. */
void require_neighbours(Writer *writer);

/* atomics.c */
/* Gives the old value. */
Term update_atomically(Writer *writer, BuiltIn atomic, Place place, Inputs x);

/* images.c */
Term read_texel(Writer *writer, Place texel);
void write_texel(Writer *writer, Place texel, Term value);
/* DIMENSIONS, TEXTURE_SIZE, LEVEL_COUNT or SAMPLE_COUNT. */
bool measure_image(Writer *writer, const Inst *call);

#endif
