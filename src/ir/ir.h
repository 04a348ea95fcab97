/* The IR: structured SSA.
 *
 * Control flow is nested regions, which take parameters and yield values. Arrays and structs are values like any
 * other: INSERT gives a changed copy, and the printer turns that into an assignment in place. Loads and stores remain
 * only for globals and resources.
 *
 * Each body has an arena of its own, which is freed when a pass replaces that body. So whatever outlasts a pass keeps
 * spans, types, names and constants, but no instruction and no other value.
 *
 * The front end writes a looser source form, with variables and jumps; finish_source_form turns it into this one. */
#ifndef DSHADE_IR_IR_H
#define DSHADE_IR_IR_H

#include "base/map.h"
#include "base/stage.h"
#include "ir/built_in.h"
#include "ir/ops.h"
#include "ir/serials.h"
#include "ir/statement.h"
#include "ir/type.h"

typedef struct Value Value;
typedef struct Inst Inst;
typedef struct Region Region;
typedef struct Function Function;
typedef VEC(Name) Names;
typedef struct Global Global;
typedef struct Formula Formula;
typedef struct Helper Helper;
typedef struct Memory Memory; /* these two are in ir/kernel.h */
typedef struct Kernel Kernel;
typedef struct SamplerMode SamplerMode;
typedef struct TapeBuffer TapeBuffer; /* these two are in ir/tape_buffer.h */
typedef struct PageUse PageUse;
typedef VEC(Value *) Values;
typedef VEC(Function *) Functions;
typedef VEC(Global *) Globals;

typedef enum ValueKind {
    VALUE_CONSTANT,  /* the same `number` in every place; an array or a struct can only be zero */
    VALUE_UNDEFINED, /* an array, or a struct with one, that nothing has been written to */
    VALUE_RESULT,    /* number `index` of `inst` */
    VALUE_PARAM,     /* number `index` of `region` */
} ValueKind;

typedef union Number {
    double real;
    int64_t integer; /* bools too */
} Number;

/* Constants belong to the module, and are equal when their pointers are. */
struct Value {
    const Type *type;
    Name name;
    union {
        Inst *inst;
        Region *region;
        Number number;
    };
    Serial serial;
    unsigned index : 29, kind : 2;
    bool named_by_user : 1; /* it is a variable of the user's, or that of its derivative, and the output keeps it */
};

typedef struct Lanes {
    uint8_t count, at[4];
} Lanes;

/* A LOOP's operands are (start, end, carried values...), and its region's parameters (counter, carried values...).
 * Before each trip it stops unless `counter test end`. Each trip yields (whether to go on, carried values...), and
 * then `step` is added to the counter. Its results are the carried values. */
typedef struct Counter {
    Op test; /* LESS, LESS_EQUAL, GREATER or GREATER_EQUAL; OP_LOOP where only the yield ends the loop */
    int32_t step;
} Counter;

enum { LOOP_START, LOOP_END, LOOP_CARRIED };

typedef enum Unrolling { UNROLL_UNSAID, UNROLL_ALWAYS, UNROLL_NEVER } Unrolling;

typedef struct LoopHints {
    uint32_t max_iters; /* 0 where none is given */
    Unrolling unrolling;
    bool is_rolled_in_source;            /* then GLSL has the extension that it takes to say so */
    const char *comment;                 /* of a loop of a backward sweep: how it works, and what it costs */
    size_t stored_bytes, register_bytes; /* the second are among the first, and take none of the budget */
    size_t taped_bytes;                  /* that each trip takes of the buffer of --tape */
} LoopHints;

/* How the user wrote an IF. */
typedef enum Branching {
    BRANCH_PLAIN,
    BRANCH_CHOICE,      /* as `?:`, `&&` or `||` */
    BRANCH_THEN_LEAVES, /* that side ends in a jump, and the other one has taken in all that followed */
    BRANCH_ELSE_LEAVES,
} Branching;

struct Inst {
    Op op;
    Lanes lanes;
    bool is_precise; /* it is computed as it is written: never fused, regrouped or simplified */
    Serial serial;
    Values operands, results;
    Region *regions[2]; /* IF: then, else. LOOP and BLOCK: body. REPEAT: body, step. */
    union {
        Function *callee;
        Global *global;
        Inst *target;
        const char *note;
        Counter counter;
        Branching branching;
    };
    const LoopHints *hints; /* may be NULL */
    const Span *span;
    Statement *statement; /* NULL in code that no statement of the user's led to */
    Region *parent;
    Inst *previous, *next;
};

struct Region {
    Values params, yields;
    Inst *first, *last;
    Inst *owner;  /* NULL for a function's body */
    Arena *arena; /* that holds the whole body, and is freed with it */
    Serial serial;
    uint32_t holders; /* of a function's body: how many have yet to release it */
};

