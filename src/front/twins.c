/* [DerivativeOf], [WriteOnce] and [SamplerMode], and the twins that dshade declares itself. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "front/kernels.h"

uint32_t find_kernel_attribute(const Front *front, const Decl *decl, const char *name)
{
    bool is_member = decl->site.first < decl->first && !decl->site.scope;
    uint32_t end = decl->name_at;
    for (uint32_t at = is_member ? decl->site.first : decl->first; at < end; at++) {
        if (word_at(front, at) == W_KERNEL_ATTRIBUTE && strcmp(text_at(front, at), name) == 0)
            return at;
        if (word_at(front, at) == W_BRACE && at < decl->first)
            at = decl->first - 1;
    }
    return 0;
}

Name unused_name(Front *front, const char *stem)
{
    Name name = intern(front->context, stem);
    for (int number = 2; map_number(&front->module->used_names, name); number++)
        name = intern_format(front->context, "%s_%d", stem, number);
    map_put_number(&front->module->used_names, name, 1);
    map_put_number(&front->module->global_names, name, 1);
    return name;
}

static bool spells(const Front *front, uint32_t at, const char *text)
{
    return strcmp(text_at(front, at), text) == 0;
}

/* The number in `3`, `u3` or `space3`; -1 for anything else. */
static int number_in(const Front *front, uint32_t at)
{
    const char *text = text_at(front, at);
    if (is_name(front, at))
        text += strncmp(text, "space", strlen("space")) == 0 ? strlen("space") : 1;
    return isdigit((unsigned char)*text) ? (int)strtol(text, NULL, 0) : -1;
}

static void read_binding(const Front *front, uint32_t first, uint32_t end, Memory *memory)
{
    bool is_explicit = false;
    for (uint32_t at = first; at + 2 < end; at++) {
        bool is_register = spells(front, at, "register") && !is_explicit;
        if (spells(front, at, "binding") || is_register) {
            memory->binding = number_in(front, at + 2);
            is_explicit = !is_register;
            if (front->hlsl)
                memory->set = word_at(front, at + 3) == W_COMMA ? number_in(front, at + 4) : 0;
        } else if (spells(front, at, "set") && word_at(front, at + 1) == W_ASSIGN) {
            memory->set = number_in(front, at + 2);
        }
    }
}

static int word_number(Front *front, uint32_t at, const char *const *words, const char *what)
{
    for (int i = 0; words[i]; i++)
        if (spells(front, at, words[i]))
            return i;
    fail(front, at, "expected %s, found '%s'", what, text_at(front, at));
}

static void read_sampler_mode(Front *front, uint32_t at, Memory *memory)
{
    if (word_at(front, at + 1) != W_PAREN || word_at(front, at + 3) != W_COMMA)
        fail(front, at, "expected a filter and an address mode, as in [SamplerMode(bilinear, clamp)]");
    memory->filter =
        FILTER_NEAREST + word_number(front, at + 2, (const char *[]){"nearest", "bilinear", "trilinear", NULL},
                                     "nearest, bilinear or trilinear");
    memory->address = word_number(front, at + 4, (const char *[]){"clamp", "repeat", "mirror", "border", NULL},
                                  "clamp, repeat, mirror or border");
}

Memory *memory_of(Front *front, Decl *decl)
{
    Global *global = decl->global;
    if (!global || global->memory || decl->kind != DECL_GLOBAL)
        return global ? global->memory : NULL;
    bool is_bound =
        is_qualified(decl, W_UNIFORM) || is_qualified(decl, W_BUFFER) || (front->hlsl && !is_qualified(decl, W_STATIC));
    if (!is_bound && !is_qualified(decl, W_SHARED))
        return NULL;
    Memory *memory = global->memory = NEW(front->arena, Memory);
    *memory = (Memory){.is_shared = is_qualified(decl, W_SHARED),
                       .is_write_once = find_kernel_attribute(front, decl, "WriteOnce"),
                       .binding = -1};
    read_binding(front, decl->site.first, decl->site.end, memory);
    if (find_kernel_attribute(front, decl, "SamplerMode"))
        read_sampler_mode(front, find_kernel_attribute(front, decl, "SamplerMode"), memory);
    return memory;
}

