/* A Differential type of the user's own. It takes the place of the one that dshade would make, so it must have the same
 * fields in the same order, under whatever names. */
#include "front/slang/slang.h"

/* The name that a field has in the Differential. */
static Name member_name(Front *front, const Decl *holder, Name name)
{
    for (size_t i = 0; i <= holder->members->imports.count; i++) {
        const Decl *field = map_get(&(i ? holder->members->imports.items[i - 1] : holder->members)->by_name, name);
        uint32_t at = field ? find_attribute(front, field->first, field->name_at, W_DERIVATIVE_MEMBER) : 0;
        if (at)
            return text_at(front, target_of(front, at));
    }
    return name;
}

static _Noreturn void refuse(Front *front, const Decl *own, const char *cause)
{
    unsupported(front, own->name_at, format_string(front->arena, "a Differential that %s", cause),
                "give it one field for each field that carries a gradient, in the same order, named alike or by "
                "[DerivativeMember]; mark the other fields no_diff");
}

void read_own_differential(Front *front, Decl *holder, Type *type)
{
    Decl *own =
        type->marked ? lookup_in(front, holder->members, intern(front->context, "Differential"), NO_TOKEN) : NULL;
    if (!own || !names_type(own) || holder->form == FORM_INTERFACE ||
        (own->scope != holder->members && own->scope->owner->form == FORM_PLAIN))
        return;
    const Type *differential = decl_type(front, own);
    if (differential->kind != TYPE_STRUCT)
        refuse(front, own, "is no struct");
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = &type->fields[i];
        const Type *wanted = field->no_diff ? NULL : type_differential(front->types, field->type);
        if (!wanted)
            continue;
        Name name = member_name(front, holder, field->name);
        const Field *found = count < differential->count ? &differential->fields[count++] : NULL;
        if (!found || found->name != name || found->type != wanted || found->no_diff)
            refuse(front, own, format_string(front->arena, "lacks '%s %s' in its place", spell(front, wanted), name));
    }
    if (count < differential->count)
        refuse(front, own, format_string(front->arena, "has the extra field '%s'", differential->fields[count].name));
    if (count && type_differential(front->types, differential) != differential)
        refuse(front, own, "is not its own Differential");
    if (count)
        type->differential = differential;
}
