/* What the parts of kernel/ share. */
#ifndef DSHADE_KERNEL_STATE_H
#define DSHADE_KERNEL_STATE_H

#include "analysis/effects.h"
#include "ir/built_in_call.h"
#include "ir/clone.h"
#include "ir/packing.h"
#include "kernel/kernel.h"

typedef struct Accessor Accessor;
typedef struct Group Group;
typedef struct WordMemory WordMemory;

struct Kernels {
    Module *module;
    Arena *arena;
    Dialect dialect;
    bool is_hlsl;
    KernelOptions options;
    bool has_forward, has_backward; /* among the derivatives that the file asks for */
    bool needs_forward_rules;       /* some derivative, or one that it leads to, is a forward one */
    bool has_neighbours; /* for the level of a sample; GLSL takes level 0 in a kernel with no derivative group */
    Packer packer;
    Map made;          /* Key → function or global */
    Map stores;        /* a set: each global that differentiated code may write */
    CallWalk exposing; /* comes to each function once, to make its accessors */
    CallSearch waves;  /* for wave operations. It remembers them once they have become accessors. */
    Map used_in_callees;
    Map settled;     /* a set: the callee of each minimum or maximum in group memory whose winners store again */
    Map first_reads; /* twinned global → the Span of a read of it that matters */

    Map accessor_of;             /* backward rule → its Accessor */
    Map markers;                 /* function → its Marker */
    Map groups;                  /* kernel → its Group */
    Map needed;                  /* kernel → the Effects of its replacement, which tell what it reads */
    bool has_words;              /* some memory with a twin has integers that may hold floats */
    bool has_bits, decodes_bits; /* some derivative has the bits of floats, or makes floats of bits */
    VEC(Accessor *) accessors;
    Functions ownership_tests;
    VEC(struct Reducer *) reducers;
    VEC(Twin *) twins;
    VEC(struct Version *) versions;
    VEC(WordMemory *) word_memories;
};

/* places.c */
Value *build_handle(Builder *builder, Global *global);
Value *build_place(Builder *builder, Access access);
/* The resource or block that the place is in. */
Value *build_descriptor(Builder *builder, Access access);
/* Makes a place again at the cursor, from the copies of its indices, and binds it. Any other value is left alone. */
void rebuild_place(Cloner *cloner, const Value *value);
Twin *twin_of(const Global *global);
bool is_shared(const Global *global);
/* What is left of `index` once a constant that it adds is taken off; NULL if it is all constant. */
const Value *without_offset(const Value *index, int64_t *offset);
/* Whether two paths in one global may overlap. */
bool may_overlap(Values a, Values b);
/* Whether it may run where the source would have skipped it. */
bool is_harmless(const Inst *inst);
/* Of the whole group. */
bool is_barrier(const Inst *inst);
bool is_wave_barrier(const Inst *inst);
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
Value *build_zeroed_variable(Builder *builder, const Type *type, const char *name);
const Type *scalar_type(const Kernels *kernels, Scalar scalar);
Value *as_scalar(Builder *builder, Scalar scalar, Value *value);
void refuse_use(Kernels *kernels, const Span *span, const char *cause, const char *way_out);
/* A generated function whose parameters are like `inputs`, and a builder in its body. */
Function *open_function(Kernels *kernels, Builder *builder, const char *stem, const Type *result, Values inputs);

#endif
