/* [DerivativeOf]: the twins that the file declares, and whether they fit. */
#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"

Twin *create_twin(Front *front, Global *global, const Decl *like)
{
    FileBindings *file = file_bindings(front);
    Twin *twin = NEW(front->arena, Twin);
    *twin = (Twin){global, order_in_memory(front, like), &file->placings, .transposed = {.arena = front->arena}};
    place_struct(file, global->type);
    return twin;
}

TwinSite *add_twin_site(Front *front, Twin *twin, const Decl *like)
{
    TwinSite *site = NEW(front->arena, TwinSite);
    const Decl *block = like->global->reference ? map_get(&front->decl_of, like->global->type) : NULL;
    *site = (TwinSite){twin, .reference_head = {block ? block->first : 0, block ? block->name_at : 0}};
    PUSH(front->arena, front->map->twins, site);
    return site;
}

bool holds_words(const Type *element)
{
    return (element->kind == TYPE_SCALAR || element->kind == TYPE_VECTOR) && element->scalar == SCALAR_UINT;
}

/* A word's gradient is a word, or a float for each number in it. */
static bool fits_words(const Type *twin, const Type *words)
{
    if (twin->kind != TYPE_SCALAR && twin->kind != TYPE_VECTOR)
        return false;
    if (twin->scalar != SCALAR_FLOAT)
        return twin == words;
    return twin->count == words->count || words->count == 1;
}

static const Field *field_named(const Type *type, Name name)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (type->fields[i].name == name)
            return &type->fields[i];
    return NULL;
}

/* Whether `twin` has a float for each that `type` has. Fields go by name, and a block's only member by itself. */
static bool holds_gradients(Front *front, const Type *twin, const Type *type)
{
    if (!type_differential(front->types, type) && !type_is_open(type))
        return true;
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++) {
            const Field *own = &type->fields[i],
                        *field = twin->kind == TYPE_STRUCT && twin->count == 1 && type->count == 1
                                     ? twin->fields
                                     : field_named(twin, own->name);
            bool has_gradient =
                !own->no_diff && (type_differential(front->types, own->type) || type_is_open(own->type));
            if (has_gradient && (!field || !holds_gradients(front, field->type, own->type)))
                return false;
        }
        return true;
    }
    if (type_is_open(type)) {
        if (!type_is_open(twin) || type_is_texture(twin) || !type->element || !twin->element)
            return type_is_by_bytes(type) && type_is_by_bytes(twin);
        return holds_words(type->element) ? fits_words(twin->element, type->element)
                                          : holds_gradients(front, twin->element, type->element);
    }
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR)
        return type_is_float(twin) && twin->kind == type->kind && twin->count == type->count;
    return twin->element &&
           (type_is_open(twin) ||
            (twin->kind == type->kind && twin->count == type->count && !twin->length == !type->length)) &&
           holds_gradients(front, twin->element, type->element);
}

static bool fits_texture(Front *front, const Type *twin, const Global *texture)
{
    const Type *texel = bound_type(texture)->resource.texel;
    if (!type_is_open(twin) || type_is_texture(twin) || !twin->element)
        return false;
    if (holds_words(texel))
        return fits_words(twin->element, type_vector(front->types, SCALAR_UINT, texture->memory->channels));
    return type_is_float(texel) && type_is_float(twin->element) && twin->element->kind != TYPE_MATRIX &&
           twin->element->count <= texel->count;
}

void check_twin_is_possible(Front *front, const Decl *decl, uint32_t token)
{
    const Type *type = bound_type(decl->global);
    if (innermost(type)->is_reference || (type->is_block && type_contains(type, TYPE_RESOURCE)))
        unsupported(front, token, format_string(front->arena, "a twin for the buffer references in '%s'", decl->name),
                    "make each a member of the push constants or of a uniform block, and name that member");
    if (type->kind != TYPE_RESOURCE && type_contains(type, TYPE_RESOURCE))
        unsupported(front, token,
                    front->hlsl ? "a twin for resources in a struct" : "a twin for samplers in an array of structs",
                    "declare them outside it");
    bool has_texels = type_is_texture(type) && !type->resource.is_shadow;
    if (has_texels && type->resource.kind == RESOURCE_SUBPASS_INPUT && type->resource.is_multisampled)
        unsupported(front, token, "a twin for a multisampled subpass input, whose samples a shader cannot count,",
                    "read it as a multisampled texture, or leave it out of --wrt");
    if (type->kind == TYPE_RESOURCE && !type_is_buffer(type) && !has_texels)
        unsupported(front, token, format_string(front->arena, "a twin for a '%s'", spell(front, type)),
                    type->resource.is_shadow ? "a comparison is flat in its texels, so leave it out"
                                             : "only buffers, textures and images can have one");
}

/* The part of the twin's type that must match the primal's; NULL if it lacks `field`. */
static const Type *matching_part(const Type *twin, const Type *primal, Name field)
{
    if (primal->kind != TYPE_STRUCT || without_block(primal) == primal)
        twin = without_block(twin);
    bool is_flat_array = primal->kind == TYPE_ARRAY && !field && twin->element && twin->element->kind != TYPE_ARRAY;
    if (type_is_open(twin) && !type_is_open(without_block(primal)) && twin->element && !is_flat_array)
        twin = twin->element;
    return !field ? twin : field_named(twin, field) ? field_named(twin, field)->type : NULL;
}

