#include "analysis/calls.h"

enum { UNREACHED, REACHED, ON_THE_WAY };
enum { UNASKED, NOT_FOUND, FOUND };

/* What a frame does next. The first four follow one edge each, in the order of the edges' bits. */
enum { PHASE_START = 4, PHASE_FIRST, PHASE_FOLLOW, PHASE_NEXT, PHASE_DONE };

typedef struct WalkFrame {
    Function *function;
    Inst *inst;
    int phase;
} WalkFrame;

bool is_generated(const Function *function)
{
    return function->generated;
}

CallWalk call_walk(Arena *arena, Route route)
{
    return (CallWalk){.route = route, .states = {.arena = arena}};
}

bool was_reached(const CallWalk *walk, const Function *function)
{
    return map_number(&walk->states, function) != UNREACHED;
}

void leave_out(CallWalk *walk, const Function *function)
{
    map_put_number(&walk->states, function, REACHED);
}

bool is_on_the_way(const CallWalk *walk, const Function *function)
{
    return map_number(&walk->states, function) == ON_THE_WAY;
}

static void enter(CallWalk *walk, Function *function)
{
    map_put_number(&walk->states, function, ON_THE_WAY);
    PUSH(walk->states.arena, walk->stack, (WalkFrame){.function = function});
}

static void follow(CallWalk *walk, Function *function)
{
    if (!function)
        return;
    if (was_reached(walk, function)) {
        walk->has_met_cycle |= is_on_the_way(walk, function);
    } else if (walk->route.is_breadth_first) {
        map_put_number(&walk->states, function, REACHED);
        PUSH(walk->states.arena, walk->waiting, function);
    } else {
        enter(walk, function);
    }
}

void walk_from(CallWalk *walk, const Function *root)
{
    follow(walk, (Function *)root);
}

static Function *along_edge(const Function *function, unsigned edge)
{
    switch (edge) {
    case EDGE_PRIMAL: return function->body ? NULL : function->primal;
    case EDGE_FORWARD_RULE: return function->rules.forward;
    case EDGE_BACKWARD_RULE: return function->rules.backward;
    case EDGE_SUBSTITUTE: return function->rules.substitute;
    default: return NULL;
    }
}

static Function *led_to_by(const CallWalk *walk, const Inst *inst)
{
    if (inst->op == OP_GLOBAL && (walk->route.edges & EDGE_INITIALIZER))
        return inst->global->initializer;
    return inst->op == OP_CALL ? inst->callee : NULL;
}

static bool stop_at(CallWalk *walk, WalkStep step, WalkFrame *frame, int next_phase)
{
    walk->step = step;
    walk->function = frame->function;
    walk->inst = frame->inst;
    frame->phase = next_phase;
    return true;
}

/* Moves the top frame on by one phase. True if that is a step to show. */
static bool advance(CallWalk *walk)
{
    WalkFrame *frame = &LAST(walk->stack);
    Function *function = frame->function;
    switch (frame->phase) {
    case PHASE_START:
        if (!walk->route.visits || walk->route.visits(function))
            return stop_at(walk, AT_START, frame, PHASE_FIRST);
        frame->phase = PHASE_DONE;
        return false;
    case PHASE_FIRST: frame->inst = function->body ? function->body->first : NULL; break;
    case PHASE_FOLLOW:
        frame->phase = PHASE_NEXT;
        follow(walk, led_to_by(walk, frame->inst));
        return false;
    case PHASE_NEXT: frame->inst = next_nested(frame->inst, function->body); break;
    case PHASE_DONE:
        map_put_number(&walk->states, function, REACHED);
        walk->stack.count--;
        return false;
    default: follow(walk, along_edge(function, walk->route.edges & 1U << frame->phase++)); return false;
    }
    return frame->inst ? stop_at(walk, AT_INSTRUCTION, frame, PHASE_FOLLOW) : stop_at(walk, AT_END, frame, PHASE_DONE);
}

bool take_step(CallWalk *walk)
{
    for (;;) {
        if (!walk->stack.count && walk->next_waiting == walk->waiting.count)
            return false;
        if (!walk->stack.count)
            enter(walk, walk->waiting.items[walk->next_waiting++]);
        if (advance(walk))
            return true;
    }
}

const Inst *find_inst(const Module *module, const Function *function, unsigned edges, InstTest *test, const void *data)
{
    Arena *scratch = arena_create_under(module->arena);
    CallWalk walk = call_walk(scratch, (Route){.edges = edges});
    FOR_STEPS (walk, function)
        if (walk.inst && test(walk.inst, data))
            break;
    arena_destroy(scratch);
    return walk.inst;
}

CallSearch call_search(Arena *arena, Route route, InstTest *test, const void *data)
{
    return (CallSearch){route, test, data, {.arena = arena}};
}

/* Whether the walk has come to what is sought, or to a function that is known to have it. One that is known not to is
 * left out. */
static bool ends_search(CallSearch *search, CallWalk *walk)
{
    size_t known = map_number(&search->answers, walk->function);
    if (walk->step == AT_START && known == NOT_FOUND)
        LAST(walk->stack).phase = PHASE_DONE;
    /* Past a cycle, a function may still lead to something that lies further up the stack. */
    if (walk->step == AT_END && !walk->has_met_cycle)
        map_put_number(&search->answers, walk->function, NOT_FOUND);
    return known == FOUND || (walk->inst && search->test(walk->inst, search->data));
}

bool is_found_in(CallSearch *search, const Function *function)
{
    size_t known = map_number(&search->answers, function);
    if (known != UNASKED)
        return known == FOUND;
    Arena *scratch = arena_create_under(search->answers.arena);
    CallWalk walk = call_walk(scratch, search->route);
    FOR_STEPS (walk, function)
        if (ends_search(search, &walk))
            break;
    bool is_found = walk.stack.count;
    map_put_number(&search->answers, function, NOT_FOUND);
    FOR_EACH (i, walk.stack)
        map_put_number(&search->answers, walk.stack.items[i].function, FOUND);
    arena_destroy(scratch);
    return is_found;
}

static bool is_found_by(CallSearch *search, const Inst *inst)
{
    return search->test(inst, search->data) || (inst->op == OP_CALL && is_found_in(search, inst->callee));
}

bool is_found_at(CallSearch *search, const Inst *inst)
{
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        FOR_NESTED (inner, inst->regions[i])
            if (is_found_by(search, inner))
                return true;
    return is_found_by(search, inst);
}

Functions callers_first(Arena *arena, Functions roots, Route route)
{
    Functions order = {0};
    CallWalk walk = call_walk(arena, route);
    FOR_EACH (i, roots)
        FOR_STEPS (walk, roots.items[i])
            if (walk.step == AT_END)
                PUSH(arena, order, walk.function);
    for (size_t i = 0; i < order.count / 2; i++) {
        Function *moved = order.items[i];
        order.items[i] = order.items[order.count - 1 - i];
        order.items[order.count - 1 - i] = moved;
    }
    return order;
}
