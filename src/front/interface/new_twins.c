/* The resources that dshade declares itself: twins for --wrt and for group memory, and the marks of --validate. */
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"

/* A GLSL block that has an instance, and more than an open array. */
static bool is_whole_block(Front *front, const Decl *decl)
{
    return is_block(front, without_block(decl->global->type));
}

/* The packing of the resource itself, so that the host can give both the same size. */
static const char *packing_beside(Front *front, const Decl *decl)
{
    uint32_t said = find_before_name(front, decl, "std140 std430 scalar");
    bool is_uniform = is_qualified(decl, W_UNIFORM) && !find_before_name(front, decl, "push_constant");
    if (is_uniform && !is_whole_block(front, decl))
        return "std430";
    return said ? text_at(front, said) : is_uniform ? "std140" : "std430";
}

static const char *glsl_block(Front *front, const Decl *beside, const Global *global, const Type *type,
                              const char *packing)
{
    Text text = {.arena = front->arena};
    text_format(&text, "layout(%s, binding = %d) %sbuffer %s_block {", packing, (int)global->memory->binding->number,
                find_before_name(front, beside, "coherent") ? "coherent " : "", global->name);
    if (type->kind != TYPE_STRUCT)
        return format_string(front->arena, "%s %s; };\n", text.bytes, spell_variable(front, type, global->name));
    for (uint32_t i = 0; i < type->count; i++)
        text_format(&text, " %s;", spell_variable(front, type->fields[i].type, type->fields[i].name));
    return format_string(front->arena, "%s } %s;\n", text.bytes, global->name);
}

/* `type` is the global's own, or its view. */
static const char *declaration_of(Front *front, const Decl *beside, const Global *global, const Type *type)
{
    int binding = global->memory->binding ? (int)global->memory->binding->number : 0;
    if (global->memory->is_shared)
        return format_string(front->arena, "%s %s;\n", front->hlsl ? "groupshared" : "shared",
                             spell_variable(front, type, global->name));
    if (front->hlsl)
        return format_string(front->arena, "[[vk::binding(%d)]] %s %s : register(u%d);\n", binding, type->name,
                             global->name, binding);
    return glsl_block(front, beside, global, type, packing_beside(front, beside));
}

const Type *buffer_of(Front *front, const Type *element)
{
    if (!front->hlsl)
        return type_array(front->types, element, 0);
    return resource_named(front, element ? "RWStructuredBuffer" : "RWByteAddressBuffer", element);
}

static Global *new_global(Front *front, const Decl *beside, const char *stem, const Type *type)
{
    Global *global = NEW(front->arena, Global);
    Name name = unused_name(front->module, stem);
    bool is_shared = is_qualified(beside, W_SHARED);
    *global = (Global){name,
                       name,
                       type,
                       type->kind == TYPE_RESOURCE ? STORAGE_READ_ONLY : STORAGE_MEMORY,
                       .site = beside->site,
                       .span = beside->global->span,
                       .memory = NEW(front->arena, Memory)};
    *global->memory =
        (Memory){.is_twin = true, .is_shared = is_shared, .binding = is_shared ? NULL : new_binding(front, name, type)};
    return global;
}

static Edit after(const Decl *decl, const char *text)
{
    return (Edit){EDIT_AFTER, decl->site.end, decl->site.end, text, NULL};
}

/* Floats in place of halves: the host has not fixed the layout, and sums of halves soon stop growing. */
static const Type *widened(Front *front, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_array(front->types, widened(front, type->element), type->count);
    return holds_halves(type) ? type_with_scalar(front->types, type, SCALAR_FLOAT) : type;
}

static const Type *twin_type(Front *front, const Decl *decl)
{
    const Type *type = without_block(decl->global->type);
    if (is_qualified(decl, W_SHARED) || is_block(front, type))
        return widened(front, type);
    if (type_is_by_bytes(type))
        return buffer_of(front, NULL);
    if (type_is_texture(type))
        return buffer_of(front, type_vector(front->types, SCALAR_FLOAT, decl->global->memory->channels));
    return buffer_of(front, widened(front, type_is_open(type) || type->kind == TYPE_ARRAY ? type->element : type));
}

static bool can_carry_gradients(Front *front, const Type *type)
{
    if (type_is_texture(type))
        return type_is_float(type->resource.texel);
    for (uint32_t i = 0; is_block(front, type) && i < type->count; i++)
        if (can_carry_gradients(front, type->fields[i].type))
            return true;
    if (!type_is_open(type))
        return type_differential(front->types, type);
    return !type->element || holds_words(type->element) || type_differential(front->types, type->element);
}

bool wants_twin(Front *front, const Decl *decl, bool casts_bits)
{
    const Type *type = without_block(decl->global->type);
    if (decl->global->memory->is_twin || is_qualified(decl, W_NO_DIFF))
        return false;
    if (type->kind == TYPE_ARRAY && type->count)
        type = innermost(type);
    if (type_is_texture(type))
        return can_carry_gradients(front, type);
    if (type_is_open(type) && (!type->element || holds_words(type->element)))
        return casts_bits && (type->element || type_is_by_bytes(type));
    return can_carry_gradients(front, type);
}

