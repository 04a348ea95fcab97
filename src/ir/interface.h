/* What a shader's declarations say that the IR has no place for: how it meets the host and the other stages. */
#ifndef DSHADE_IR_INTERFACE_H
#define DSHADE_IR_INTERFACE_H

#include "base/stage.h"
#include "ir/formats.h"
#include "ir/ir.h"

enum { UNSAID = -1 };

/* Which vectors of a matrix lie together in memory, in the IR's terms. */
typedef enum MatrixOrder {
    ORDER_INHERITED,
    ORDER_ROWS,
    ORDER_COLUMNS,
    ORDER_OF_COMPILER, /* it depends on the options of the compiler that gets dshade's output */
} MatrixOrder;

typedef enum Packing { PACKING_STD140, PACKING_STD430, PACKING_SCALAR } Packing;

/* What a field's declaration says of its place in a buffer. */
typedef struct Placing {
    int64_t offset, alignment;
    MatrixOrder order;
    bool follows_base;
} Placing;

typedef enum BindingKind { BINDS_HANDLE, BINDS_UNIFORMS, BINDS_STORAGE, BINDS_PUSH_CONSTANTS } BindingKind;

enum { ACCESS_READONLY = 1, ACCESS_WRITEONLY = 2, ACCESS_COHERENT = 4, ACCESS_VOLATILE = 8, ACCESS_RESTRICT = 16 };

/* Where Direct3D has a binding. */
typedef struct Register {
    /* b, s, t or u. Two resources are apart if their banks differ, as they are in OpenGL, whose images are in `i`. */
    char bank;
    int64_t number, space; /* the number is UNSAID where the compiler chooses it */
    int64_t count;         /* of the registers that it takes; 0 for all that follow */
} Register;

/* What gave a binding its number for Vulkan. */
typedef enum Numbering { NUMBERED_BY_COMPILER, NUMBERED_BY_REGISTER, NUMBERED_BY_BINDING } Numbering;

/* Something that the host supplies. */
typedef struct Binding {
    BindingKind kind;
    Name name;
    const Type *type; /* a resource or a block's struct, or an array of those */
    int64_t set, number, counter_number;
    int64_t attachment; /* of a subpass input */
    Numbering numbering;
    Register in_direct3d;
    Packing packing;
    MatrixOrder order;
    unsigned access;
    bool is_in_root;           /* a root signature makes it a root descriptor, which has no size */
    const ImageFormat *format; /* that an image is declared with; else NULL */
    const Span *span;
} Binding;

typedef enum OriginKind { ORIGIN_PRIVATE, ORIGIN_GROUP, ORIGIN_SPECIALIZED, ORIGIN_BOUND } OriginKind;

/* Where a Global lives. */
typedef struct Origin {
    OriginKind kind;
    Binding *binding;
    int64_t number; /* a specialization constant's; or the field of the binding's block, unless it is the whole */
} Origin;

enum { VARIES_FLAT = 1, VARIES_NOPERSPECTIVE = 2, VARIES_CENTROID = 4, VARIES_SAMPLE = 8 };

/* A parameter or the result of an HLSL entry point, or a field of one. */
typedef struct Varying {
    Name name;
    const Type *type;
    Name semantic; /* NULL for a struct */
    int64_t location, index;
    unsigned interpolation;
    struct Varying *fields;
    const Span *span;
} Varying;

typedef struct GroupShape {
    int64_t size[3];
    int64_t size_ids[3]; /* of the specialization constants that stand for them, or UNSAID */
    DerivativeGroup derivative_group;
} GroupShape;

typedef enum Reconvergence { RECONVERGES_UNSAID, RECONVERGES_UNIFORMLY, RECONVERGES_MAXIMALLY } Reconvergence;

typedef struct Shader {
    Module *module;
    Dialect dialect;
    Stage stage;
    Function *entry;
    const Span *entry_span;
    bool tests_depth_early;
    Reconvergence reconvergence;
    Diagnostics unsupported; /* why the IR does not hold all of it; then the fields below are not filled in */

    Varying *params, result;
    GroupShape group;
    bool is_precise, has_nonuniform_indices; /* if anything that it reaches says so, all of it is taken to */
    Globals globals;                         /* that it reaches, in order of declaration */
    Map origins;                             /* from each of those */
    VEC(Binding *) bindings; /* all that the file declares; one that is not reached has only its numbers */
    Map placings;            /* from a struct in a buffer to a Placing for each field */

} Shader;

#endif