static void attach(Front *front, Twin *twin, Decl *decl, Name field, uint32_t token)
{
    Global *global = global_of(front, decl);
    Memory *memory = memory_of(front, decl);
    if (global->members)
        unsupported(front, token,
                    format_string(front->arena, "[DerivativeOf] for '%s', which holds samplers,", decl->name),
                    "name it or its members with --wrt");
    if (!memory || memory->is_shared)
        fail(front, token, "'%s' is not a resource or a uniform, so it cannot have a twin", decl->name);
    if (memory->twin)
        fail(front, token, "'%s' has a twin already", decl->name);
    check_twin_is_possible(front, decl, token);
    const Type *own = bound_type(global), *type = matching_part(bound_type(twin->global), own, field);
    if (with_bound_type(front->types, global, own) != with_bound_type(front->types, twin->global, own))
        fail(front, token, "'%s' needs one buffer for each descriptor of '%s': give both the same lengths",
             twin->global->stem, decl->name);
    if (!type)
        fail(front, token, "'%s' has no field for the gradient of '%s'; add one, or mark '%s' no_diff",
             twin->global->stem, field, field);
    bool is_texture = type_is_texture(own);
    if (is_texture ? !fits_texture(front, type, global) : !holds_gradients(front, type, own))
        fail(front, token, "'%s' cannot hold the gradients of '%s': expected %s '%s', found '%s'", twin->global->stem,
             decl->name, is_texture ? "a buffer with the texels of" : "the layout of", spell(front, global->type),
             spell(front, twin->global->type));
    memory->twin = twin;
    memory->twin_field = field;
    global->constant = NULL;
    PUSH(front->arena, front->module->twinned, global);
}

Decl *member_of_block(Front *front, Name name)
{
    const FileBindings *file = file_bindings(front);
    FOR_EACH (i, file->all)
        if (file->all.items[i]->is_block && file->all.items[i]->binding.name == name)
            return LAST(file->all.items[i]->members);
    return NULL;
}

/* The members of the block that `member` is in; none for any other variable. */
static Decls members_beside(Front *front, const Decl *member)
{
    const Declared *block = is_block_member(member) ? map_get(&file_bindings(front)->declared, member) : NULL;
    return block && block->is_block ? block->members : (Decls){0};
}

static bool holds_floats(Front *front, Decl *member)
{
    const Type *type = global_of(front, member)->type;
    type = type_is_open(type) ? type->element : type;
    return type && type_differential(front->types, type) && !is_qualified(member, W_NO_DIFF);
}

/* The attribute is on a block of several members, of which `own` is one. Blocks with equally many members are
 * paired in order. Otherwise only the last member is a twin. */
static void attach_member(Front *front, Twin *twin, const Decl *own, Decl *named, uint32_t token)
{
    Decls twins = members_beside(front, own), primals = members_beside(front, named);
    if (twins.count != primals.count) {
        if (twins.count && own == LAST(twins))
            attach(front, twin, named, NULL, token);
        return;
    }
    FOR_EACH (i, twins) {
        Decl *primal = primals.items[i];
        if (twins.items[i] == own && (primal == named || holds_floats(front, primal)))
            attach(front, twin, primal, NULL, token);
    }
}

static void attach_fields(Front *front, Twin *twin, Decls members, uint32_t token)
{
    FOR_EACH (i, members) {
        Decl *member = members.items[i];
        if (members.count == 1 && type_is_open(global_of(front, member)->type))
            attach(front, twin, member, NULL, token);
        else if (holds_floats(front, member))
            attach(front, twin, member, member->name, token);
    }
}

static void read_twin(Front *front, void *data)
{
    Decl *decl = referent_decl(front, data) ? referent_decl(front, data) : data;
    if (decl->kind == DECL_FIELD)
        fail(front, decl->name_at,
             "the twin '%s' must be a buffer, or a buffer reference that is a member of a read-only block", decl->name);
    if (decl->global && decl->global->memory && decl->global->memory->is_twin)
        return;
    uint32_t at = find_before_name(front, decl, "DerivativeOf"), name_at = at + 2;
    if (word_at(front, at + 1) != W_PAREN || !is_name(front, name_at) || word_at(front, at + 3) != W_CLOSE_PAREN)
        fail(front, at, "expected the name of a resource, as in [DerivativeOf(x)]");
    Global *global = global_of(front, decl);
    if (!memory_of(front, decl) || (!bound_type(global)->writable && global->storage != STORAGE_MEMORY))
        fail(front, decl->name_at, "the twin '%s' must be a buffer that can be written", decl->name);
    global->memory->is_twin = true;
    Twin *twin = create_twin(front, global, decl);
    Name name = text_at(front, name_at);
    Decl *primal = referent_named(front, name);
    primal = primal ? primal : map_get(&front->namesakes, name);
    const Decl *member = primal ? NULL : member_of_block(front, name);
    Decls members = member ? members_beside(front, member) : (Decls){0};
    if (!members.count && (!primal || primal->kind != DECL_GLOBAL))
        fail(front, name_at, "[DerivativeOf]: the file has no resource '%s'", name);
    if (at < decl->first && !decl->global->reference && members_beside(front, decl).count > 1)
        attach_member(front, twin, decl, primal ? primal : LAST(members), name_at);
    else if (primal)
        attach(front, twin, primal, NULL, name_at);
    else
        attach_fields(front, twin, members, name_at);
    note_own_twin(front, twin, decl);
}

void read_twins(Front *front)
{
    FOR_EACH (i, front->passages) {
        Decl *decl = front->passages.items[i].decl;
        if (!is_variable(decl) || !find_before_name(front, decl, "DerivativeOf"))
            continue;
        front->host.needs_bindings = true;
        /* A passage knows only the last variable of its declaration. */
        FOR_EACH (k, decl->scope->decls) {
            Decl *other = decl->scope->decls.items[k];
            if (is_variable(other) && other->first == decl->first)
                attempt(front, read_twin, other);
        }
    }
}
