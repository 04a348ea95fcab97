/* What the parts of kernel/ share. */
#ifndef DSHADE_KERNEL_STATE_H
#define DSHADE_KERNEL_STATE_H

#include "analysis/effects.h"
#include "analysis/indices.h"
#include "ir/built_in_call.h"
#include "ir/clone.h"
#include "ir/lookup.h"
#include "kernel/kernel.h"

typedef struct Accessor Accessor;
typedef struct Group Group;

struct Kernels {
    Module *module;
    Arena *arena;
    Dialect dialect;
    bool is_hlsl;
    KernelOptions options;
    bool has_forward, has_backward; /* among the derivatives that the file asks for */
    bool needs_forward_rules;       /* some derivative, or one that it leads to, is a forward one */
    bool has_neighbours; /* for the level of a sample; GLSL takes level 0 in a kernel with no derivative group */
    Map made;            /* interned key → function or global */
    Map stores;          /* number 1 for each global that differentiated code may write */
    CallWalk exposing;   /* comes to each function once, to make its accessors */
    CallSearch waves;    /* for wave operations. It remembers them once they have become accessors. */
    Map used_in_callees;
    Map first_reads; /* twinned global → the Span of a read of it that matters */

    Map accessor_of;             /* backward rule → its Accessor */
    Map markers;                 /* function → its Marker */
    Map groups;                  /* kernel → its Group */
    Map needed;                  /* kernel → the Effects of its replacement, which tell what it reads */
    bool has_bits, decodes_bits; /* some derivative has the bits of floats, or makes floats of bits */
    VEC(Accessor *) accessors;
    VEC(Twin *) twins;
};

/* places.c */
Value *build_handle(Builder *builder, Global *global);
Value *build_place(Builder *builder, Access access);
Twin *twin_of(const Global *global);
bool is_shared(const Global *global);
/* What is left of `index` once a constant that it adds is taken off; NULL if it is all constant. */
const Value *without_offset(const Value *index, int64_t *offset);
/* Whether two paths in one global may overlap. */
bool may_overlap(Values a, Values b);
/* Of the whole group. */
bool is_barrier(const Inst *inst);
/* Whether `inst`, or anything in its regions, passes the test. */
bool has_inside(const Inst *inst, bool (*test)(const Inst *));

/* built_ins.c */
void build_barrier(Builder *builder);
Value *build_wave_sum(Builder *builder, Value *value);
Value *build_active_count(Builder *builder);
Value *build_wave_is_full(Builder *builder);
Value *build_is_first_lane(Builder *builder);
Value *build_lane_index(Builder *builder);
Value *build_lane_count(Builder *builder);
Value *build_shuffle(Builder *builder, Value *value, Value *lane);
/* A system value that is a uint. */
Value *build_system_number(Builder *builder, BuiltIn built_in);
const Type *scalar_type(const Kernels *kernels, Scalar scalar);
Value *as_scalar(Builder *builder, Scalar scalar, Value *value);
void refuse_use(Kernels *kernels, const Span *span, const char *cause, const char *way_out);
/* A generated function whose parameters are like `inputs`, and a builder in its body. */
Function *open_function(Kernels *kernels, Builder *builder, const char *stem, const Type *result, Values inputs);

/* accessors.c */
/* At most the last input and the result carry gradients. Each gives NULL where it has nothing to give. */
typedef struct AccessorKind {
    Value *(*run)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs);
    Value *(*tangent)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent);
    Value *(*gradient)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *gradient);
    bool is_passive, only_adds;
} AccessorKind;

/* How many threads may add to one gradient at once. */
typedef enum Sharing {
    SHARING_NONE,
    SHARING_SOME,
    SHARING_PERHAPS_ALL,
    SHARING_WAVES, /* each adds its sum, which is too seldom 0 to be worth a test */
} Sharing;

struct Accessor {
    const AccessorKind *kind;
    Global *global;
    Function *callee; /* the built-in that it stands for; may be NULL */
    Sharing sharing;
    int variant;
    bool is_same_for_all; /* of a read of other lanes: what says which one is */
    const Group *group;
    const Type *result;
    Values inputs; /* the constants among those of the call, and NULL for each of the others */
    Function *function;
};

/* NULL for a void result. */
Value *call_accessor(Kernels *kernels, Builder *builder, Accessor accessor, Values inputs);
/* What the backward rule of a load does with those arguments, but for another kind of sharing. */
void add_with_sharing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values arguments, Sharing sharing);
/* Once it is known which twins need their views. */
void define_accessors(Kernels *kernels);

/* cells.c */
/* A float, a vector of them, or a packed one, in a twin. */
typedef struct Cell {
    Twin *twin;
    Values path;       /* in the twin's own type; a byte offset for a byte-address buffer */
    const Type *type;  /* of the gradient */
    Value *half_shift; /* 0 or 16 for a half that is packed into a word; else NULL */
} Cell;

