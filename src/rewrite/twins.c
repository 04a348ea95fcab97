#include "rewrite/twins.h"

#include <string.h>

typedef struct TwinEditor {
    Emitter *emitter;
    Arena *arena;
    const Token *tokens;
    const TwinSite *site;
    const Global *global;
    const Type *type; /* as the output declares it */
    Edits *edits;
} TwinEditor;

static void replace(const TwinEditor *editor, uint32_t first, uint32_t end, const char *text)
{
    PUSH(editor->arena, *editor->edits, (Edit){EDIT_REPLACE, first, end, text, NULL});
}

/* With a space after each comma, and around each operator and word. */
static const char *spell_tokens(const TwinEditor *editor, TokenRange range)
{
    Text text = {.arena = editor->arena};
    for (uint32_t at = range.first; at < range.end; at++) {
        const char *token = editor->tokens[at].text;
        bool joins = !text.length || is_listed(editor->tokens[at - 1].text, "( [ .") || is_listed(token, "( ) [ ] . ,");
        if (!is_listed(token, "readonly writeonly"))
            text_format(&text, "%s%s", joins ? "" : " ", token);
    }
    return text_string(&text);
}

static const char *order_qualifier(MatrixOrder order)
{
    return order == ORDER_COLUMNS ? "row_major" : "column_major"; /* the IR's rows are GLSL's columns */
}

/* What GLSL's `layout` must say of a member, so that it lies as in the primal. */
static const char *member_layout(const TwinEditor *editor, const Placing *placing, const Type *type)
{
    Text text = {.arena = editor->arena};
    if (placing && placing->offset != UNSAID)
        text_format(&text, ", offset = %lld", (long long)placing->offset);
    if (placing && placing->alignment != UNSAID)
        text_format(&text, ", align = %lld", (long long)placing->alignment);
    if (placing && placing->order && type_contains(type, TYPE_MATRIX))
        text_format(&text, ", %s", order_qualifier(placing->order));
    return text.length ? format_string(editor->arena, "layout(%s) ", text.bytes + strlen(", ")) : "";
}

static const char *block_members(const TwinEditor *editor)
{
    const Placing *placings = map_get(editor->site->twin->placings, bound_type(editor->global));
    Text text = {.arena = editor->arena};
    for (uint32_t i = 0; i < editor->type->count; i++) {
        const Field *field = &editor->type->fields[i];
        text_format(&text, " %s%s;", member_layout(editor, placings ? &placings[i] : NULL, field->type),
                    declarator(editor->emitter, field->type, field->name));
    }
    return text_string(&text);
}

/* With the lengths of an array of descriptors. */
static const char *declared_name(const TwinEditor *editor)
{
    return with_lengths(editor->emitter, editor->global->type, editor->global->name);
}

static const char *glsl_buffer(const TwinEditor *editor)
{
    static const char *const packings[] = {
        [PACKING_STD140] = "std140", [PACKING_STD430] = "std430", [PACKING_SCALAR] = "scalar"};
    Module *module = editor->emitter->module;
    const Binding *binding = editor->global->memory->binding;
    Dialect dialect = editor->emitter->dialect;
    Name name = editor->global->name;
    if (dialect.version && !dialect.es && dialect.version < 430)
        add_extension(module, "GL_ARB_shader_storage_buffer_object");
    if (dialect.version && !dialect.es && dialect.version < 420)
        add_extension(module, "GL_ARB_shading_language_420pack");
    Text text = {.arena = editor->arena};
    text_format(&text, "layout(%s, ", packings[binding->packing]);
    if (type_contains(editor->type, TYPE_MATRIX) &&
        map_number(&module->used_names, intern(module->context, "row_major")))
        text_format(&text, "%s, ", order_qualifier(editor->site->twin->order));
    if (binding->set)
        text_format(&text, "set = %lld, ", (long long)binding->set);
    text_format(&text, "binding = %lld) %s%s%sbuffer %s {", (long long)binding->number,
                binding->access & ACCESS_COHERENT ? "coherent " : "",
                binding->access & ACCESS_RESTRICT ? "restrict " : "",
                binding->access & ACCESS_READONLY ? "readonly " : "",
                unused_name(module, format_string(editor->arena, "%s_block", name)));
    if (editor->type->is_block)
        text_format(&text, "%s }%s%s;\n", block_members(editor), editor->site->has_no_instance ? "" : " ",
                    editor->site->has_no_instance ? "" : declared_name(editor));
    else
        text_format(&text, " %s; };\n", declarator(editor->emitter, editor->type, name));
    return text_string(&text);
}