static bool is_buffer(const Type *type)
{
    return type->kind == TYPE_RESOURCE && strstr(type->name, "Buffer") && !strstr(type->name, "ampler") &&
           !strstr(type->name, "image");
}

static bool is_texture(const Type *type)
{
    return type->kind == TYPE_RESOURCE && !is_buffer(type);
}

/* Whether it has as many elements as the host gives it. */
static bool is_open(const Type *type)
{
    return type->kind == TYPE_RESOURCE || (type->kind == TYPE_ARRAY && !type->count);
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
    if (!type_differential(front->types, type) && !is_open(type))
        return true;
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++) {
            const Field *own = &type->fields[i],
                        *field = twin->kind == TYPE_STRUCT && twin->count == 1 && type->count == 1
                                     ? twin->fields
                                     : field_named(twin, own->name);
            bool has_gradient = !own->no_diff && (type_differential(front->types, own->type) || is_open(own->type));
            if (has_gradient && (!field || !holds_gradients(front, field->type, own->type)))
                return false;
        }
        return true;
    }
    if (is_open(type))
        return is_open(twin) &&
               (!type->element ? !twin->element
                               : twin->element && holds_gradients(front, twin->element, type->element));
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR)
        return type_is_float(twin) && twin->kind == type->kind && twin->count == type->count;
    return twin->element && twin->count == type->count && holds_gradients(front, twin->element, type->element);
}

static bool fits_texture(Front *front, const Type *twin, const Type *texture)
{
    const Type *texel = texel_type(front, texture);
    return is_open(twin) && !is_texture(twin) && twin->element && type_is_float(texel) &&
           type_is_float(twin->element) && (twin->element->kind == TYPE_SCALAR || twin->element->count <= texel->count);
}

static void attach(Front *front, Twin *twin, Decl *decl, Name field, uint32_t token)
{
    Global *global = global_of(front, decl);
    Memory *memory = memory_of(front, decl);
    if (!memory || memory->is_shared)
        fail(front, token, "'%s' is not a resource or a uniform, so it cannot have a twin", decl->name);
    if (memory->twin)
        fail(front, token, "'%s' has a twin already", decl->name);
    const Type *type = twin->global->type;
    if (type->kind == TYPE_STRUCT && type->count == 1 && is_open(type->fields[0].type) &&
        global->type->kind != TYPE_STRUCT)
        type = type->fields[0].type;
    if (is_open(type) && !is_open(global->type) && type->element)
        type = type->element;
    if (field && !field_named(type, field))
        return;
    type = field ? field_named(type, field)->type : type;
    if (type_contains(global->type, TYPE_RESOURCE) && global->type->kind != TYPE_RESOURCE)
        unsupported(front, token, "a twin for an array of resources", "declare the resources one by one");
    if (is_texture(global->type) ? !fits_texture(front, type, global->type)
                                 : !holds_gradients(front, type, global->type))
        fail(front, token, "'%s' cannot hold the gradients of '%s': expected %s '%s', found '%s'", twin->global->stem,
             decl->name, is_texture(global->type) ? "a buffer with the texels of" : "the layout of",
             spell(front, global->type), spell(front, twin->global->type));
    memory->twin = twin;
    memory->twin_field = field;
    global->constant = NULL;
}

/* The members of the cbuffer or block that is called `name`, and has no instance. */
static Decls members_of_block(Front *front, Name name)
{
    Decls members = {0};
    FOR_EACH (i, front->top->decls) {
        Decl *decl = front->top->decls.items[i];
        for (uint32_t at = decl->site.first;
             decl->kind == DECL_GLOBAL && at < decl->first && word_at(front, at) != W_BRACE; at++)
            if (text_at(front, at) == name && word_at(front, at - 1) != W_PAREN)
                PUSH(front->arena, members, decl);
    }
    return members;
}

