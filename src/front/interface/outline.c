#include "front/interface/outline.h"

#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

/* Whether its name stands anywhere but in the declarations of functions. */
static bool is_called(const Front *front, const Decl *function)
{
    size_t mentions = 0;
    for (uint32_t at = 0; at < front->end; at++)
        mentions += text_at(front, at) == function->name && word_at(front, at + 1) == W_PAREN;
    FOR_EACH (i, front->functions)
        mentions -= front->functions.items[i]->name == function->name;
    return mentions;
}

/* A helper may take an entry point's structs too. But it is called, or its result lacks a semantic. */
static bool is_helper(Front *front, const Decl *function)
{
    if (find_word(front, head_of(function), "shader numthreads NumThreads") != NO_TOKEN)
        return false;
    const Type *result = map_get(&front->language.types, text_at(front, function->type_at));
    bool has_semantic = word_at(front, skip_token(front, function->parameters_at)) == W_COLON;
    return (result && type_is_numeric(result) && !has_semantic) || is_called(front, function);
}

static void find_entry_points(Front *front, Outline *outline, const char *entry, Stage given)
{
    FOR_EACH (i, front->functions) {
        const Decl *decl = front->functions.items[i];
        if (!decl->body_at || decl->scope != front->top || decl->template_at)
            continue;
        bool is_named = !strcmp(decl->name, entry);
        Stage stage = is_named ? find_stage(front, decl, given) : front->hlsl ? hlsl_stage(front, decl) : STAGE_UNSAID;
        if (is_named ? stage || !front->hlsl : stage && !is_helper(front, decl))
            PUSH(front->arena, outline->entry_points, (EntryPoint){decl->name, stage, span_at(front, decl->name_at)});
    }
}

static void try_global(Front *front, void *decl)
{
    global_of(front, decl);
    memory_of(front, decl);
}

Outline outline_file(const SourceMap *map, const char *entry, Stage stage)
{
    Front *front = map->front;
    Outline outline = {0};
    find_entry_points(front, &outline, entry, stage);
    Decls globals = with_uniforms_split(front, all_globals(front));
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        bool is_supplied = front->hlsl ? !is_qualified(decl, W_STATIC) && !is_qualified(decl, W_SHARED)
                                       : is_qualified(decl, W_UNIFORM) || is_qualified(decl, W_BUFFER) ||
                                             find_word(front, head_of(decl), "constant_id") != NO_TOKEN;
        if (is_supplied && quietly(front, try_global, decl))
            PUSH(front->arena, outline.supplied, decl->global);
    }
    return outline;
}
