/* --wrt of a block by its type's name, and of single fields: `Scene`, `scene.light.colour`, or just `light`. */
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"

/* The struct that it is, or holds as its elements; else NULL. */
static const Type *struct_in(const Type *type)
{
    while (type && type->kind != TYPE_STRUCT && !type_is_numeric(type) && !type->is_reference)
        type = type->element;
    return type && type->kind == TYPE_STRUCT ? type : NULL;
}

static const Field *field_in(const Type *type, Name name)
{
    type = struct_in(type);
    for (uint32_t i = 0; type && i < type->count; i++)
        if (type->fields[i].name == name)
            return &type->fields[i];
    return NULL;
}

static Names split_at_dots(Front *front, const char *text)
{
    Names names = {0};
    for (;; text++) {
        size_t length = strcspn(text, ".");
        PUSH(front->arena, names, intern_bytes(front->context, text, length));
        text += length;
        if (!*text)
            return names;
    }
}

/* How many of the names stand for the variable itself, before its fields; -1 if they are not about it. */
static int names_of_variable(Front *front, const Declared *declared, Decl *variable, Names names)
{
    const Type *type = try_variable_type(front, variable), *block = struct_in(type);
    Name first = names.items[0];
    if (first == variable->name || (block && block->is_block && first == block->stem))
        return 1;
    if (declared->is_block)
        return first == declared->binding.name && names.count > 1 && names.items[1] == variable->name ? 2 : -1;
    return block && (block->is_block || block == type) && field_in(type, first) ? 0 : -1;
}

static void check_fields(Front *front, const Type *type, Names fields, Name whole)
{
    FOR_EACH (i, fields) {
        const Field *field = field_in(type, fields.items[i]);
        if (!field)
            fail(front, NO_TOKEN, "--wrt: '%s' names '%s', and there is no such field", whole, fields.items[i]);
        type = field->type;
        if (field->no_diff || !can_carry_gradients(type, true))
            fail(front, NO_TOKEN, "--wrt: '%s' carries no gradient", whole);
    }
}

Decl *variable_with_member(Front *front, Name name, Names *fields)
{
    const FileBindings *file = file_bindings(front);
    Names names = split_at_dots(front, name);
    Decl *found = NULL;
    FOR_EACH (i, file->all)
        FOR_EACH (k, file->all.items[i]->members) {
            Decl *variable = file->all.items[i]->members.items[k];
            int own = names_of_variable(front, file->all.items[i], variable, names);
            if (own < 0 || find_before_name(front, variable, "DerivativeOf Saved"))
                continue;
            if (found)
                fail(front, NO_TOKEN, "--wrt: '%s' may be in '%s' or in '%s': put that name and a dot before it", name,
                     found->name, variable->name);
            found = variable;
            *fields = (Names){names.items + own, names.count - (size_t)own, 0};
        }
    if (found)
        check_fields(front, found->type, *fields, name);
    return found;
}

void choose_fields(Front *front, Decl *variable, Names fields)
{
    size_t needed = 0;
    const Type *type = variable->type;
    /* A struct's only field is all of it. */
    FOR_EACH (i, fields) {
        needed = struct_in(type)->count > 1 ? i + 1 : needed;
        type = field_in(type, fields.items[i])->type;
    }
    fields.count = needed;
    PUSH(front->arena, memory_of(front, variable)->chosen, fields);
}

void check_chosen_fields(Front *front, const Global *global, GlobalUse use)
{
    bool is_whole = !global->memory || !global->memory->chosen.count;
    for (size_t i = 0; !is_whole && i < global->memory->chosen.count; i++)
        is_whole = !global->memory->chosen.items[i].count;
    if (is_whole || !use.is_read || !use.writing)
        return;
    report_error(front->context, use.written_at,
                 "--wrt names only some fields of '%s', which is both read and written: not supported", global->name);
    report_note(front->context, NULL, "name all of '%s', since gradients may pass through its other fields",
                global->name);
}
