/* Sums, minima and maxima over a group's threads. */
#ifndef DSHADE_KERNEL_GROUP_TREES_H
#define DSHADE_KERNEL_GROUP_TREES_H

#include "kernel/group/group.h"

typedef struct TreeArray {
    Global *global;
    Op op;
    const Value *variable; /* the carried value that has the same as the thread's own cell; may be NULL */
} TreeArray;

/* A loop that does nothing but reduce arrays of group memory to their first cells. */
typedef struct Tree {
    const Inst *loop;
    Value *first_reach; /* how far apart the cells are that the first trip joins */
    bool takes_all;     /* it is proven that every thread's cell reaches the first */
    VEC(TreeArray) arrays;
} Tree;

/* trees.c */
/* NULL for any other instruction. */
Tree *match_tree(Arena *arena, const Kernel *kernel, const Inst *loop);
/* Whether it is the thread's place in its group, from 0 on. */
bool is_thread_number(const Kernel *kernel, const Value *value);

/* reductions.c */
/* What the tree leaves in its first cell, where each thread starts with `value`. All threads get it. */
Value *build_reduction(Kernels *kernels, Builder *builder, const Kernel *kernel, const Tree *tree, Op op, Value *value);

#endif
