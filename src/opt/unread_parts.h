/* Removes each assignment to lanes, cells or fields that nothing reads afterwards. */
#ifndef DSHADE_OPT_UNREAD_PARTS_H
#define DSHADE_OPT_UNREAD_PARTS_H

#include "ir/ir.h"

/* It leaves those assignments with no uses, for remove_dead to find. `effects` are those that must be kept. */
void bypass_unread_parts(const Module *module, Region *body, unsigned effects);

#endif