static void read_twin(Front *front, void *data)
{
    Decl *decl = data;
    uint32_t at = find_kernel_attribute(front, decl, "DerivativeOf");
    if (word_at(front, at + 1) != W_PAREN || !is_name(front, at + 2) || word_at(front, at + 3) != W_CLOSE_PAREN)
        fail(front, at, "expected the name of a resource, as in [DerivativeOf(x)]");
    Twin *twin = NEW(front->arena, Twin);
    *twin = (Twin){global_of(front, decl), .transposed = {.arena = front->arena}};
    if (!twin->global->type->writable && twin->global->storage != STORAGE_MEMORY)
        fail(front, decl->name_at, "the twin '%s' must be a buffer that can be written", decl->name);
    memory_of(front, decl)->is_twin = true;
    Name name = text_at(front, at + 2);
    Decl *primal = map_get(&front->namesakes, name);
    Decls members = primal ? (Decls){0} : members_of_block(front, name);
    if (!members.count && (!primal || primal->kind != DECL_GLOBAL))
        fail(front, at + 2, "[DerivativeOf]: the file has no resource '%s'", name);
    if (primal)
        attach(front, twin, primal, NULL, at + 2);
    FOR_EACH (i, members)
        if (type_differential(front->types, global_of(front, members.items[i])->type))
            attach(front, twin, members.items[i], members.items[i]->name, at + 2);
    plan_view(front, twin, decl);
}

void read_twins(Front *front)
{
    FOR_EACH (i, front->passages) {
        Decl *decl = front->passages.items[i].decl;
        if (decl && decl->kind == DECL_GLOBAL &&
            !(decl->global && decl->global->memory && decl->global->memory->is_twin) &&
            find_kernel_attribute(front, decl, "DerivativeOf"))
            attempt(front, read_twin, decl);
    }
}

/* Above all that the file has, in any set. */
static int free_binding(Front *front)
{
    Module *module = front->module;
    FOR_EACH (i, front->passages) {
        Memory memory = {.binding = -1};
        const Passage *passage = &front->passages.items[i];
        if (!passage->decl || passage->decl->kind != DECL_FUNCTION)
            read_binding(front, passage->first, passage->end, &memory);
        if (memory.binding >= module->next_binding)
            module->next_binding = memory.binding + 1;
    }
    return module->next_binding++;
}

static const char *declaration_of(Front *front, const Global *global, const Type *element)
{
    Arena *arena = front->arena;
    const Memory *memory = global->memory;
    const char *type = element ? spell(front, memory->is_shared ? innermost(element) : element) : NULL;
    if (memory->is_shared && element) {
        const char *lengths = element->kind == TYPE_ARRAY ? strchr(spell(front, element), '[') : "";
        return format_string(arena, "%s %s %s%s;\n", front->hlsl ? "groupshared" : "shared", type, global->name,
                             lengths);
    }
    if (!front->hlsl)
        return format_string(arena, "layout(std430, binding = %d) buffer %s_block { %s %s[]; };\n", memory->binding,
                             global->name, type, global->name);
    return format_string(arena, "[[vk::binding(%d)]] %s %s : register(u%d);\n", memory->binding,
                         element ? format_string(arena, "RWStructuredBuffer<%s>", type) : "RWByteAddressBuffer",
                         global->name, memory->binding);
}

static const Type *buffer_type(Front *front, const Type *element)
{
    if (!front->hlsl)
        return type_array(front->types, element, 0);
    return type_resource(front->types, intern(front->context, element ? "RWStructuredBuffer" : "RWByteAddressBuffer"),
                         element, true);
}

