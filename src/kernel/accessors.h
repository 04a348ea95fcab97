/* An accessor is a function for one use of memory or of the wave, with both of its rules. */
#ifndef DSHADE_KERNEL_ACCESSORS_H
#define DSHADE_KERNEL_ACCESSORS_H

#include "kernel/state.h"

/* At most the last input and the result carry gradients. Each gives NULL where it has nothing to give. */
typedef struct AccessorKind {
    Value *(*run)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs);
    Value *(*tangent)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent);
    Value *(*gradient)(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *gradient);
    bool is_passive, only_adds, stores;
} AccessorKind;

/* How many threads may add to one gradient at once. */
typedef enum Sharing {
    SHARING_NONE,
    SHARING_SOME,
    SHARING_PERHAPS_ALL,
    SHARING_WAVES, /* each wave adds one sum, which is too seldom 0 to be worth a test */
} Sharing;

struct Accessor {
    const AccessorKind *kind;
    Global *global;
    Function *callee; /* the built-in that it stands for; may be NULL */
    Sharing sharing;
    Function *ownership_test; /* tells as the shader runs that no thread shares after all; may be NULL */
    int variant;
    bool is_unordered;    /* it is a store, and no other trip of a loop around it comes to its cell */
    bool is_same_for_all; /* in a read of another lane, the operand that chooses the lane is uniform */
    const Group *group;
    struct {
        const WordMemory *memory;
        const struct Piece *pieces; /* that it loads or stores */
        uint32_t count;
    } words;
    const Fragment *fragment;
    const Type *result;
    Values inputs; /* the constants among those of the call, and NULL for each of the others */
    Function *function;
};

/* For a route through the derivatives, until the accessors are inlined. */
bool may_call_accessors(const Function *function);
/* NULL for a void result. */
Value *call_accessor(Kernels *kernels, Builder *builder, Accessor accessor, Values inputs);
/* The value of `known`, with the derivatives of `carrier`. */
Value *build_relabelled(Kernels *kernels, Builder *builder, Value *known, Value *carrier);
/* What the backward rule of a load does with those arguments, but for another kind of sharing. */
void add_with_sharing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values arguments, Sharing sharing);
/* Once it is known which twins need their views. */
void define_accessors(Kernels *kernels);
/* Gives them new bodies, if they have been defined before. */
void define_rules(Kernels *kernels, const Accessor *accessor);

/* Bodies and rules that several kinds of accessor share. */
Value *give_nothing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs);
Value *give_zero(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs);
Value *give_first_input(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs);
Value *pass_derivative_on(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                          Value *derivative);

#endif