/* The cell for a part of the twin's primal. */
Cell cell_for(Builder *builder, Access access, const Type *type);
void note_twin_use(Kernels *kernels, Twin *twin, bool has_atomics);
/* The twin as the output declares it. */
Global *declared_global(Kernels *kernels, const Twin *twin);
Value *read_cell(Kernels *kernels, Builder *builder, Cell cell);
void write_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value);
void add_to_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value, Sharing sharing);
/* Reads it, and leaves 0. */
Value *take_from_cell(Kernels *kernels, Builder *builder, Cell cell, Sharing sharing);
/* Chooses the views, and adds the edits that the twins need. */
void declare_twins(Kernels *kernels);

/* exchange.c */
typedef enum Exchange { EXCHANGE_ADD, EXCHANGE_TAKE, EXCHANGE_STORE } Exchange;
/* Does that to one float or half of a view, atomically. Taking has no `value`, and alone has a result. */
Value *exchange_in_cell(Kernels *kernels, Builder *builder, Cell cell, Exchange exchange, Value *value);

/* addresses.c */
typedef struct Addresses {
    Uniformity uniformity;
    unsigned skippable; /* the axes along which only the first group needs to run */
    unsigned skipped;   /* those along which a proof needs that */
    Marks private_uses; /* each load and store that has its place in the twin to itself */
} Addresses;
/* `kernel` is NULL where `function` is no entry point. */
Addresses study_addresses(Kernels *kernels, const Kernel *kernel, const Function *function);
Sharing load_sharing(const Addresses *addresses, const Inst *load, Values path);
Sharing store_sharing(const Addresses *addresses, const Inst *store);
/* Whether two threads of a group may be at one place of its memory, one by each instruction. */
bool may_meet_in_group(Kernels *kernels, const Addresses *addresses, const Inst *a, const Inst *b);

/* The pass that makes accessors of one function's instructions. */
typedef struct Exposer {
    Cloner cloner;
    Kernels *kernels;
    Addresses addresses;
    Group *group; /* in a backward kernel with group memory; else NULL */
    Table words;  /* a word of a twinned buffer → its Word */
} Exposer;

/* words.c */
bool is_twinned_words(const Global *global);
/* Whether it turns bits into floats. */
bool decodes_bits(const Inst *inst);

/* Each of these is false if `inst` is not its business. */
bool expose_access(Exposer *exposer, const Inst *inst); /* accesses.c */
bool expose_words(Exposer *exposer, const Inst *inst);  /* words.c */
bool expose_wave(Exposer *exposer, const Inst *inst);   /* waves.c */
bool expose_quad(Exposer *exposer, const Inst *inst);   /* quads.c */
bool expose_texel(Exposer *exposer, const Inst *inst);  /* texels.c */
bool expose_sample(Exposer *exposer, const Inst *inst); /* sampling.c */
bool expose_phases(Exposer *exposer, Inst *inst);       /* group.c */

/* bits.c */
/* Before the instruction itself is exposed: has diff/ refuse it if it stores the bits of a float where no twin follows.
 */
void watch_stored_bits(Exposer *exposer, const Inst *inst);

/* formats.c */
/* Puts the clamp that a store to a normalized format makes before that store. */
void clamp_to_formats(Kernels *kernels, Function *function);

/* wave_barriers.c */
/* In a backward kernel: makes each a barrier of the group, or refuses it. */
void widen_wave_barriers(Kernels *kernels, const Kernel *kernel);

/* refusals.c */
/* Of an instruction that none of those took. */
void check_other_use(Exposer *exposer, const Inst *inst);
/* `function` is to be differentiated. If it is a derivative itself, one twin would have to serve both orders. */
void check_order(Kernels *kernels, const Function *function, const Span *span);
/* A backward kernel must know what its source overwrites. */
void check_stores_are_known(Kernels *kernels, const Function *entry);

/* reads.c */
/* Notes what a finished derivative reads, and refuses it if its primal may have overwritten that. `kernel` may be NULL.
 */
void check_reads(Kernels *kernels, Function *derivative, const Kernel *kernel);

/* Before the accessors are made. */
void note_twinned_reads(Kernels *kernels, const Function *function);
/* After differentiation: of each resource that is read, but sends no gradient anywhere. */
void warn_of_flat_resources(Kernels *kernels);

/* inlining.c */
void inline_calls(Kernels *kernels, Function *function, bool is_kernel);
/* Whether something else than its body gives its derivative. */
bool has_rules(const Function *function);
/* Whether its uses get accessors, or checks. */
bool is_followed(const Global *global);
/* For barriers, and for uses of memory that changes. */
CallSearch search_for_changes(const Kernels *kernels, Arena *arena);
/* The global that a handle comes from, or NULL. */
const Global *resource_behind(Kernels *kernels, Value *value);

