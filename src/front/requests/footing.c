/* All the globals that a function may use: through calls, rules and initializers, and in code that was not read. */
#include "front/interface/kernels.h"

typedef struct Walk {
    Front *front;
    Footing footing;
    Map seen;
    Functions functions;
    Globals passed_on; /* resources that may get another name */
    bool writes_unknown;
} Walk;

static void add_function(Walk *walk, Function *function)
{
    if (!function || map_number(&walk->seen, function))
        return;
    map_put_number(&walk->seen, function, 1);
    PUSH(walk->front->arena, walk->functions, function);
}

static void note_written(Walk *walk, const Global *global, Writing writing)
{
    if (writing > map_number(&walk->footing.written, global))
        map_put_number(&walk->footing.written, global, writing);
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
        note_written(walk, reach->written.items[i], WRITTEN_PERHAPS);
}

static void note_passed_on(Walk *walk, Values values)
{
    FOR_EACH (i, values) {
        Global *resource =
            values.items[i]->type->writable ? access_of(walk->front->arena, values.items[i]).global : NULL;
        if (resource)
            PUSH(walk->front->arena, walk->passed_on, resource);
    }
}

static void note_writes(Walk *walk, const Inst *inst)
{
    Arena *arena = walk->front->arena;
    if (written_global(arena, inst))
        note_written(walk, written_global(arena, inst), WRITTEN_BY_NAME);
    walk->writes_unknown |= writes_unknown_resource(arena, inst) || (inst->op == OP_CALL && inst->callee->reach);
    if (inst->op != OP_ELEMENT && inst->op != OP_LOAD && !is_external(inst))
        note_passed_on(walk, inst->operands);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        note_passed_on(walk, inst->regions[side]->yields);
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
    note_passed_on(walk, body->yields);
}

Footing footing_of(Front *front, Function *root)
{
    Map empty = {.arena = front->arena};
    Walk walk = {front, {.written = empty}, .seen = empty};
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
    for (size_t i = 0; i < walk.passed_on.count && walk.writes_unknown; i++)
        note_written(&walk, walk.passed_on.items[i], WRITTEN_PERHAPS);
    return walk.footing;
}
