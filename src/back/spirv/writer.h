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
#include "ir/packing.h"

/* A value that has been written. */
typedef struct TypedId {
    Id id;
    const Type *type;
} TypedId;

typedef VEC(TypedId) TypedIds;

/* The operands of one operation. */
typedef struct Inputs {
    TypedId at[3];
} Inputs;

/* A type as it is declared in a buffer. */
typedef struct Stored {
    const Type *type;
    Id id;
    const Packed *packed;
    const struct Stored **parts; /* each field; or the one type of the other parts */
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
    TypedId texel; /* its coordinates, where it is one of the image at the path */
    Id lane;       /* of that texel, whose type the place keeps; 0 for all of it */
    Id value;      /* where it is a constant, which has no variable */
    bool is_nonuniform;
} Place;

typedef struct PhiCopy {
    Place to;
    TypedId from;
} PhiCopy;

typedef VEC(PhiCopy) PhiCopies;

typedef struct Join Join;

typedef struct SpirvWriter {
    Assembly out;
    Arena *arena;
    Context *context;
    WriterOptions options;
    Shader *shader;
    Types *types;
    bool hlsl;
    jmp_buf recovery;
    const Span *span; /* of what is being written */

    Packer packer;
    CallWalk prepared, written;
    Map pairs, type_ids, stored, function_ids, global_places, binding_places, built_ins;
    Id entry;
    Words interface;
    Id group_size; /* where specialization constants give it */
    Id group_sides[3];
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
} SpirvWriter;

/* writer.c */
SpirvWriter *new_writer(Shader *shader, WriterOptions options);
/* Reports "WHAT is not supported" at what is being written, and gives up. */
_Noreturn void decline(SpirvWriter *writer, const char *format, ...) PRINTF_LIKE(2, 3);
TypedId emit(SpirvWriter *writer, SpvOp op, const Type *type, Words operands);
TypedId emit_extended(SpirvWriter *writer, enum GLSLstd450 op, const Type *type, Words operands);
void emit_statement(SpirvWriter *writer, SpvOp op, Words operands);
void start_block(SpirvWriter *writer, Id label);
Id file_id(SpirvWriter *writer, const char *path);
Id new_local(SpirvWriter *writer, const Type *type);
Id new_global(SpirvWriter *writer, SpvStorageClass storage, Id type, Id initializer, Name name);
Inputs one_input(TypedId a);
Inputs two_inputs(TypedId a, TypedId b);
bool is_bulky(const Type *type);
/* A bulky value is loaded whole. */
TypedId term_of(SpirvWriter *writer, const Value *value);
TypedId operand(SpirvWriter *writer, const Inst *inst, size_t index);
/* Converted to that many lanes of that scalar. */
TypedId term_as(SpirvWriter *writer, const Value *value, Scalar scalar, uint32_t lanes);
TypedId operand_as(SpirvWriter *writer, const Inst *inst, size_t index, Scalar scalar, uint32_t lanes);
/* The term is converted to the value's type first. */
void set_value(SpirvWriter *writer, const Value *value, TypedId term);

/* types.c */
/* The scalar that it is compiled as. */
Scalar compiled_scalar(const SpirvWriter *writer, Scalar scalar);
uint32_t width_of(const SpirvWriter *writer, Scalar scalar);
/* The vector or scalar that stands for a matrix of one row or one column; else the type itself. */
const Type *flattened(SpirvWriter *writer, const Type *type);
bool is_native_matrix(const Type *type);
/* For a value that is computed with. */
Id type_id(SpirvWriter *writer, const Type *type);
/* Of a numeric type, for a value that is only loaded, stored or converted, which takes fewer capabilities. */
Id bare_type_id(SpirvWriter *writer, const Type *type);
/* A narrow type that only conversions give needs its arithmetic, unless a buffer declares it. */
void require_converted_types(SpirvWriter *writer);
/* A new one each time, with the names that `type` has. */
Id define_struct(SpirvWriter *writer, const Type *type, Words members);
Id pointer_type(SpirvWriter *writer, SpvStorageClass storage, Id pointee);
const Type *vector_of(SpirvWriter *writer, Scalar scalar, uint32_t lanes);
Words literal_words(SpirvWriter *writer, Scalar scalar, Number number);
TypedId constant_term(SpirvWriter *writer, const Type *type, Number number);
TypedId number_term(SpirvWriter *writer, const Type *type, double number);
Id uint_id(SpirvWriter *writer, uint32_t number);
bool is_made_of_constants(const Value *value);
/* 0 unless it is so made. */
Id constant_id(SpirvWriter *writer, const Value *value);

#endif
