/* A static local that changes is a global under another spelling. The output declares it before its function, so that
 * the derivatives and the user's own code share it. */
#include "front/interface/kernels.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

Decl *moved_static(const Front *front, const Decl *local)
{
    return map_get(&front->statics.moved, &front->tokens[local->name_at]);
}

/* Whether its declaration means the same at the top of the file, and its name is free there. */
static bool stands_alone(Front *front, const Decl *local)
{
    for (uint32_t at = local->first; at < local->visible_from; at++) {
        const Decl *used = is_name(front, at) && at != local->name_at ? lookup(front, text_at(front, at), at) : NULL;
        if (used && is_local(used->scope))
            return false;
    }
    return word_at(front, local->visible_from) == W_SEMICOLON && skip_type(front, local->type_at) == local->name_at &&
           !map_number(&front->module->global_names, local->name) && !map_get(&front->language.functions, local->name);
}

/* An entry point's derivative comes before the entry point, and so before all that is put in front of that. */
static bool is_plain_helper(Front *front, const Decl *function)
{
    return function && function->scope == front->top && !function->template_at && !function->pattern &&
           !is_rewritten(function) && front->statics.may_move && !is_entry_point(front, function->function);
}

static const char *declaration_line(Front *front, const Decl *local)
{
    Text text = {.arena = front->arena};
    for (uint32_t at = local->first; at < local->visible_from; at++) {
        bool joins =
            !text.length || is_listed(text_at(front, at - 1), "( [") || is_listed(text_at(front, at), "( ) [ ] ,");
        text_format(&text, "%s%s", joins ? "" : " ", text_at(front, at));
    }
    text_add(&text, ";\n");
    return text_string(&text);
}

void move_static(Front *front, const Decl *local)
{
    const Decl *function = map_get(&front->decl_of, front->now.body->function);
    if (moved_static(front, local) || !is_plain_helper(front, function) || !stands_alone(front, local))
        return;
    Decl *global = NEW(front->arena, Decl);
    *global = *local;
    global->kind = DECL_GLOBAL;
    global->scope = front->top;
    global->site = function->site;
    global->place = NULL;
    uint32_t first = function->site.first, end = local->visible_from + 1;
    const char *text = declaration_line(front, local);
    PUSH(front->arena, front->map->mentions, (Mention){first, first, function->site, .text = text});
    PUSH(front->arena, front->map->mentions, (Mention){local->first, end, function->site, .text = ""});
    map_put_number(&front->module->global_names, local->name, 1);
    map_put(&front->statics.moved, &front->tokens[local->name_at], global);
    front->statics.moves++;
}
