/* Lowers all that a derivative leads to, and nothing else. */
#ifndef DSHADE_FRONT_LOWER_REACH_H
#define DSHADE_FRONT_LOWER_REACH_H

#include "front/reader.h"

/* reach.c */
void reach_function(Front *front, Function *function);
void reach_global(Front *front, Decl *decl);
/* As if only the first `count` functions had been reached. */
void forget_reached(Front *front, size_t count);
void lower_reached(Front *front);

/* precise.c */
/* Notes the globals and fields that are precise, and whether anything is less than highp. */
void read_precisions(Front *front);
bool is_precise_function(const Front *front, const Decl *definition);
/* To the callees of precise code, once they are lowered. */
void spread_precise(Front *front);

#endif
