/* GLSL's buffer references. One that the host sets is a global of its own, and so is the block behind it: all that
 * holds for a bound block, twins too, then holds for that. */
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

bool is_reference_block(const Front *front, const Decl *decl)
{
    return decl->kind == DECL_STRUCT && find_attribute(front, decl->first, decl->name_at, W_BUFFER_REFERENCE);
}

/* A block may hold references of its own type, so the type is there before its fields are. */
void make_reference_type(Front *front, Decl *decl)
{
    Type *block = type_struct(front->types, decl->name, NULL, 0);
    ResourceType reference = {RESOURCE_REFERENCE,
                              .access = is_qualified(decl, W_READONLY) ? RESOURCE_IS_READ : RESOURCE_IS_WRITTEN};
    Type *type = (Type *)type_resource(front->types, decl->name, block, reference);
    block->is_block = true;
    type->site = block->site = decl->site;
    map_put(&front->decl_of, block, decl);
    decl->type = type;
    Fields fields = {0};
    FOR_EACH (i, decl->members->decls) {
        Decl *member = decl->members->decls.items[i];
        if (member->kind != DECL_FIELD)
            continue;
        Field field = {member->name, decl_type(front, member), is_qualified(member, W_NO_DIFF)};
        PUSH(front->arena, fields, field);
    }
    block->fields = fields.items;
    block->count = (uint32_t)fields.count;
}

static Decl *global_beside(Front *front, const Decl *member, Name name, const Type *type, Qualifiers qualifiers)
{
    Decl *decl = NEW(front->arena, Decl);
    *decl = *member;
    decl->kind = DECL_GLOBAL;
    decl->type = type;
    decl->qualifiers = qualifiers;
    decl->global = NEW(front->arena, Global);
    *decl->global = (Global){name,
                             member->name,
                             type,
                             storage_of(front, decl),
                             .site = member->site,
                             .span = span_at(front, member->name_at)};
    map_put(&front->decl_of, decl->global, decl);
    return decl;
}

/* The variable that is declared after the block's `}`, unless it is an array; else NULL. */
static Decl *instance_of(Front *front, const Decl *block)
{
    uint32_t at = skip_token(front, block->body_at);
    Decl *instance = lookup_in(front, front->top, text_at(front, at), at);
    return instance && instance->name_at == at && word_at(front, at + 1) != W_BRACKET ? instance : NULL;
}

Decl *referent_decl(Front *front, Decl *member)
{
    if (front->hlsl || member->referent)
        return member->referent;
    const Decl *block = member->kind == DECL_FIELD ? member->scope->owner : NULL;
    Decl *holder = !block                                                 ? member
                   : block->is_block && !is_reference_block(front, block) ? instance_of(front, block)
                                                                          : NULL;
    if (!holder || holder->kind != DECL_GLOBAL)
        return NULL;
    const Type *type = decl_type(front, member);
    if (!type->is_reference || storage_of(front, holder) != STORAGE_READ_ONLY || is_qualified(holder, W_CONST))
        return NULL;
    Name name = block ? intern_format(front->context, "%s.%s", holder->name, member->name) : member->name;
    Global *reference =
        block ? global_beside(front, member, name, type, QUALIFIER(W_CONST))->global : global_of(front, member);
    const Decl *declared = map_get(&front->decl_of, type->element);
    member->referent = global_beside(front, member, name, type->element,
                                     declared->qualifiers | (member->qualifiers & QUALIFIER(W_NO_DIFF)));
    reference->referent = member->referent->global;
    reference->referent->reference = reference;
    return member->referent;
}

static Decl *referent_in(Front *front, const Scope *scope, Name name)
{
    Decl *decl = map_get(&scope->by_name, name);
    return is_variable(decl) ? referent_decl(front, decl) : NULL;
}

Decl *referent_named(Front *front, Name name)
{
    Decl *found = referent_in(front, front->top, name);
    for (size_t i = 0; i < front->structs.count && !found; i++)
        found = referent_in(front, front->structs.items[i]->members, name);
    return found;
}
