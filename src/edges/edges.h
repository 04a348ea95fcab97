/* [Edges]: what a function's jumps add to the derivative of its mean over a pixel. docs/edges.md has the method.
 *
 * Such a function gets a substitute: ordinary IR with the same value, whose ordinary derivative has those terms. So
 * diff/ and kernel/ know nothing of edges. */
#ifndef DSHADE_EDGES_EDGES_H
#define DSHADE_EDGES_EDGES_H

#include "ir/ir.h"

/* For each of module->edges. `report` may be NULL. */
void add_edges(Module *module, Text *report);

#endif
