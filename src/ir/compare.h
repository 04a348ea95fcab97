/* Finds the functions that would be printed alike. */
#ifndef DSHADE_IR_COMPARE_H
#define DSHADE_IR_COMPARE_H

#include "ir/ir.h"

/* Whether they have the same instructions in the same order, and give their values the same names. */
bool are_same_bodies(const Module *module, const Region *a, const Region *b);

#endif