/* invariants.c */
/* Whether pure operations give `value` from what lies outside `region`, and from `given`, which may be NULL. */
bool can_copy_out(const Value *value, const Region *region, const Value *given);
/* Computes such a value at the copier's cursor. `outside` says what stands for the values from outside. */
Value *copy_out(Cloner *copier, const Cloner *outside, Value *value, const Region *region);
void hoist_invariant_loads(Kernels *kernels, Function *function);

/* lanes.c */
CallSearch search_for_waves(Arena *arena);
void keep_lanes_together(Kernels *kernels, Function *function);

/* quads.c */
/* Of what the finished derivatives have: the version of GLSL may lack it. */
void check_fine_derivative(Kernels *kernels, const Inst *inst);
/* `axis` is 0 or 1. */
Value *build_screen_derivative(Kernels *kernels, Builder *builder, Value *value, int axis);

/* texels.c */
typedef struct Texture {
    Global *global;
    Global *sampler; /* the same, for a combined one; NULL for none */
    uint32_t dimensions;
    const Type *texel;
} Texture;

/* With no global where `handle` is not a 1D, 2D or 3D texture that is a global. */
Texture texture_of(Kernels *kernels, Value *handle);
/* Converted to that scalar; NULL where the lookup has no such part. */
Value *cloned_part(const Cloner *cloner, LookupPart part, Scalar scalar);
Value *build_texture_size(Kernels *kernels, Builder *builder, Texture texture, Value *level);
/* Whether the language can ask for it. If not, a texture is taken to have all levels. */
bool can_count_levels(const Kernels *kernels);
Value *build_level_count(Kernels *kernels, Builder *builder, Texture texture);
Value *build_fetch(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);
/* Row by row, slice by slice and level by level. */
Value *build_texel_number(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);
Value *build_texel_exists(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level);

/* A load or a store of one texel, in terms of the source. */
typedef struct TexelUse {
    Texture texture;
    LookupPart position, level;
    Value *lane, *stored; /* each may be NULL */
} TexelUse;

/* With no texture where `inst` is no such use. */
TexelUse texel_use(Kernels *kernels, const Inst *inst);
/* In ints, as is `*level`. */
Value *cloned_position(const Cloner *cloner, TexelUse use, Value **level);

/* own_stores.c */
/* Lets loads take what the same thread has just stored at the same index. */
void forward_own_stores(Kernels *kernels, Function *function);

/* group.c, phases.c */
typedef struct GroupStore {
    Access access;
    const Inst *inst;
} GroupStore;

struct Group {
    const Kernel *kernel;
    Globals arrays;
    const Type *snapshot;
    Value *current, *chain; /* VARIABLEs, while the kernel is exposed */
    bool has_fences;        /* for buffers: threads pass values through those too */
    bool has_stores;        /* since the last barrier */
    VEC(GroupStore) stored;
};

/* What a call stands for until lower_phases: the first operand of each is a snapshot or a chain of stores. */
typedef enum MarkerKind { MARKER_BEGIN, MARKER_LOAD, MARKER_STORE, MARKER_SYNC } MarkerKind;

typedef struct Marker {
    MarkerKind kind;
    Global *global;
    Function *callee; /* an atomic or a barrier; may be NULL */
} Marker;

/* NULL where the kernel needs none. */
Group *open_group(Exposer *exposer, const Kernel *kernel, Function *function);
/* The values that order an access of group memory: they come first among an accessor's inputs. */
Value *snapshot_for_load(Exposer *exposer, Access access, const Inst *load);
Value *chain_for_store(Exposer *exposer, Access access, const Inst *store);
void note_chain(Exposer *exposer, Value *chain);
Value *build_group_load(Kernels *kernels, Builder *builder, Value *snapshot, Access access);
Value *build_group_store(Kernels *kernels, Builder *builder, Value *chain, Access access, Value *value,
                         Function *atomic);
void lower_phases(Kernels *kernels, const Group *group, Function *function);

/* snapshots.c */
const Type *snapshot_type(Kernels *kernels, const Group *group);
Value *build_capture(Kernels *kernels, Builder *builder, const Group *group, const Function *within);
void build_restore(Kernels *kernels, Builder *builder, const Group *group, const Function *within, Value *snapshot);
void build_clear_twins(Kernels *kernels, Builder *builder, const Group *group, const Function *within);

/* guesses.c: these only choose among ways that are all right. */
bool seems_to_move_along_x(const Kernel *kernel, Values path);
/* A hash of the indices that a typical thread has, or the one `shift` further along x. */
uint64_t sample_path(const Kernel *kernel, Values path, int shift);

/* sums.c */
/* Before its accessors are inlined. */
void sum_across_waves(Kernels *kernels, Function *function);

/* validate.c */
void add_write_once_checks(Kernels *kernels, Kernel *kernel);

#endif
