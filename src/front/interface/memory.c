/* What a declaration says of a resource: its binding, its format and [WriteOnce]. */
#include <math.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"

static uint32_t find_before_brace(const Front *front, uint32_t first, uint32_t end, const char *words)
{
    for (uint32_t at = first; at < end && word_at(front, at) != W_BRACE; at++)
        if (is_listed(text_at(front, at), words))
            return at;
    return 0;
}

bool is_block_member(const Decl *decl)
{
    return decl->kind == DECL_GLOBAL && decl->site.first < decl->first && !decl->site.scope;
}

uint32_t find_before_name(const Front *front, const Decl *decl, const char *words)
{
    uint32_t own = find_before_brace(front, decl->first, decl->name_at, words);
    return own || !is_block_member(decl) ? own : find_before_brace(front, decl->site.first, decl->first, words);
}

/* A GLSL texel has four lanes, of which an image's format may keep fewer. */
static void read_format(const Front *front, const Global *global, Memory *memory)
{
    const ImageFormat *format = memory->binding->format;
    const ResourceType *resource = &innermost(global->type)->resource;
    if (resource->texel)
        memory->channels = format && !front->hlsl ? format->channels : resource->texel->count;
    Norm norm = resource->norm ? resource->norm : format ? format->norm : NORM_NONE;
    if (norm || (format && format->is_never_negative)) {
        memory->lowest = norm == NORM_SIGNED ? -1 : 0;
        memory->highest = norm ? 1 : INFINITY;
    }
}

static void read_host_side(Front *front, const Decl *decl)
{
    Memory *memory = decl->global->memory;
    const Decl *block = map_get(&front->decl_of, decl->global->type);
    if (decl->global->reference) {
        memory->is_restricted = find_word(front, (TokenRange){block->first, block->name_at}, "restrict") != NO_TOKEN;
        return;
    }
    memory->binding = &binding_of(front, decl)->binding;
    memory->is_restricted = memory->binding->access & ACCESS_RESTRICT;
    read_format(front, decl->global, memory);
}

static uint32_t rank_of(Front *front, Decl *decl)
{
    const Type *type = decl->global->type, *one = innermost(type);
    bool is_descriptor = (one->kind == TYPE_RESOURCE && !one->is_reference) || one->is_block ||
                         (front->hlsl && find_in_type(front, decl, "ConstantBuffer TextureBuffer") != NO_TOKEN);
    uint32_t rank = 0;
    for (; is_descriptor && type != one; type = type->element)
        rank++;
    return rank;
}

Memory *memory_of(Front *front, Decl *decl)
{
    Global *global = decl->global;
    if (!global || global->memory || global->members)
        return global ? global->memory : NULL;
    bool is_shared = decl->kind == DECL_GLOBAL && is_qualified(decl, W_SHARED);
    if (!is_shared && (decl->kind != DECL_GLOBAL || !is_bound(front, decl)))
        return NULL;
    Memory *memory = global->memory = NEW(front->arena, Memory);
    *memory = (Memory){.is_shared = is_shared, .is_write_once = find_before_name(front, decl, "WriteOnce")};
    /* A function that merely reads a uniform must not depend on all the file's other bindings. */
    if (!is_shared && front->host.needs_bindings)
        read_host_side(front, decl);
    memory->rank = rank_of(front, decl);
    memory->mode = sampler_mode_of(front, decl);
    return memory;
}
