/* The resources that dshade declares itself: twins for --wrt and for group memory, the marks of --validate, and the
 * buffer of --tape. */
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"
#include "ir/tape_buffer.h"

/* Direct3D allows no larger element in a structured buffer. */
enum { MOST_ELEMENT_BYTES = 2048 };

static const Type *buffer_of(Front *front, const Type *element)
{
    if (!front->hlsl)
        return type_array(front->types, element, 0);
    return resource_named(front, element ? "RWStructuredBuffer" : "RWByteAddressBuffer", element);
}

static Type *generated_struct(Front *front, const char *stem, Fields fields, const Placing *placings)
{
    Type *type = type_struct(front->types, unused_name(front->module, stem), fields.items, (uint32_t)fields.count);
    type->generated = type->exact_name = true;
    map_put(&file_bindings(front)->placings, type, placings);
    return type;
}

static const Type *widened(Front *front, const Type *type);

static const Type *widened_struct(Front *front, const Type *type)
{
    Fields fields = {0};
    bool is_same = true;
    for (uint32_t i = 0; i < type->count; i++) {
        Field field = type->fields[i];
        field.type = widened(front, field.type);
        is_same &= field.type == type->fields[i].type;
        PUSH(front->arena, fields, field);
    }
    if (is_same)
        return type;
    /* The offsets that the source gives have no room for the floats. */
    const Placing *given = map_get(&file_bindings(front)->placings, type);
    Placing *placings = NEW_ARRAY(front->arena, Placing, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        placings[i] = (Placing){UNSAID, UNSAID, given ? given[i].order : ORDER_INHERITED, false};
    Type *wide = generated_struct(front, format_string(front->arena, "%s_wide", type->stem), fields, placings);
    wide->is_block = type->is_block;
    return wide;
}

/* Floats in place of halves: the host has not fixed the layout, and sums of halves soon stop growing. */
static const Type *widened(Front *front, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_with_element(front->types, type, widened(front, type->element));
    if (type->kind == TYPE_STRUCT)
        return widened_struct(front, type);
    return type_is_float(type) && type->scalar == SCALAR_HALF ? type_with_scalar(front->types, type, SCALAR_FLOAT)
                                                              : type;
}

/* Vectors of three have another stride in each API, which a raw view could not follow. */
static const Type *twin_texel(Front *front, const Decl *decl)
{
    const Memory *memory = decl->global->memory;
    if (holds_words(bound_type(decl->global)->resource.texel))
        return type_vector(front->types, SCALAR_UINT, memory->channels);
    bool is_dense = front->hlsl && memory->rank && memory->channels == 3;
    return type_vector(front->types, SCALAR_FLOAT, is_dense ? 1 : memory->channels);
}

static const Type *block_of_texels(Front *front, const Decl *decl)
{
    Fields fields = {0};
    PUSH(front->arena, fields,
         (Field){unused_name(front->module, "texels"), buffer_of(front, twin_texel(front, decl)), false});
    Type *block = type_struct(front->types, decl->name, fields.items, 1);
    block->is_block = true;
    return block;
}

/* Of one descriptor. */
static const Type *twin_type(Front *front, const Decl *decl)
{
    const Type *own = bound_type(decl->global), *type = without_block(own);
    /* Each of an array of GLSL's buffers is a block. */
    if (!front->hlsl && own != decl->global->type)
        return own->is_block ? widened(front, own) : block_of_texels(front, decl);
    if (is_qualified(decl, W_SHARED) || type->is_block)
        return widened(front, type);
    if (type_is_by_bytes(type))
        return buffer_of(front, NULL);
    if (type_is_texture(type))
        return buffer_of(front, twin_texel(front, decl));
    return buffer_of(front, widened(front, type_is_open(type) || type->kind == TYPE_ARRAY ? type->element : type));
}

bool can_carry_gradients(const Type *type, bool takes_words)
{
    if (type_is_texture(type))
        return can_carry_gradients(type->resource.texel, takes_words) && !type->resource.is_shadow;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!type->fields[i].no_diff && can_carry_gradients(type->fields[i].type, takes_words))
            return true;
    if (type_is_numeric(type))
        return type_is_float(type) || (takes_words && holds_words(type));
    return type_is_by_bytes(type)
               ? takes_words
               : type->element && !type->is_reference && can_carry_gradients(type->element, takes_words);
}

