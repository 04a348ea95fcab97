/* Gradients between threads: through group memory, across barriers, and within waves and quads. */
#ifndef DSHADE_KERNEL_GROUP_GROUP_H
#define DSHADE_KERNEL_GROUP_GROUP_H

#include "kernel/exposer.h"

/* group.c, phases.c */
typedef struct GroupArray {
    Global *global;
    const Type *snapshot;
    /* The rest holds only while the kernel is exposed. */
    Value *current, *chain; /* VARIABLEs */
    VEC(const Inst *) stores;
    bool has_stores; /* since the last barrier */
} GroupArray;

struct Group {
    const Kernel *kernel;
    VEC(GroupArray *) arrays;
    bool orders_buffers; /* its threads may pass values through buffers too, so the source's barriers must all stay */
    bool has_fences;     /* for buffers */
};

/* What a call stands for until lower_phases: the first operand of each is a snapshot or a chain of stores. The
 * chain that an atomic on integers gives is also its result. */
typedef enum MarkerKind { MARKER_BEGIN, MARKER_LOAD, MARKER_STORE, MARKER_SYNC } MarkerKind;

typedef struct Marker {
    MarkerKind kind;
    Global *global;
    Function *callee; /* an atomic; may be NULL */
} Marker;

/* NULL where the kernel needs none. */
Group *open_group(Exposer *exposer, const Kernel *kernel, Function *function);
GroupArray *group_array(const Group *group, const Global *global);
/* The values that order an access of group memory: they come first among an accessor's inputs. */
Value *snapshot_for_load(Exposer *exposer, const Global *global);
Value *chain_for_store(Exposer *exposer, const Global *global);
void note_chain(Exposer *exposer, const Global *global, Value *chain);
Value *build_group_load(Kernels *kernels, Builder *builder, Value *snapshot, Access access);
Value *build_group_store(Kernels *kernels, Builder *builder, Value *chain, Access access, Value *value,
                         Function *atomic);
void lower_phases(Kernels *kernels, const Group *group, Function *function);

/* snapshots.c */
/* One element of a thread's share of an array. The builder is inside a loop over them. */
typedef struct Share {
    Inst *loop, *branch;
    Value *turn;
    Access access;
} Share;

Share open_share(Kernels *kernels, Builder *builder, const Kernel *kernel, Global *array, Value *thread);
void close_share(Builder *builder);
const Type *snapshot_type(Kernels *kernels, const Kernel *kernel, const Global *array);
Value *build_capture(Kernels *kernels, Builder *builder, const Kernel *kernel, const GroupArray *array);
void build_restore(Kernels *kernels, Builder *builder, const Kernel *kernel, const GroupArray *array, Value *snapshot);
void build_clear_twins(Kernels *kernels, Builder *builder, const Group *group);

/* tiles.c */
/* Whether the stores from `first` to the next barrier leave nothing of what any store put in the array before. */
bool replaces_array(Arena *arena, const GroupArray *array, const Inst *first);

/* barriers.c */
/* In the finished backward kernel. */
void remove_needless_barriers(Kernels *kernels, const Kernel *kernel);

/* ../gather/gather.c */
/* After differentiation, and before the accessors are inlined. */
void gather_gradients(Kernels *kernels, const Group *group);

/* scratch.c */
/* A uint: the thread's place in its group. The builder must be in the entry point or its derivative. */
Value *build_thread_number(Builder *builder, const Kernel *kernel);
/* An array of group memory that dshade declares for itself. Each call gives a new one. */
Global *declare_group_array(Kernels *kernels, const Kernel *kernel, const char *stem, const Type *element,
                            const Formula *length);

/* private_cells.c */
void replace_trees(Kernels *kernels, const Kernel *kernel);

/* reductions.c */
/* After differentiation. */
void define_reducers(Kernels *kernels);
/* A function that has barriers and group memory of its own, and needs no others. */
bool is_reducer(const Kernels *kernels, const Function *function);

/* wave_barriers.c */
/* In a backward kernel: makes each a barrier of the group, or refuses it. */
void widen_wave_barriers(Kernels *kernels, const Kernel *kernel);

/* lifting.c */
/* Leaves no barrier of the wave under a condition that threads differ on. A loop may still part them. */
void lift_wave_barriers(Kernels *kernels, const Kernel *kernel);

/* lanes.c */
CallSearch search_for_waves(Arena *arena);
/* Whether a lane that is `active` takes the trip of `loop` that has that counter. */
Value *build_goes_on(Builder *builder, const Inst *loop, Value *active, Value *counter, Value *end);
void keep_lanes_together(Kernels *kernels, Function *function);

/* quads.c */
/* Of what the finished derivatives have: the version of GLSL may lack it. */
/* Whether it stands for a derivative between pixels, or for an operation of the wave or the quad. */
bool passes_between_lanes(const Accessor *accessor);
/* Over the four lanes of the quad, which must all be there. */
Value *build_quad_sum(Kernels *kernels, Builder *builder, Value *value);
/* A uint from 0 to 3. */
Value *build_quad_corner(Kernels *kernels, Builder *builder);
void check_fine_derivative(Kernels *kernels, const Inst *inst);
/* `axis` is 0 or 1. */
Value *build_screen_derivative(Kernels *kernels, Builder *builder, Value *value, int axis);

#endif