/* The address of a part of a freed body is used again, and no sanitizer sees a Map mistake the new part for the old.
 * So these fail the build where such an address is the key. A Table or Marks takes its serial number instead. */
#define LASTING_KEY(key)                                                                                               \
    _Generic((key), Value *: (void)0, const Value *: (void)0, Inst *: (void)0, const Inst *: (void)0, Region *: (void)0, const Region *: (void)0, default: (key))
#define map_put(map, key, ...) map_put((map), LASTING_KEY(key), __VA_ARGS__)
#define map_put_number(map, key, ...) map_put_number((map), LASTING_KEY(key), __VA_ARGS__)
#define map_get(map, key) map_get((map), LASTING_KEY(key))
#define map_number(map, key) map_number((map), LASTING_KEY(key))

#define FOR_INSTS(inst, region) for (Inst *inst = (region)->first; inst; inst = inst->next)
#define FOR_INSTS_REVERSED(inst, region) for (Inst *inst = (region)->last; inst; inst = inst->previous)
/* Every instruction at any depth, each before those in its regions. */
#define FOR_NESTED(inst, region) for (Inst *inst = (region)->first; inst; inst = next_nested(inst, region))

typedef enum Storage {
    STORAGE_READ_ONLY, /* constants, uniforms, inputs, read-only blocks, and the handles of all resources */
    STORAGE_PRIVATE,   /* each thread has its own: mutable globals, static locals, a stage's outputs */
    STORAGE_MEMORY,    /* other threads see it: writable blocks and group memory */
} Storage;

/* What code may do, as far as the names in it tell, and those in all that it may call. */
typedef struct Reach {
    Globals named, written;
    Name ruled;             /* a function with a user's rule that it may call, or NULL */
    bool has_other_effects; /* such as a barrier or a discard */
    bool uses_wave;
} Reach;

struct Global {
    Name name; /* an expression that gives it at the top of the file: `PI`, `shapes::count`, `ubo` */
    Name stem;
    const Type *type;
    Storage storage;
    BuiltIn built_in;       /* of a variable of the language; else BUILT_IN_NONE */
    bool written;           /* by any function that was lowered */
    bool is_stored_again;   /* by a kernel as it starts, since its first value has a tangent */
    Value *constant;        /* of a scalar that cannot change once compiled; else NULL */
    const Formula *formula; /* of an integer or a bool that follows from specialization constants; else NULL */
    bool generated;         /* the output is to declare it: by that formula, or as group memory */
    Function *initializer;  /* returns its first value; NULL where the host gives that */
    const Reach *reach;     /* of its initializer, in a file where a gradient or a kernel may depend on that */
    Site site;
    const Span *span;
    Memory *memory; /* of a resource, a uniform or group memory; else NULL */
    /* A buffer reference that the host sets, and the block behind it, which has the same name. */
    Global *referent, *reference;
    /* A uniform struct that holds samplers has no Memory, but a global for each field. Both are NULL for others. */
    Global **members, *whole;
};

typedef enum Direction {
    DIRECTION_IN = 1,
    DIRECTION_OUT = 2,
    DIRECTION_INOUT = 3,
} Direction;

typedef struct Param {
    Name name;
    const Type *type;
    Direction direction;
    bool no_diff;
    bool not_wrt;    /* --wrt left it out, so the plain derivatives take no gradient for it */
    bool unpaired;   /* fwd_diff and bwd_diff take it as it is, whatever its type */
    bool is_place;   /* of a built-in, such as an atomic: the operand is a place in memory */
    bool is_tangent; /* the derivative of the parameter before it, or of the result */
    Global *global;  /* the global that it stands in for */
} Param;

typedef enum DerivativeKind {
    FORWARD_PLAIN, /* f_fwd */
    BACKWARD_PLAIN,
    FORWARD_PAIRS, /* fwd_diff(f) */
    BACKWARD_PAIRS,
} DerivativeKind;

typedef enum Preference { PREFER_NOTHING, PREFER_RECOMPUTE, PREFER_CHECKPOINT } Preference;

enum {
    EFFECT_READS = 1 << 0, /* memory that can change */
    EFFECT_WRITES = 1 << 1,
    EFFECT_RULES = 1 << 2, /* has or calls a user's rule, which must run once for each call */
};

/* A function's inputs are its `in` and `inout` parameters: the operands of a CALL, and the parameters of its body.
 * Its outputs are its result, unless void, then its `out` and `inout` parameters: the results of a CALL, and the
 * yields of its body. */
struct Function {
    Name name; /* as a call at the top of the file spells it: `shapes::Ball::make`, `cube<float>`; a method's is bare */
    Name stem; /* an identifier to make other names from: `Ball_make`, `cube` */
    const Span *span;
    VEC(Param) params;
    const Type *result;
    /* This is NULL for a built-in that has no operation of its own, for a function that could not be read, and for a
     * derivative until diff/ has made it. */
    Region *body;
    bool is_method;       /* the first parameter is the object */
    bool generated;       /* the file does not define it, so the output must, under a free name like `stem` */
    const Helper *helper; /* what it was made from, if it is one of those in ir/helper.h; else NULL */

