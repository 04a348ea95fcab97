/* The memory of functions' bodies. */
#include "ir/ir.h"

Serial next_serial(Module *module)
{
    if (module->last_serial == UINT32_MAX)
        arena_run_out(module->arena);
    return ++module->last_serial;
}

Region *region_create(Module *module, Arena *arena)
{
    Region *region = NEW(arena, Region);
    region->serial = next_serial(module);
    region->arena = arena;
    return region;
}

Region *body_create(Module *module)
{
    Region *body = region_create(module, arena_create_under(module->arena));
    body->holders = 1;
    return body;
}

Region *hold_body(Region *body)
{
    body->holders++;
    return body;
}

void release_body(Region *body)
{
    if (body && !--body->holders)
        arena_destroy(body->arena);
}

void drop_body(Function *function)
{
    release_body(function->body);
    function->body = NULL;
}
