/* The copies from which a backward kernel reads what its forward pass overwrote: those that the file marks [Saved], and
 * those that dshade declares. Only kernel/ can tell whether one is needed, so the output declares just those it uses.
 */
#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"

/* The members of its block, if that has no instance; else the variable alone. */
static Decls bound_together(Front *front, const Decl *decl)
{
    return binding_of(front, decl)->members;
}

static void add_copy(Front *front, Saved *saved, Global *copy, Decl *original)
{
    global_of(front, original);
    memory_of(front, original)->saved = saved;
    copy->memory->original = original->global;
    PUSH(front->arena, saved->copies, copy);
}

/* Whether every load of `type` can be spelt in the same way for `copy`. */
static bool reads_alike(const Type *copy, const Type *type)
{
    if (type_is_buffer(type))
        return copy->resource.kind == type->resource.kind && copy->element == type->element;
    if (without_block(type) != type || without_block(copy) != copy)
        return without_block(copy) == without_block(type);
    if (!type->is_block || !copy->is_block || copy->count != type->count)
        return types_agree(copy, type);
    for (uint32_t i = 0; i < type->count; i++)
        if (copy->fields[i].name != type->fields[i].name || copy->fields[i].type != type->fields[i].type)
            return false;
    return true;
}

static Decl *resource_saved_by(Front *front, uint32_t attribute)
{
    uint32_t name_at = attribute + 2;
    if (word_at(front, attribute + 1) != W_PAREN || !is_name(front, name_at) ||
        word_at(front, name_at + 1) != W_CLOSE_PAREN)
        fail(front, attribute, "expected the name of a resource, as in [Saved(x)]");
    Name name = text_at(front, name_at);
    Decl *decl = map_get(&front->namesakes, name);
    decl = decl ? decl : member_of_block(front, name);
    if (!decl || decl->kind != DECL_GLOBAL || !is_bound(front, decl))
        fail(front, name_at, "[Saved]: the file has no resource '%s'", name);
    const Global *global = global_of(front, decl);
    if (!innermost(global->type)->writable && global->storage != STORAGE_MEMORY)
        fail(front, name_at, "[Saved]: '%s' is no buffer or image that a kernel can write", name);
    return decl;
}

static void read_saved_copy(Front *front, void *data)
{
    Decl *decl = data;
    if (decl->kind != DECL_GLOBAL || !is_bound(front, decl))
        fail(front, decl->name_at, "'%s' is marked [Saved], so it must be a buffer or an image", decl->name);
    global_of(front, decl);
    if (memory_of(front, decl)->original)
        return;
    uint32_t at = find_before_name(front, decl, "Saved");
    Decl *named = resource_saved_by(front, at);
    Decls copies = bound_together(front, decl), originals = bound_together(front, named);
    if (copies.items == originals.items || memory_of(front, named)->saved)
        fail(front, at, "'%s' %s", named->name,
             copies.items == originals.items ? "cannot be its own copy" : "has a saved copy already");
    if (copies.count != originals.count)
        fail(front, at, "the copy of '%s' must have all %zu members of its block", named->name, originals.count);
    Saved *saved = NEW(front->arena, Saved);
    FOR_EACH (i, copies) {
        Global *copy = global_of(front, copies.items[i]), *original = global_of(front, originals.items[i]);
        memory_of(front, copies.items[i]);
        memory_of(front, originals.items[i]);
        const Type *one = bound_type(original);
        if (!reads_alike(bound_type(copy), one) || with_bound_type(front->types, copy, one) != original->type)
            fail(front, at, "'%s' cannot be a copy of '%s': expected '%s', found '%s'", copy->stem, original->stem,
                 spell(front, original->type), spell(front, copy->type));
        add_copy(front, saved, copy, originals.items[i]);
    }
}

void read_saved_copies(Front *front)
{
    FOR_EACH (i, front->passages) {
        Decl *decl = front->passages.items[i].decl;
        uint32_t at = is_variable(decl) ? find_before_name(front, decl, "Saved") : 0;
        /* The file may have a type of that name. */
        if (!at || (word_at(front, at - 1) != W_BRACKET && word_at(front, at - 1) != W_COMMA))
            continue;
        front->host.needs_bindings = true;
        attempt(front, read_saved_copy, decl);
    }
}

static Global *new_copy(Front *front, Decl *decl)
{
    Global *copy = NEW(front->arena, Global);
    *copy = *global_of(front, decl);
    copy->name = copy->stem = unused_name(front->module, format_string(front->arena, "old_%s", decl->name));
    copy->memory = NEW(front->arena, Memory);
    copy->memory->channels = memory_of(front, decl)->channels;
    copy->memory->rank = decl->global->memory->rank;
    return copy;
}

/* The block that holds the copies of a block's members, which lie as those do. */
static Global *new_block(Front *front, const Binding *original, Globals copies)
{
    Field *fields = NEW_ARRAY(front->arena, Field, copies.count);
    FOR_EACH (i, copies)
        fields[i] = (Field){copies.items[i]->name, copies.items[i]->type, false};
    Type *type = type_struct(front->types, original->name, fields, (uint32_t)copies.count);
    type->is_block = true;
    Map *placings = &file_bindings(front)->placings;
    map_put(placings, type, map_get(placings, original->type));
    Global *block = NEW(front->arena, Global);
    *block = *LAST(copies);
    block->type = type;
    return block;
}

static void declare_saved_copy(Front *front, Decl *decl)
{
    const Declared *declared = binding_of(front, decl);
    Saved *saved = NEW(front->arena, Saved);
    FOR_EACH (i, declared->members)
        add_copy(front, saved, new_copy(front, declared->members.items[i]), declared->members.items[i]);
    Global *whole = declared->is_block ? new_block(front, &declared->binding, saved->copies) : LAST(saved->copies);
    Binding *binding = new_binding(front, whole->name, whole->type, declared->binding.in_direct3d.count);
    binding->packing = declared->binding.packing;
    binding->format = declared->binding.format;
    binding->access = ACCESS_READONLY;
    FOR_EACH (i, saved->copies)
        saved->copies.items[i]->memory->binding = binding;
    saved->declaration = create_twin(front, whole, decl);
    saved->place = twin_place(front, saved->declaration);
    TwinSite *site = add_twin_site(front, saved->declaration, decl);
    site->is_new = true;
    site->has_no_instance = declared->is_block;
}

static bool is_declared_by_dshade(const Front *front, const Twin *twin)
{
    FOR_EACH (i, front->map->twins) {
        const TwinSite *site = front->map->twins.items[i];
        const Memory *memory = site->twin->global->memory;
        if (site->is_new && (twin ? site->twin == twin : memory->is_twin && !memory->is_shared))
            return true;
    }
    return false;
}

void declare_saved_copies(Front *front, void *data)
{
    const Kernel *kernel = data;
    Effects effects = effects_of(front->arena, kernel->entry, EDGES_DIFFERENTIATED);
    FOR_EACH (i, kernel->bound) {
        const Global *global = kernel->bound.items[i];
        const Memory *memory = global->memory;
        Decl *decl = map_get(&front->decl_of, global);
        GlobalUse use = use_of(&effects, global);
        if (use.writing && !memory->saved && !memory->is_write_once && memory->binding && !decl->site.scope &&
            is_declared_by_dshade(front, memory->twin))
            declare_saved_copy(front, decl);
    }
}