    bool is_built_in;
    BuiltIn built_in;        /* of one with no operation of its own; else BUILT_IN_NONE */
    const BuiltInForm *form; /* how it is written; NULL where that is left to the back end */

    /* The builder shares and moves calls by these effects. They hold for a built-in with no body, and for any function
     * that is `summarized`. A call of any other counts as reading and writing. */
    unsigned effects;
    bool summarized;
    bool uses_wave; /* of one with no body */

    /* A function that module_derivative declared is the derivative of that kind of `primal`, which is otherwise NULL.
     */
    Function *primal;
    DerivativeKind kind;
    /* Differentiation has made the calls of rules explicit in its body, so any call whose results are unused and that
     * writes nothing can be removed. */
    bool is_derived;
    bool is_step;                 /* it is one trip of a loop, or the backward step of one */
    bool no_diff, no_diff_result; /* all of its outputs are constants, or only its result is */
    Globals wrt;                  /* the globals that its plain derivatives take gradients for */

    /* What stands for its body in a derivative. The front end sets these from attributes, and kernel/ for accessors. */
    struct {
        Function *forward, *backward, *substitute;
        Preference preference;
    } rules;

    /* The front end fills this in for a function of the user's that has no body, and leaves it empty otherwise. */
    struct {
        const Reach *reach;
        Diagnostics reasons; /* these are reported only if a derivative needs the body */
    } unread;

    /* What kernel/ says of the functions that it makes, to the stages that run before it inlines them. */
    struct {
        bool is_accessor;       /* it stands for one use of memory or of the wave */
        bool has_passive_rules; /* they apply only where an argument carries a gradient */
        bool stores_output;     /* it stores its floats to a resource */
        bool only_adds;         /* a backward rule that does nothing but add its gradient to memory */
        bool is_unordered;      /* a backward rule whose calls on the trips of a loop may come in any order */
        /* It stands for a load from group memory. Its first operand is the thread's share of a snapshot, and has no
         * bearing on what it gives. */
        bool loads_from_group;
        bool has_active_call; /* diff/ answers with this: some derivative takes a gradient through a call of it */
        /* Its argument goes to memory that has no place for the gradient of a float's bits. It also `loses_words` if
         * what comes from there may be taken for such bits. */
        bool loses_words;
        const Global *loses_bits_in;
        bool gives_words, gives_bits; /* its result may be the bits of a float with a gradient; or is likely to be */
        bool stands_for_last;         /* its result has the same bits as its last operand */
    } access;
    /* Of one that stands for a use of the buffer of --tape, whose order matters only among its like; else NULL. */
    const PageUse *page_use;

    /* Where and how the output declares it. Only the printer and rewrite/ act on these. */
    struct {
        Name detail;          /* what tells it from other generated functions with that stem; may be NULL */
        const char *comment;  /* may be NULL */
        const char *text;     /* the definition of a generated function that has no body; else NULL */
        Site site;            /* of its definition; a generated function goes after that of its source */
        uint32_t declared_by; /* the end of its first declaration */
        bool has_exact_name;  /* it is named `stem` even where other functions are: they are its overloads */
    } output;
};

/* Which threads are neighbours for ddx. Those of a fragment shader need not say. */
typedef enum DerivativeGroup { GROUP_UNSAID, GROUP_QUADS, GROUP_LINEAR } DerivativeGroup;

/* A function that stands for its mean over the pixel around one of its inputs. */
typedef struct Edges {
    Function *function;
    size_t pixel;         /* among its inputs */
    Function *side;       /* takes the same inputs, and gives the pixel's side along each axis */
    Function *substitute; /* that edges/ gave the function; NULL if it needs none */
} Edges;

enum { ONLY_A_MACRO = 2, A_VARIABLE = 2 };

