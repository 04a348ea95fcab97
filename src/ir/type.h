/* Types. Two types are equal when their pointers are.
 *
 * A matrix is `count` vectors, and indexing it gives one of them. The IR calls those rows, as HLSL does. So GLSL's
 * matCxR is C rows of R here, and its `a * b` is OP_MATMUL(b, a). */
#ifndef DSHADE_IR_TYPE_H
#define DSHADE_IR_TYPE_H

#include "base/dialect.h"
#include "base/source.h"
#include "ir/resource.h"

/* X(name, HLSL spelling, GLSL spelling, GLSL vector prefix, bytes) */
#define SCALARS(X)                                                                                                     \
    X(BOOL, "bool", "bool", "b", 4)                                                                                    \
    X(INT8, "int8_t", "int8_t", "i8", 1)                                                                               \
    X(UINT8, "uint8_t", "uint8_t", "u8", 1)                                                                            \
    X(INT16, "int16_t", "int16_t", "i16", 2)                                                                           \
    X(UINT16, "uint16_t", "uint16_t", "u16", 2)                                                                        \
    X(MIN16INT, "min16int", "int", "i", 4)                                                                             \
    X(MIN16UINT, "min16uint", "uint", "u", 4)                                                                          \
    X(INT, "int", "int", "i", 4)                                                                                       \
    X(UINT, "uint", "uint", "u", 4)                                                                                    \
    X(INT64, "int64_t", "int64_t", "i64", 8)                                                                           \
    X(UINT64, "uint64_t", "uint64_t", "u64", 8)                                                                        \
    X(MIN16FLOAT, "min16float", "float", "", 4)                                                                        \
    X(HALF, "half", "float16_t", "f16", 2)                                                                             \
    X(FLOAT, "float", "float", "", 4)                                                                                  \
    X(DOUBLE, "double", "double", "d", 8)

/* In order of conversion rank. */
typedef enum Scalar {
#define X(name, ...) SCALAR_##name,
    SCALARS(X)
#undef X
        SCALAR_COUNT
} Scalar;

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_RESOURCE, /* buffers, textures, samplers and whatever else is only passed around */
} TypeKind;

/* The tokens [first, end) of a declaration in a namespace or at the top of the file. A member has its struct's. */
typedef struct Site {
    uint32_t first, end;
    Name scope; /* "outer::inner", or NULL at the top */
} Site;

typedef struct Field {
    Name name;
    const Type *type;
    bool no_diff;
} Field;

typedef VEC(Field) Fields;

/* What stands around a field's declarator: `row_major ` and ` : TEXCOORD0`. */
typedef struct Decoration {
    const char *before, *after;
} Decoration;

struct Type {
    TypeKind kind;
    Scalar scalar;       /* of a scalar, vector or matrix */
    uint32_t count;      /* lanes, rows, elements (0 where unsized) or fields */
    const Type *element; /* what indexing gives; NULL where it is not possible */
    /* Of an array whose length the host sets: the constant that gives it, of which `count` is only the default. */
    struct Global *length;
    Field *fields;
    Name name; /* of a struct, resource or enum, as it is spelt at the top of the file */
    Name stem; /* an identifier to make other names from */
    Site site;
    bool marked;                 /* `: IDifferentiable` */
    bool inherits;               /* its first fields are those of a base */
    bool is_block;               /* it holds the members of a GLSL block, so no variable can have its name for a type */
    bool generated;              /* the file does not declare it, so the output must, under a free name like `stem` */
    bool exact_name;             /* generated, and `stem` is free */
    ResourceType resource;       /* all zero unless it is one */
    bool writable, is_reference; /* what is most often asked of `resource` */
    const Decoration *decorations; /* of a generated struct's fields; may be NULL */
    const Type *pair_of, *differential_of;
    const Type *differential, *pair; /* caches */
};

typedef struct Types {
    Context *context;
    struct TypeEntry *table;
} Types;

const Type *type_void(Types *types);
const Type *type_scalar(Types *types, Scalar scalar);
/* One lane is a scalar. */
const Type *type_vector(Types *types, Scalar scalar, uint32_t lanes);
const Type *type_matrix(Types *types, Scalar scalar, uint32_t rows, uint32_t columns);
const Type *type_array(Types *types, const Type *element, uint32_t length);
/* `length` has a formula. */
const Type *type_specialized_array(Types *types, const Type *element, struct Global *length);
/* `name` is all of its spelling, and `element` what indexing it gives. */
const Type *type_resource(Types *types, Name name, const Type *element, ResourceType resource);
/* An integer type that prints as `name`. */
const Type *type_enum(Types *types, Name name, Scalar scalar);
/* A new struct each time; the caller fills in the rest. */
Type *type_struct(Types *types, Name name, Field *fields, uint32_t count);
/* The same shape with another scalar. */
const Type *type_with_scalar(Types *types, const Type *type, Scalar scalar);

/* The same array or buffer with other elements. */
const Type *type_with_element(Types *types, const Type *type, const Type *element);

/* NULL where the type carries no gradient. */
const Type *type_differential(Types *types, const Type *type);
/* The number that field `index` has in the struct's Differential, or -1. */
int type_differential_field(Types *types, const Type *type, uint32_t index);
/* DifferentialPair<type>: a struct of `p` and `d`. */
const Type *type_pair(Types *types, const Type *type);
/* Whether fwd_diff and bwd_diff pair it: it carries a gradient, and is no unmarked struct or array of those. */
bool type_is_paired(Types *types, const Type *type);

bool scalar_is_float(Scalar scalar);
bool scalar_is_unsigned(Scalar scalar);
uint32_t scalar_bytes(Scalar scalar);

/* What every target's form of a floating scalar holds. HLSL's half and min16float may hold more. */
typedef struct FloatFormat {
    double smallest, largest; /* smaller numbers than the smallest may be flushed to 0 */
    int digits;               /* binary ones */
} FloatFormat;

FloatFormat float_format(Scalar scalar);
/* A float that may have only 16 bits. */
bool scalar_is_narrow(Scalar scalar);

/* A scalar, vector or matrix. */
bool type_is_numeric(const Type *type);
bool type_is_float(const Type *type);
bool type_is_bool(const Type *type);
/* Whether it, or any part of it, is of that kind. */
bool type_contains(const Type *type, TypeKind kind);
/* Whether the host sets the length of an array in it. */
bool type_is_specialized(const Type *type);
/* Field or element `index`. */
const Type *type_part(const Type *type, uint32_t index);
/* What an array, or an array of arrays, holds. */
const Type *innermost(const Type *type);
size_t type_scalar_count(const Type *type);
size_t type_bytes(const Type *type);

/* What stands between its brackets. */
const char *length_spelling(Arena *arena, const Type *array);
/* As messages show it: `float3[4]`, `DifferentialPair<vec2>`. */
const char *type_spelling(Arena *arena, const Type *type, Language language);

#endif