bool wants_twin(const Decl *decl, bool casts_bits)
{
    const Memory *memory = decl->global->memory;
    if (memory->is_twin || memory->aliased.count || memory->appended_at || is_qualified(decl, W_NO_DIFF))
        return false;
    bool is_uniform =
        memory->binding && memory->binding->kind != BINDS_HANDLE && memory->binding->kind != BINDS_STORAGE;
    return can_carry_gradients(decl->global->type, casts_bits && !is_uniform);
}

static void check_declarable(Front *front, const Decl *decl)
{
    if (decl->site.scope)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a new twin for '%s', which is in a namespace,", decl->name),
                    "move it out");
    check_twin_is_possible(front, decl, decl->name_at);
    const Type *type = bound_type(decl->global);
    if (!can_carry_gradients(type,
                             is_qualified(decl, W_BUFFER) || decl->global->reference || type->kind == TYPE_RESOURCE))
        fail(front, decl->name_at, "--wrt: '%s' carries no gradient", decl->name);
}

/* With the packing of the resource itself, so that the host can give both the same size. */
static const Binding *binding_beside(Front *front, const Binding *primal, const Global *twin)
{
    Binding *binding = new_binding(front, twin->name, twin->type, twin->memory->rank ? primal->in_direct3d.count : 1);
    bool is_packed_alike =
        primal->kind == BINDS_STORAGE || (bound_type(twin)->is_block && primal->kind != BINDS_HANDLE);
    binding->packing = is_packed_alike ? primal->packing : PACKING_STD430;
    binding->access = primal->access & (ACCESS_COHERENT | ACCESS_RESTRICT);
    return binding;
}

static bool has_doubles(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (has_doubles(type->fields[i].type))
            return true;
    return type->kind == TYPE_ARRAY ? has_doubles(type->element) : type_is_float(type) && type->scalar == SCALAR_DOUBLE;
}

static Twin *new_twin(Front *front, const Decl *beside, const char *stem, const Type *type)
{
    const Memory *primal = beside->global->memory;
    Global *global = NEW(front->arena, Global);
    Name name = unused_name(front->module, stem);
    *global = (Global){name,
                       name,
                       with_bound_type(front->types, beside->global, type),
                       type->kind == TYPE_RESOURCE ? STORAGE_READ_ONLY : STORAGE_MEMORY,
                       .site = beside->site,
                       .span = beside->global->span,
                       .memory = NEW(front->arena, Memory)};
    *global->memory = (Memory){.is_twin = true, .is_shared = primal->is_shared, .rank = primal->rank};
    if (primal->binding)
        global->memory->binding = binding_beside(front, primal->binding, global);
    Twin *twin = create_twin(front, global, beside);
    /* HLSL has no mark for the order of a matrix that is a buffer's element, and a generated struct has no marks. */
    const Type *element = type->element;
    twin->states_order = front->hlsl && primal->binding && element && type_contains(element, TYPE_MATRIX) &&
                         (primal->binding->kind != BINDS_HANDLE || element->generated);
    /* Before 1.8, DXC has no arrays of writable structured buffers in SPIR-V. */
    twin->is_raw = front->hlsl && primal->rank && element && type_is_float(element) &&
                   element->scalar == SCALAR_FLOAT && element->kind != TYPE_MATRIX && element->count != 3;
    twin->is_raw |=
        front->hlsl && primal->binding && element && type_bytes(element) > MOST_ELEMENT_BYTES && !has_doubles(element);
    twin->is_new = add_twin_site(front, twin, beside)->is_new = true;
    return twin;
}

static void give_twin(Front *front, Global *primal, Twin *twin)
{
    primal->memory->twin = twin;
    primal->constant = NULL;
    if (!primal->memory->is_shared)
        PUSH(front->arena, front->module->twinned, primal);
}

