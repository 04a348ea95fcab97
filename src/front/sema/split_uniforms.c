/* OpenGL's uniform structs that hold samplers. The host sets each member by a name such as `material.diffuse`, so each
 * is a global of its own, with its own binding, mode and twin. */
#include <string.h>

#include "front/sema/definitions.h"
#include "front/sema/types.h"

static bool is_split(const Front *front, const Decl *decl, const Type *type)
{
    return !front->hlsl && is_qualified(decl, W_UNIFORM) && decl->first == decl->site.first && type &&
           type->kind == TYPE_STRUCT && !type->is_block && type_contains(type, TYPE_RESOURCE);
}

void split_uniform(Front *front, const Decl *decl)
{
    Global *whole = decl->global;
    if (!is_split(front, decl, whole->type))
        return;
    whole->members = NEW_ARRAY(front->arena, Global *, whole->type->count);
    for (uint32_t i = 0; i < whole->type->count; i++) {
        const Field *field = &whole->type->fields[i];
        Decl *member = NEW(front->arena, Decl);
        *member = *decl;
        member->name = intern_format(front->context, "%s.%s", whole->name, field->name);
        member->type = field->type;
        member->qualifiers |= field->no_diff ? QUALIFIER(W_NO_DIFF) : 0;
        member->global = whole->members[i] = NEW(front->arena, Global);
        *member->global =
            (Global){member->name,        intern_format(front->context, "%s_%s", whole->stem, field->name),
                     field->type,         whole->storage,
                     .site = whole->site, .span = whole->span,
                     .whole = whole};
        map_put(&front->decl_of, member->global, member);
        split_uniform(front, member);
    }
}

static void add_members(Front *front, Decl *decl, Decls *all)
{
    bool may_be_split = !front->hlsl && decl->kind == DECL_GLOBAL && is_qualified(decl, W_UNIFORM);
    if (!may_be_split || !is_split(front, decl, try_variable_type(front, decl))) {
        PUSH(front->arena, *all, decl);
        return;
    }
    const Global *whole = global_of(front, decl);
    for (uint32_t i = 0; i < whole->type->count; i++)
        add_members(front, map_get(&front->decl_of, whole->members[i]), all);
}

Decls with_uniforms_split(Front *front, Decls decls)
{
    Decls all = {0};
    FOR_EACH (i, decls)
        add_members(front, decls.items[i], &all);
    return all;
}

Decl *uniform_member_named(Front *front, const char *path)
{
    size_t length = strcspn(path, ".");
    Decl *whole = path[length] ? map_get(&front->namesakes, intern_bytes(front->context, path, length)) : NULL;
    while (whole && whole->kind != DECL_GLOBAL)
        whole = whole->namesake;
    Decls members = with_uniforms_split(front, (Decls){&whole, whole != NULL, 0});
    FOR_EACH (i, members)
        if (!strcmp(members.items[i]->name, path))
            return members.items[i];
    return NULL;
}