static void check_declarable(Front *front, const Decl *decl)
{
    const char *what = format_string(front->arena, "a new twin for '%s'", decl->name);
    if (decl->site.scope)
        unsupported(front, decl->name_at, format_string(front->arena, "%s, which is in a namespace,", what),
                    "move it out");
    check_twin_is_possible(front, decl, decl->name_at);
    if (!can_carry_gradients(front, decl->global->type))
        fail(front, decl->name_at, "--wrt: '%s' carries no gradient", decl->name);
    for (uint32_t at = decl->site.first; at < decl->site.end && !front->hlsl; at++) {
        bool is_placed = is_listed(text_at(front, at), "offset align") && word_at(front, at + 1) == W_ASSIGN;
        if ((is_placed && is_whole_block(front, decl)) || strcmp(text_at(front, at), "row_major") == 0)
            unsupported(front, at, format_string(front->arena, "%s, whose layout has '%s',", what, text_at(front, at)),
                        "declare its twin with [DerivativeOf]");
    }
}

/* It goes last in the block, so that no other member moves. */
static void declare_reference_twin(Front *front, const Decl *decl)
{
    const Global *primal = decl->global;
    Name stem = unused_name(front->module, format_string(front->arena, "d_%s", decl->name));
    Name name =
        intern_format(front->context, "%.*s%s", (int)(strlen(primal->name) - strlen(decl->name)), primal->name, stem);
    Global *global = NEW(front->arena, Global);
    *global = (Global){name,
                       stem,
                       primal->type,
                       STORAGE_MEMORY,
                       .site = decl->site,
                       .span = primal->span,
                       .memory = NEW(front->arena, Memory)};
    *global->memory = (Memory){.is_twin = true};
    Twin *twin = primal->memory->twin = NEW(front->arena, Twin);
    *twin = (Twin){global, .transposed = {.arena = front->arena}};
    Text structs = {.arena = front->arena};
    twin->view = view_type(front, twin, global->type, &structs);
    uint32_t close = decl->first;
    while (word_at(front, close) != W_CLOSE_BRACE && close < front->end)
        close = skip_token(front, close);
    if (word_at(front, close - 3) == W_BRACKET)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a new twin for '%s', whose block ends in an open array,", decl->name),
                    "declare its twin with [DerivativeOf]");
    Name type = unused_name(front->module, format_string(front->arena, "%s_block", stem));
    for (int viewed = 0; viewed <= (twin->view != NULL); viewed++) {
        const char *declaration = declare_reference_type(front, decl, type, viewed ? twin->view : global->type);
        PUSH(front->arena, twin->edits[viewed],
             (Edit){EDIT_BEFORE, decl->site.first, decl->site.first,
                    format_string(front->arena, "%s%s", viewed ? text_string(&structs) : "", declaration), NULL});
        PUSH(front->arena, twin->edits[viewed],
             (Edit){EDIT_REPLACE, close, close, format_string(front->arena, "%s %s; ", type, stem), NULL});
    }
    report_note(front->context, NULL, "the twin of '%s' is '%s', a buffer reference at the end of its block",
                primal->name, name);
}

void declare_twin(Front *front, Decl *decl)
{
    front->needs_bindings = true;
    Global *primal = global_of(front, decl);
    Memory *memory = memory_of(front, decl);
    if (!memory)
        fail(front, decl->name_at, "--wrt: '%s' is not a resource or a uniform", decl->name);
    if (memory->twin)
        return;
    check_declarable(front, decl);
    if (!memory->is_shared)
        PUSH(front->arena, front->module->twinned, primal);
    if (primal->reference) {
        declare_reference_twin(front, decl);
        return;
    }
    Global *global = new_global(front, decl, format_string(front->arena, "d_%s", decl->name), twin_type(front, decl));
    Twin *twin = memory->twin = NEW(front->arena, Twin);
    *twin = (Twin){global, .transposed = {.arena = front->arena}};
    Text viewed = {.arena = front->arena};
    twin->view = view_type(front, twin, global->type, &viewed);
    PUSH(front->arena, twin->edits[0], after(decl, declaration_of(front, decl, global, global->type)));
    if (twin->view) {
        text_add(&viewed, declaration_of(front, decl, global, twin->view));
        PUSH(front->arena, twin->edits[1], after(decl, text_string(&viewed)));
    }
    primal->constant = NULL;
    if (!memory->is_shared)
        report_note(front->context, NULL, "the twin of '%s' is '%s', at binding %d", primal->name, global->name, (int)global->memory->binding->number);
}

void declare_marks(Front *front, Decl *decl)
{
    const Type *type = buffer_of(front, type_scalar(front->types, SCALAR_UINT));
    Global *marks = decl->global->memory->marks =
        new_global(front, decl, format_string(front->arena, "%s_marks", decl->name), type);
    const char *text =
        front->hlsl ? declaration_of(front, decl, marks, type) : glsl_block(front, decl, marks, type, "std430");
    PUSH(front->arena, front->map->edits, after(decl, text));
    report_note(front->context, NULL, "breaches of '%s' are counted in '%s', at binding %d", decl->name, marks->name,
                (int)marks->memory->binding->number);
}
