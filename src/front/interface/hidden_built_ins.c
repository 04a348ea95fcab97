/* A global may have the name of a built-in that twins need. The printer reaches most such built-ins through a function
 * at the top of the file, but no function can take an image, the place of an atomic, or a texture that has just been
 * joined to its sampler. So there the global gives way. */
#include <string.h>

#include "front/interface/kernels.h"
#include "front/lower/intrinsics.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"

static bool has_twinned_image(const Front *front)
{
    FOR_EACH (i, front->module->twinned) {
        const Type *type = innermost(front->module->twinned.items[i]->type);
        if (type_is_texture(type) && type->writable)
            return true;
    }
    return false;
}

static bool is_needed(const Front *front, Name name)
{
    bool has_separate_samplers =
        !front->hlsl && map_number(&front->module->used_names, intern(front->context, "sampler"));
    for (const Intrinsic *known = map_get(&front->language.functions, name); known; known = known->other) {
        const char *letters = known->built_in ? known->form->letters : "";
        if (*letters == LETTER_PLACE || (*letters == LETTER_IMAGE && has_twinned_image(front)) ||
            (has_separate_samplers && *letters == LETTER_RESOURCE && strchr(letters, LETTER_COORDINATES)))
            return true;
    }
    return false;
}

/* Locals of that name change with it, so no token needs to be looked up. Members keep theirs. */
static void rename_global(Front *front, Decl *decl)
{
    Name name = unused_name(front->module, format_string(front->arena, "%s_value", decl->name));
    report_warning(front->context, span_at(front, decl->name_at),
                   "'%s' hides a built-in that the derivative may call, so the output names it '%s'", decl->name, name);
    map_put_number(&front->module->global_names, decl->name, 0);
    global_of(front, decl)->name = name;
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        const Scope *scope = passage->scope;
        if (scope->kind == SCOPE_MEMBERS && lookup_in(front, scope, decl->name, NO_TOKEN))
            continue;
        for (uint32_t at = passage->first; at < passage->end; at++)
            if (text_at(front, at) == decl->name && word_at(front, at - 1) != W_DOT &&
                word_at(front, at + 1) != W_PAREN)
                PUSH(front->arena, front->map->mentions, (Mention){at, at + 1, passage->site, .text = name});
    }
}

void uncover_built_ins(Front *front)
{
    /* dshade's own SPIR-V writer tells a call from a variable. */
    bool is_written_directly = front->options->for_spirv && (front->hlsl || front->module->stage == STAGE_COMPUTE);
    if (!front->module->twinned.count || front->options->is_header || is_written_directly)
        return;
    FOR_EACH (i, front->top->decls) {
        Decl *decl = front->top->decls.items[i];
        if (decl->kind == DECL_GLOBAL && is_needed(front, decl->name))
            rename_global(front, decl);
    }
}