static const char *glsl_image(const TwinEditor *editor)
{
    const Binding *binding = editor->global->memory->binding;
    Dialect dialect = editor->emitter->dialect;
    if (dialect.version && !dialect.es && dialect.version < 420)
        add_extension(editor->emitter->module, "GL_ARB_shading_language_420pack");
    Text text = {.arena = editor->arena};
    text_add(&text, "layout(");
    if (binding->format)
        text_format(&text, "%s, ", binding->format->name);
    if (binding->set)
        text_format(&text, "set = %lld, ", (long long)binding->set);
    text_format(&text, "binding = %lld) uniform %s%s%s %s;\n", (long long)binding->number,
                binding->access & ACCESS_READONLY    ? "readonly "
                : binding->access & ACCESS_WRITEONLY ? "writeonly "
                                                     : "",
                editor->emitter->has_precisions ? "highp " : "", editor->type->name, declared_name(editor));
    return text_string(&text);
}

static const char *hlsl_buffer(const TwinEditor *editor)
{
    const Binding *binding = editor->global->memory->binding;
    Register place = binding->in_direct3d;
    return format_string(editor->arena, "[[vk::binding(%lld%s)]] %s%s%s%s %s : register(%c%lld%s);\n",
                         (long long)binding->number,
                         binding->set ? format_string(editor->arena, ", %lld", (long long)binding->set) : "",
                         editor->global->memory->original && binding->format
                             ? format_string(editor->arena, "[[vk::image_format(\"%s\")]] ", binding->format->dxc_name)
                             : "",
                         binding->access & ACCESS_RESTRICT ? "[restrict] " : "",
                         binding->access & ACCESS_COHERENT ? "globallycoherent " : "", editor->type->name,
                         declared_name(editor), place.bank, (long long)place.number,
                         place.space ? format_string(editor->arena, ", space%lld", (long long)place.space) : "");
}

const char *group_memory_declaration(Emitter *emitter, const Type *type, Name name)
{
    return format_string(emitter->arena, "%s %s;\n", emitter->is_hlsl ? "groupshared" : "shared",
                         declarator(emitter, type, name));
}

static const char *group_memory(const TwinEditor *editor)
{
    return group_memory_declaration(editor->emitter, editor->type, editor->global->name);
}

/* Other references may have the type of the primal's, so the twin gets one of its own. */
static const char *reference_type(const TwinEditor *editor)
{
    const TwinSite *site = editor->site;
    Name name = unused_name(editor->emitter->module,
                            site->is_new ? format_string(editor->arena, "%s_block", editor->global->stem)
                                         : format_string(editor->arena, "%s_bits", editor->global->type->name));
    if (site->is_new) /* it goes last in its block, so that no other member moves */
        replace(editor, site->block_end, site->block_end,
                format_string(editor->arena, "%s %s; ", name, editor->global->stem));
    else
        replace(editor, site->types.items[0].name.first, site->types.items[0].name.end, name);
    return format_string(editor->arena, "%s %s {%s };\n", spell_tokens(editor, site->reference_head), name,
                         block_members(editor));
}

static void retype(const TwinEditor *editor, TypeTokens tokens, const Type *type, const Type *view)
{
    if (type == view)
        return;
    /* In GLSL the bits need all the precision that there is. */
    const Type *base = innermost(view);
    bool is_raised = editor->emitter->has_precisions && type_is_numeric(base);
    if (is_raised && tokens.precision)
        replace(editor, tokens.precision, tokens.precision + 1, "");
    replace(editor, tokens.name.first, tokens.name.end,
            format_string(editor->arena, "%s%s", is_raised ? "highp " : "", type_name(editor->emitter, base)));
    for (; type->kind == TYPE_ARRAY; type = type->element)
        view = view->element;
    if (type->kind == TYPE_MATRIX)
        replace(editor, tokens.last, tokens.last + 1,
                format_string(editor->arena, "%s[%u]", editor->tokens[tokens.last].text, view->count));
}