const char *twin_place(Front *front, const Twin *twin)
{
    const Binding *binding = twin->global->memory->binding;
    Register place = binding->in_direct3d;
    Text text = {.arena = front->arena};
    text_format(&text, "'%s', at binding %lld", twin->global->name, (long long)binding->number);
    if (binding->set)
        text_format(&text, " of set %lld", (long long)binding->set);
    if (front->hlsl && (place.number != binding->number || place.space != binding->set))
        text_format(&text, " and register(%c%lld, space%lld)", place.bank, (long long)place.number,
                    (long long)place.space);
    return text_string(&text);
}

static void declare_reference_twin(Front *front, const Decl *decl)
{
    Global *primal = decl->global;
    uint32_t close = decl->first;
    while (word_at(front, close) != W_CLOSE_BRACE && close < front->end)
        close = skip_token(front, close);
    if (word_at(front, close - 3) == W_BRACKET)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a new twin for '%s', whose block ends in an open array,", decl->name),
                    "declare its twin with [DerivativeOf]");
    Twin *twin = new_twin(front, decl, format_string(front->arena, "d_%s", decl->name), primal->type);
    twin->global->name = intern_format(front->context, "%.*s%s", (int)(strlen(primal->name) - strlen(decl->name)),
                                       primal->name, twin->global->stem);
    LAST(front->map->twins)->block_end = close;
    give_twin(front, primal, twin);
    report_note(front->context, NULL, "the twin of '%s' is '%s', a buffer reference at the end of its block",
                primal->name, twin->global->name);
}

static void declare_member_twins(Front *front, Decl *whole)
{
    Decls members = with_uniforms_split(front, (Decls){&whole, 1, 0});
    bool carries = false;
    FOR_EACH (i, members)
        if (memory_of(front, members.items[i]) && wants_twin(members.items[i], false)) {
            declare_twin(front, members.items[i]);
            carries = true;
        }
    if (!carries)
        fail(front, whole->name_at, "--wrt: '%s' carries no gradient", whole->name);
}

static void add_twin(Front *front, Decl *decl, bool is_tentative)
{
    front->host.needs_bindings = true;
    Global *primal = global_of(front, decl);
    if (primal->members) {
        declare_member_twins(front, decl);
        return;
    }
    Memory *memory = memory_of(front, decl);
    if (!memory)
        fail(front, decl->name_at, "--wrt: '%s' is not a resource or a uniform", decl->name);
    if (memory->twin)
        return;
    const Global *alias = twinned_alias(front, primal);
    if (alias) {
        report_note(front->context, NULL, "'%s' has the binding of '%s', and shares its twin", primal->name,
                    alias->name);
        return;
    }
    if (!memory->is_shared || decl->site.scope)
        check_declarable(front, decl);
    if (primal->reference) {
        declare_reference_twin(front, decl);
        return;
    }
    Twin *twin = new_twin(front, decl, format_string(front->arena, "d_%s", primal->stem), twin_type(front, decl));
    give_twin(front, primal, twin);
    twin->is_tentative = is_tentative;
    twin->place = memory->is_shared ? NULL : twin_place(front, twin);
    if (twin->place && !is_tentative)
        report_note(front->context, NULL, "the twin of '%s' is %s", primal->name, twin->place);
}

void declare_twin(Front *front, Decl *decl)
{
    add_twin(front, decl, false);
}

void declare_group_twin(Front *front, Decl *decl)
{
    const Type *element = innermost(decl->global->type);
    bool has_words = can_carry_gradients(element, true) || (type_is_numeric(element) && element->scalar == SCALAR_INT);
    if (can_carry_gradients(element, false) || (has_words && !decl->site.scope))
        add_twin(front, decl, false);
}

void declare_tentative_twin(Front *front, Decl *decl)
{
    const Type *type = bound_type(decl->global);
    bool holds_resources = type->kind != TYPE_RESOURCE && type_contains(type, TYPE_RESOURCE);
    if (!holds_resources && !decl->global->reference && !decl->site.scope && type->resource.kind != RESOURCE_APPEND &&
        type->resource.kind != RESOURCE_SUBPASS_INPUT)
        add_twin(front, decl, true);
}