typedef struct Module {
    Context *context;
    Arena *arena;
    Types *types;
    struct ConstantEntry *constants;
    Serial last_serial;
    Functions requested; /* derivatives that the output must have even if nothing mentions them */
    Functions mentioned; /* generated functions that the file's own text is to name */
    Map derivatives;     /* by primal and kind */
    Map built_ins;       /* the functions that build_built_in has made */
    Map helpers;         /* and those that call_helper has */
    Map used_names;      /* a set: each identifier in the file, and ONLY_A_MACRO for its other names */
    Map global_names;    /* a set: each name that the file declares outside functions and structs; some as A_VARIABLE */
    VEC(Name) extensions; /* of GLSL, which the output must ask for */
    VEC(Kernel *) kernels;
    VEC(Edges) edges;
    Globals twinned;     /* the resources and uniforms that have twins */
    const Map *placings; /* from each struct in a buffer to a Placing for each field, once bindings have been read */
    const SamplerMode *common_mode; /* that every sampler has, where --sampler says so; else NULL */
    TapeBuffer *tape_buffer;        /* NULL without --tape */
    DerivativeGroup quads;
    bool has_derivative_group;
    bool keeps_statements;          /* the output is text, which is to follow them */
    Map kept_macros;                /* a set: each macro that generated code may name */
    bool declares_derivative_group; /* the file does not, in words that its compiler knows, so the output must */
    bool cannot_measure_textures;   /* GLSL before 1.30 and ES 1.00 have no textureSize */
    bool has_nonuniform_indices;    /* the file says so of some index among descriptors, so all are taken to be */
    bool lowers_precision;          /* GLSL: the file says mediump or lowp */
    /* In HLSL a discarded pixel runs on as a helper, which matters in a file where pixels look at their neighbours. */
    bool discards_go_on;
    Global *discarded; /* what a discard sets in a backward derivative, which runs on */
    Stage stage;       /* of every entry point in the file; STAGE_UNSAID where they may differ */
} Module;

Module *module_create(Context *context);

/* `stem`, or that with a number: a name that the file does not use, and that is taken from now on. */
Name unused_name(Module *module, const char *stem);

/* A function with no parameters and no body yet. */
Function *function_create(Module *module, Name name, const Type *result);

Serial next_serial(Module *module);
/* An empty one, in no instruction yet. */
Region *region_create(Module *module, Arena *arena);
/* An empty region in an arena of its own, which is freed once its maker and all who hold it have released it. */
Region *body_create(Module *module);
Region *hold_body(Region *body);
/* `body` may be NULL. */
void release_body(Region *body);
/* Releases its body, and leaves it with none. */
void drop_body(Function *function);

/* The declaration of a derivative, the same one each time. diff/ gives it its body. */
Function *module_derivative(Module *module, Function *primal, DerivativeKind kind);

/* Those that are requested or mentioned, once each. */
Functions module_derivatives(const Module *module);
/* NULL for a function that has no [Edges]. */
Edges *edges_of(const Module *module, const Function *function);

/* Of a numeric type, whichever its scalar. */
Value *constant(Module *module, const Type *type, double number);
Value *constant_number(Module *module, const Type *type, Number number);
Value *constant_int(Module *module, int64_t number);
Value *constant_bool(Module *module, bool truth);
Value *zero(Module *module, const Type *type);
Value *undefined(Module *module, const Type *type);

/* The constant that `value` is or that it names, or NULL. */
const Value *constant_of(const Value *value);
double constant_real(const Value *constant);
/* Whether it is that literal number in every place. */
bool is_number(const Value *value, double number);
/* A 0 that is not -0, so that it may be part of a struct or an array of zeros. */
bool is_all_zeros(const Value *value);
/* Its instruction, if that is an `op`; else NULL. */
Inst *defined_by(const Value *value, Op op);
/* The region that it is defined in; NULL for a constant. */
Region *value_region(const Value *value);
/* Whether `inner` is `outer` or lies in it. */
bool region_within(const Region *inner, const Region *outer);
/* At any depth; never so for a constant. */
bool is_defined_in(const Value *value, const Region *region);

Inst *next_nested(const Inst *inst, const Region *top);
/* The values that `inst` or its regions use from outside it, once each, in order of use. */
Values free_values(Arena *arena, const Inst *inst);
bool values_include(Values values, const Value *value);
bool any_marked(const Marks *marks, Values values);
void mark_all(Marks *marks, Values values);
/* A global, a resource or a part of one. No variable can hold it, so it is always spelt where it is used. */
bool is_place(const Value *value);
/* The VARIABLE, GLOBAL or resource that a place lies in. */
Value *place_root(Value *place);

/* The block behind a buffer reference, where that is plainly one that the host sets; else NULL. */
Global *referent_of(const Value *value);

/* Whether each statement has its own instructions of that kind: those that compute with floats, or move them. */
bool belongs_to_statement(Op op, const Type *type);
/* Whether it is a variable whose floats are read out of it, however it was put together. */
bool is_kept_whole(const Value *value);

/* Whether it gives the same results wherever it stands and does nothing else; never so for control. */
bool is_pure(const Inst *inst);
/* Of a LOAD, STORE, DISCARD or CALL. */
unsigned inst_effects(const Inst *inst);

void inst_unlink(Inst *inst);
/* Before `next`, or at the end where that is NULL. */
void inst_link(Inst *inst, Region *region, Inst *next);

/* The parameter behind an input or an output; NULL for the result. */
Param *function_input(const Function *function, size_t index);
Param *function_output(const Function *function, size_t index);
bool function_returns(const Function *function);

#endif