static Global *new_global(Front *front, const Decl *beside, const char *stem, const Type *element)
{
    Global *global = NEW(front->arena, Global);
    Name name = unused_name(front, stem);
    bool is_shared = is_qualified(beside, W_SHARED);
    *global = (Global){name,
                       name,
                       is_shared ? element : buffer_type(front, element),
                       front->hlsl && !is_shared ? STORAGE_READ_ONLY : STORAGE_MEMORY,
                       .site = beside->site,
                       .span = beside->global->span,
                       .memory = NEW(front->arena, Memory)};
    *global->memory =
        (Memory){.is_twin = true, .is_shared = is_shared, .binding = is_shared ? -1 : free_binding(front)};
    return global;
}

static Edit after(const Decl *decl, const char *text)
{
    return (Edit){EDIT_AFTER, decl->site.end, decl->site.end, text, NULL};
}

/* Floats in place of halves: the host has not fixed the layout, and sums of halves soon stop growing. */
static const Type *twin_element(Front *front, const Decl *decl)
{
    const Type *type = decl->global->type;
    if (type->kind == TYPE_STRUCT && type->count == 1 && is_open(type->fields[0].type))
        type = type->fields[0].type;
    if (is_texture(type))
        return texel_type(front, type);
    bool is_array = is_open(type) || (type->kind == TYPE_ARRAY && !is_qualified(decl, W_SHARED));
    type = is_array ? type->element : type;
    const Decl *block = type ? map_get(&front->decl_of, type) : NULL;
    if (block && block->is_block)
        unsupported(front, decl->name_at, format_string(front->arena, "--wrt on the block '%s'", decl->name),
                    "declare its twin with [DerivativeOf]");
    return type && type_is_float(type) && type->scalar == SCALAR_HALF
               ? type_with_scalar(front->types, type, SCALAR_FLOAT)
               : type;
}

void declare_twin(Front *front, Decl *decl)
{
    const Global *primal = global_of(front, decl);
    Memory *memory = memory_of(front, decl);
    if (!memory)
        fail(front, decl->name_at, "--wrt: '%s' is not a resource or a uniform", decl->name);
    if (memory->twin)
        return;
    if (decl->site.scope)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a twin for '%s', which is in a namespace,", decl->name),
                    "move it out");
    const Type *element = twin_element(front, decl);
    if (element && !type_differential(front->types, element) &&
        !(type_is_numeric(element) && element->scalar == SCALAR_UINT))
        fail(front, decl->name_at, "--wrt: '%s' carries no gradient", decl->name);
    Twin *twin = memory->twin = NEW(front->arena, Twin);
    *twin = (Twin){new_global(front, decl, format_string(front->arena, "d_%s", decl->name), element),
                   .transposed = {.arena = front->arena}};
    Text structs = {.arena = front->arena};
    const Type *view = element ? view_type(front, twin, element, &structs) : NULL;
    twin->view = memory->is_shared ? view : buffer_type(front, view);
    PUSH(front->arena, twin->edits[0], after(decl, declaration_of(front, twin->global, element)));
    if (!twin->view_fault)
        PUSH(front->arena, twin->edits[1],
             after(decl, format_string(front->arena, "%s%s", text_string(&structs),
                                       declaration_of(front, twin->global, view))));
    decl->global->constant = NULL;
    if (!memory->is_shared)
        report_note(front->context, NULL, "the twin of '%s' is '%s', at binding %d", primal->name, twin->global->name,
                    twin->global->memory->binding);
}

void declare_marks(Front *front, Decl *decl)
{
    const Type *word = type_scalar(front->types, SCALAR_UINT);
    Global *marks = decl->global->memory->marks =
        new_global(front, decl, format_string(front->arena, "%s_marks", decl->name), word);
    PUSH(front->arena, front->module->edits, after(decl, declaration_of(front, marks, word)));
    report_note(front->context, NULL, "breaches of '%s' are counted in '%s', at binding %d", decl->name, marks->name,
                marks->memory->binding);
}
