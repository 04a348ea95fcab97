/* What the source says about entry points, and about memory that carries gradients. */
#ifndef DSHADE_IR_KERNEL_H
#define DSHADE_IR_KERNEL_H

#include "base/diagnostic.h"
#include "ir/interface.h"
#include "ir/sampler.h"

/* The memory that holds the gradients of a resource, a uniform or group memory. */
typedef struct Twin {
    Global *global;
    MatrixOrder order;   /* of the matrices whose fields do not say */
    const Map *placings; /* from each struct in it to a Placing for each field */
    /* Only a view can tell the compiler how its matrices lie. Where `order` leaves that open, they lie by columns. */
    bool states_order;
    bool is_new; /* dshade declares it */
    /* Nobody asked for it, and its resource holds only integers. It stays, and is announced by its `place`, only if
     * floats lie in those. */
    bool is_tentative;
    const char *place;
    bool is_mentioned;        /* by the file's own code */
    const Span *stubborn_use; /* the first such mention that cannot be rewritten for a view; or NULL */

    /* kernel/ fills in the rest. */
    bool is_used, has_atomics;
    const Type *view;  /* integers of the same layout, as which it is declared; NULL where it needs none */
    Map transposed;    /* a set: each Field of the view, or for the twin itself, that holds matrices by columns */
    bool is_wrapped;   /* each element of the view is a struct around an array that stands for a matrix */
    bool pairs_halves; /* the view is an array of words, with two halves in each */
    bool is_raw;       /* the view is a byte-address buffer */
    const struct Packed *in_raw_view; /* how its own type lies in that */
} Twin;

/* Its view, or else its own type. Like the view, it is the type of one descriptor. */
const Type *type_as_declared(const Twin *twin);

/* A resource as it was before the forward pass. A block with no instance has a copy for each member. */
typedef struct Saved {
    Globals copies;
    Twin *declaration; /* what the output must declare, if it `is_used`; NULL where the file has its own */
    const char *place; /* of that, for a note */
} Saved;

/* Of a global that the host binds, or of group memory. */
struct Memory {
    Twin *twin;
    Name twin_field; /* for a member of a block whose twin is a buffer of structs; else NULL */
    bool is_twin, is_shared, is_write_once;
    bool is_unchanged; /* by the kernel, so its loads can be shared and moved */
    uint32_t channels; /* of a texture: the lanes that its texels keep */
    SamplerMode mode;
    uint32_t rank; /* of an array of descriptors: how many indices choose one of them; else 0 */
    /* NULL for group memory and behind a buffer reference, and in a run that has neither twins nor kernels. */
    const Binding *binding;
    Globals aliased;         /* of a second declaration of a buffer: the main one, or each member of its block */
    bool is_restricted;      /* no other binding is the same buffer */
    double lowest, highest;  /* what a store to its format clamps to; both 0 where it does not */
    Global *marks;           /* --validate: which elements have been read */
    const Span *appended_at; /* of one with no twin: a store whose place depends on the order of threads; or NULL */
    VEC(Names) chosen;       /* by --wrt: the paths of the fields that carry gradients. With none, all do. */
    Saved *saved;
    Global *original; /* of a saved copy, or of a version that kernel/ has made: the resource itself */
};

typedef enum ThreadRole {
    ROLE_NONE,
    ROLE_DISPATCH_THREAD,
    ROLE_GROUP_THREAD,
    ROLE_GROUP_INDEX,
    ROLE_GROUP,
} ThreadRole;

typedef struct Fragment Fragment; /* in ir/fragment.h */

struct Kernel {
    Function *entry;
    Function *replacement;  /* what its body now calls: a derivative, or the entry point with checks */
    uint32_t size[3];       /* of a group; 0 where the host sets it */
    int64_t size_ids[3];    /* of the specialization constants that it does that by, or UNSAID */
    const Formula *threads; /* in a group */
    ThreadRole *roles;      /* for each parameter */
    unsigned skipped_axes;  /* a bit for each along which only the first group may run its replacement */
    Globals bound;          /* all that it reaches of what the host binds */
    Globals initialized;    /* those whose initializers carry gradients, in the order in which they run */
    size_t
        taped_bytes; /* that one trip of each of its loops takes of the buffer of --tape; 0 if it has no use for that */
    Fragment *fragment; /* NULL for a compute shader */
};

/* `kernel` may be NULL. */
bool is_backward_kernel(const Kernel *kernel);
/* The parameter of an HLSL entry point that tells each coordinate of its group, or NULL. */
const Param *group_parameter(const Kernel *kernel);

/* The global's type; of an array of descriptors, that of one of them. */
const Type *bound_type(const Global *global);
/* The global's type, with `one` in place of its bound_type. */
const Type *with_bound_type(Types *types, const Global *global, const Type *one);
/* Whether the place is an array of descriptors. */
bool holds_descriptors(const Value *place);
/* Whether it gives a descriptor that may differ from lane to lane. The back ends mark those. */
bool is_nonuniform(const Module *module, const Inst *inst);

/* A global and the steps from it, through the resource if it is one. */
typedef struct Access {
    Global *global;
    Values path;
} Access;

/* With no global where the place, or resource, is not in one. */
Access access_of(Arena *arena, Value *place);
/* One that --wrt has left out counts too. */
bool is_in_no_diff_field(Access access);
/* Whether it calls a built-in that is no operation of the IR. */
bool is_external(const Inst *inst);
/* Whether it is a second declaration of a buffer that has a twin. */
bool has_twin_behind(const Global *global);
/* Whether two declarations, each with its Memory, are of one resource. */
bool shares_binding(const Global *a, const Global *b);

/* The global of a GLOBAL; of a buffer reference that the host sets, the block behind it. */
Global *memory_named(const Inst *inst);

/* Whether it has as many elements as the host gives it. */
bool type_is_open(const Type *type);
/* The open array, if that is all that a block holds; else `type`. */
const Type *without_block(const Type *type);

void add_extension(Module *module, const char *name);

#endif