static void edit_use(const TwinEditor *editor, TwinUse use)
{
    bool is_hlsl = editor->emitter->is_hlsl;
    const char *to_float = is_hlsl ? "asfloat" : "uintBitsToFloat", *type = type_name(editor->emitter, use.type);
    uint32_t first = use.place.first, end = use.place.end;
    if (!use.semicolon) {
        replace(editor, first, first + 1, format_string(editor->arena, "%s(%s", to_float, editor->tokens[first].text));
        replace(editor, end - 1, end, format_string(editor->arena, "%s)", editor->tokens[end - 1].text));
        return;
    }
    char operation = *editor->tokens[end].text;
    const char *old = operation == '=' ? ""
                                       : format_string(editor->arena, "%s(%s) %c ", to_float,
                                                       spell_tokens(editor, use.place), operation);
    replace(editor, end, end + 1,
            format_string(editor->arena, is_hlsl ? "= asuint(%s(%s)(" : "= floatBitsToUint(%s%s(", old, type));
    replace(editor, use.semicolon, use.semicolon + 1, "));");
}

static void view_own_twin(const TwinEditor *editor)
{
    const TwinSite *site = editor->site;
    const Type *type = bound_type(editor->global), *view = editor->type;
    FOR_EACH (i, site->types)
        retype(editor, site->types.items[i], type->is_block ? type->fields[i].type : type,
               type->is_block ? view->fields[i].type : view);
    FOR_EACH (i, site->uses)
        edit_use(editor, site->uses.items[i]);
}

TwinLines edit_twin(Emitter *emitter, const SourceMap *map, const TwinSite *site, Edits *edits)
{
    const Global *global = site->twin->global;
    TwinEditor editor = {emitter, emitter->arena, map->file->tokens.items, site, global, type_as_declared(site->twin),
                         edits};
    if (!site->is_new && editor.type == bound_type(global))
        return (TwinLines){NULL, true};
    if (site->reference_head.end)
        return (TwinLines){reference_type(&editor), true};
    if (site->is_new)
        return (TwinLines){.text = (global->memory->is_shared      ? group_memory
                                    : emitter->is_hlsl             ? hlsl_buffer
                                    : type_is_texture(editor.type) ? glsl_image
                                                                   : glsl_buffer)(&editor)};
    view_own_twin(&editor);
    return (TwinLines){NULL, true};
}

static const char *range_of(Arena *arena, Register place)
{
    Text text = {.arena = arena};
    text_format(&text, "UAV(u%lld", (long long)place.number);
    if (place.count != 1)
        text_format(&text, ", numDescriptors = %s",
                    place.count ? format_string(arena, "%lld", (long long)place.count) : "unbounded");
    if (place.space)
        text_format(&text, ", space = %lld", (long long)place.space);
    text_add(&text, ")");
    return text_string(&text);
}

/* A table that comes last moves none of the parameters that the host knows by their numbers. */
void edit_root_signatures(const SourceMap *map, Edits *edits)
{
    Arena *arena = map->module->arena;
    FOR_EACH (i, map->root_signatures) {
        const RootSignature *signature = &map->root_signatures.items[i];
        Text table = {.arena = arena}, tables = {.arena = arena};
        FOR_EACH (k, signature->missing) {
            Register place = signature->missing.items[k]->global->memory->binding->in_direct3d;
            if (!signature->missing.items[k]->is_used)
                continue;
            /* Nothing can follow a range of no fixed length in its table. */
            if (place.count)
                text_format(&table, ", %s", range_of(arena, place));
            else
                text_format(&tables, ", DescriptorTable(%s)", range_of(arena, place));
        }
        const char *all =
            format_string(arena, "%s%s",
                          table.length ? format_string(arena, ", DescriptorTable(%s)", table.bytes + strlen(", ")) : "",
                          text_string(&tables));
        if (*all)
            PUSH(arena, *edits,
                 (Edit){EDIT_REPLACE, signature->end, signature->end,
                        format_string(arena, " \"%s\"", signature->needs_comma ? all : all + strlen(", ")), NULL});
    }
}
