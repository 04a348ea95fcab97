/* All the globals that a function may use: through calls, rules and initializers, and in code that was not read. */
#include "front/kernels.h"

typedef struct Walk {
    Front *front;
    Footing footing;
    Map seen;
    Functions functions;
} Walk;

static void add_function(Walk *walk, Function *function)
{
    if (!function || map_number(&walk->seen, function))
        return;
    map_put_number(&walk->seen, function, 1);
    PUSH(walk->front->arena, walk->functions, function);
}

static void add_reach(Walk *walk, const Reach *reach);

static void add_global(Walk *walk, Global *global)
{
    if (map_number(&walk->seen, global))
        return;
    map_put_number(&walk->seen, global, 1);
    PUSH(walk->front->arena, walk->footing.globals, global);
    add_reach(walk, global->reach);
}

static void add_reach(Walk *walk, const Reach *reach)
{
    if (!reach)
        return;
    walk->footing.has_rules |= reach->ruled != NULL;
    FOR_EACH (i, reach->named)
        add_global(walk, reach->named.items[i]);
    FOR_EACH (i, reach->written)
        map_put_number(&walk->footing.written, reach->written.items[i], 1);
}

/* A callee that gets a resource may write it under its parameter's name. */
static void note_writes(Walk *walk, const Inst *inst)
{
    Arena *arena = walk->front->arena;
    if (written_global(arena, inst))
        map_put_number(&walk->footing.written, written_global(arena, inst), 1);
    for (size_t i = 0; inst->op == OP_CALL && !inst->callee->is_built_in && i < inst->operands.count; i++) {
        Value *argument = inst->operands.items[i];
        const Global *resource = argument->type->writable ? access_of(arena, argument).global : NULL;
        if (resource)
            map_put_number(&walk->footing.written, resource, 1);
    }
}

static void add_body(Walk *walk, const Region *body)
{
    FOR_NESTED (inst, body) {
        note_writes(walk, inst);
        walk->footing.casts_bits |= casts_bits(inst);
        if (inst->op == OP_GLOBAL)
            add_global(walk, memory_named(inst));
        else if (inst->op == OP_CALL)
            add_function(walk, inst->callee);
    }
}

Footing footing_of(Front *front, Function *root)
{
    Map empty = {.arena = front->arena};
    Walk walk = {front, {.written = empty}, empty, {0}};
    add_function(&walk, root);
    FOR_EACH (i, walk.functions) {
        Function *function = walk.functions.items[i];
        walk.footing.has_rules |= has_rule(function);
        add_function(&walk, function->primal);
        add_function(&walk, function->forward_rule);
        add_function(&walk, function->backward_rule);
        add_function(&walk, function->substitute);
        add_reach(&walk, function->reach);
        if (function->body)
            add_body(&walk, function->body);
    }
    return walk.footing;
}