/* The members that share one twin. Each of the others that wants one gets its own. */
static Decls members_that_share(Front *front, const Declared *block)
{
    Decls sharing = {0};
    size_t bytes = 0;
    FOR_EACH (i, block->members) {
        Decl *member = block->members.items[i];
        const Type *type = global_of(front, member)->type;
        if (memory_of(front, member)->twin || type->is_reference || !wants_twin(member, false))
            continue;
        size_t own = type_scalar_count(type) * sizeof(double) / (innermost(type)->scalar == SCALAR_DOUBLE ? 1 : 2);
        if (block->binding.kind == BINDS_STORAGE || !own || type_is_specialized(type) ||
            (front->hlsl && bytes + own > MOST_ELEMENT_BYTES)) {
            declare_twin(front, member);
            continue;
        }
        check_declarable(front, member);
        bytes += own;
        PUSH(front->arena, sharing, member);
    }
    return sharing;
}

void declare_block_twin(Front *front, const Decl *member)
{
    front->host.needs_bindings = true;
    const Declared *block = binding_of(front, member);
    Decls members = members_that_share(front, block);
    if (!members.count)
        return;
    Fields fields = {0};
    Placing *placings = NEW_ARRAY(front->arena, Placing, members.count);
    FOR_EACH (i, members) {
        const Global *global = members.items[i]->global;
        PUSH(front->arena, fields, (Field){members.items[i]->name, widened(front, global->type), false});
        placings[i] =
            (Placing){UNSAID, UNSAID, front->hlsl ? order_in_memory(front, members.items[i]) : ORDER_INHERITED, false};
    }
    const char *name = block->binding.name + (*block->binding.name == '$');
    const Type *element = generated_struct(front, format_string(front->arena, "%s_gradients", name), fields, placings);
    Twin *twin = new_twin(front, LAST(members), format_string(front->arena, "d_%s", name), buffer_of(front, element));
    FOR_EACH (i, members) {
        give_twin(front, members.items[i]->global, twin);
        members.items[i]->global->memory->twin_field = members.items[i]->name;
    }
    report_note(front->context, NULL, "the twin of '%s' is %s", block->binding.name, twin_place(front, twin));
}

void declare_marks(Front *front, Decl *decl)
{
    if (decl->global->memory->rank)
        unsupported(front, decl->name_at, "--validate for an array of descriptors", "check with a single one");
    Twin *marks = new_twin(front, decl, format_string(front->arena, "%s_marks", decl->name),
                           buffer_of(front, type_scalar(front->types, SCALAR_UINT)));
    ((Binding *)marks->global->memory->binding)->packing = PACKING_STD430;
    marks->is_used = true;
    decl->global->memory->marks = marks->global;
    report_note(front->context, NULL, "breaches of '%s' are counted in %s", decl->name, twin_place(front, marks));
}

void declare_tape_buffer(Front *front)
{
    const Decl *first = NULL;
    FOR_EACH (i, front->module->kernels) {
        const Kernel *kernel = front->module->kernels.items[i];
        const Decl *entry = map_get(&front->decl_of, kernel->entry);
        if (is_backward_kernel(kernel) && !kernel->fragment && (!first || entry->site.first < first->site.first))
            first = entry;
    }
    if (!first)
        return;
    Name name = unused_name(front->module, "tape");
    const Type *type = buffer_of(front, type_scalar(front->types, SCALAR_UINT));
    Binding *binding = new_binding(front, name, type, 1);
    binding->access = ACCESS_COHERENT; /* a page passes from group to group */
    Global *global = NEW(front->arena, Global);
    *global = (Global){name,
                       name,
                       type,
                       type->kind == TYPE_RESOURCE ? STORAGE_READ_ONLY : STORAGE_MEMORY,
                       .site = {.first = first->site.first, .end = first->site.first},
                       .memory = NEW(front->arena, Memory)};
    *global->memory = (Memory){.is_twin = true, .binding = binding};
    Twin *twin = NEW(front->arena, Twin);
    twin->global = global;
    TwinSite *site = NEW(front->arena, TwinSite);
    *site = (TwinSite){twin, .is_new = true};
    PUSH(front->arena, front->map->twins, site);
    front->module->tape_buffer = NEW(front->arena, TapeBuffer);
    *front->module->tape_buffer = (TapeBuffer){twin, .place = twin_place(front, twin)};
}
