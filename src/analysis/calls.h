/* The one walk of the call graph. It keeps its own stack, so a long chain of calls needs none of the machine's, and it
 * comes to each function once, so it ends on recursion too. Code that could not be read has no edges: its Reach stands
 * for all that it may call (see effects.h). */
#ifndef DSHADE_ANALYSIS_CALLS_H
#define DSHADE_ANALYSIS_CALLS_H

#include "ir/ir.h"

/* Calls are always followed. These are the other ways from one function to the next. */
enum {
    EDGE_PRIMAL = 1 << 0, /* from a derivative that has no body yet */
    EDGE_FORWARD_RULE = 1 << 1,
    EDGE_BACKWARD_RULE = 1 << 2,
    EDGE_SUBSTITUTE = 1 << 3,
    EDGE_INITIALIZER = 1 << 4, /* from the use of a global */

    EDGES_AS_WRITTEN = EDGE_PRIMAL,                       /* to all that a call of the function may run */
    EDGES_DIFFERENTIATED = EDGE_PRIMAL | EDGE_SUBSTITUTE, /* and to all that its derivatives are made from */
    EDGES_WITH_RULES = EDGES_DIFFERENTIATED | EDGE_FORWARD_RULE | EDGE_BACKWARD_RULE,
};

typedef struct Route {
    unsigned edges;
    /* A function that fails this gets no steps, though its `edges` are followed. NULL lets all pass. */
    bool (*visits)(const Function *function);
    /* Each function is then finished before any that it leads to. Otherwise it is finished after all of them. */
    bool is_breadth_first;
} Route;

/* For a route through what the output must define. */
bool is_generated(const Function *function);

/* At the start and at the end of a function, its body may be replaced. At a call, the callee may be. */
typedef enum WalkStep { AT_START, AT_INSTRUCTION, AT_END } WalkStep;

typedef struct CallWalk {
    WalkStep step;
    Function *function;
    Inst *inst; /* NULL unless the step is AT_INSTRUCTION */

    Route route;
    Map states;
    VEC(struct WalkFrame) stack;
    Functions waiting;
    size_t next_waiting;
    bool has_met_cycle;
} CallWalk;

CallWalk call_walk(Arena *arena, Route route);
/* One walk may go from several roots in turn. It leaves out the functions that it has been to. */
#define FOR_STEPS(walk, root) for (walk_from(&(walk), (root)); take_step(&(walk));)
void walk_from(CallWalk *walk, const Function *root);
bool take_step(CallWalk *walk);
/* As if the walk had been there. */
void leave_out(CallWalk *walk, const Function *function);
bool was_reached(const CallWalk *walk, const Function *function);
/* Whether the walk has come from that function to the one in hand, so that a call of it is recursion. */
bool is_on_the_way(const CallWalk *walk, const Function *function);

/* All that the roots lead to, each before those that it calls. */
Functions callers_first(Arena *arena, Functions roots, Route route);

typedef bool InstTest(const Inst *inst, const void *data);

/* The first instruction that passes the test, at any depth, or NULL. */
const Inst *find_inst(const Module *module, const Function *function, unsigned edges, InstTest *test, const void *data);

/* Asks the same of many functions, and remembers the answers. */
typedef struct CallSearch {
    Route route;
    InstTest *test;
    const void *data;
    Map answers;
} CallSearch;

CallSearch call_search(Arena *arena, Route route, InstTest *test, const void *data);
bool is_found_in(CallSearch *search, const Function *function);
/* Whether it passes the test, or anything in its regions, or in what those call. */
bool is_found_at(CallSearch *search, const Inst *inst);

#endif
