/* The type of each binding, and what its declarations say of how that lies in memory. */
#include <ctype.h>
#include <string.h>

#include "base/search.h"
#include "front/interface/bindings.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

#define LAYOUT_WORDS "std140 std430 scalar row_major column_major offset align"

static MatrixOrder order_said(const Front *front, uint32_t token)
{
    if (token == NO_TOKEN)
        return ORDER_INHERITED;
    return (*text_at(front, token) == 'r') == front->hlsl ? ORDER_ROWS : ORDER_COLUMNS;
}

/* As `#pragma pack_matrix` has it at `token`; ORDER_INHERITED before the first. */
static MatrixOrder packed_order(const FileBindings *file, uint32_t token)
{
    for (size_t i = COUNT_UP_TO_BY(file->front->file->directives, token, token); i--;) {
        const char *said =
            pragma_argument(file->front->context, &file->front->file->directives.items[i], "pack_matrix");
        if (said && is_listed(said, "row_major column_major"))
            return *said == 'r' ? ORDER_ROWS : ORDER_COLUMNS;
    }
    return ORDER_INHERITED;
}

/* Whether it is a field of a template, whose type names one of the template's parameters. */
static bool has_type_from_argument(Front *front, const Decl *decl)
{
    const Decl *record = decl->kind == DECL_FIELD ? enclosing_struct(decl->scope) : NULL;
    for (uint32_t at = decl->type_at; record && record->pattern && at < skip_type_name(front, decl->type_at); at++)
        if (has_template_parameter(front, record->pattern, text_at(front, at)))
            return true;
    return false;
}

/* As in DXC, a typedef keeps the order that a pragma gave it, and no pragma reaches a template's argument. */
static MatrixOrder order_of(const FileBindings *file, const Decl *decl)
{
    Front *front = file->front;
    MatrixOrder order = order_said(front, find_in_type(front, decl, "row_major column_major"));
    MatrixOrder by_option = front->options->matrix_order;
    if (!front->hlsl)
        return order;
    bool is_argument = has_type_from_argument(front, decl);
    for (const Decl *named = decl; !order && !is_argument && named; named = typedef_in(front, named))
        by_option = packed_order(file, named->name_at) ? packed_order(file, named->name_at) : by_option;
    order = order ? order : by_option;
    if (file->is_strict || front->options->for_spirv)
        return order ? order : ORDER_COLUMNS;
    /* For DXIL, only DXC's own option counts in a template's argument. */
    bool is_sure = order && !((is_argument || resource_type_of(front, (Decl *)decl)) &&
                              (order == ORDER_ROWS || front->options->matrix_order != ORDER_COLUMNS));
    return is_sure ? order : ORDER_OF_COMPILER;
}

/* Of `packoffset(c1.y)` or `register(c1)`. */
static int64_t packed_offset(Front *front, const Decl *field)
{
    uint32_t at = find_word(front, tail_of(front, field->name_at), "packoffset register");
    if (at == NO_TOKEN || tolower((unsigned char)*text_at(front, at + 2)) != 'c')
        return UNSAID;
    const char *lanes = "xyzwrgba", *lane = word_at(front, at + 3) == W_DOT ? text_at(front, at + 4) : lanes;
    return 16 * register_number(front, at + 2) + 4 * (int64_t)(strcspn(lanes, (char[]){*lane, 0}) % 4);
}

void refuse_unknown_length(Front *front, const Decl *decl)
{
    uint32_t at = decl->name_at + 1;
    for (const Type *type = decl->type; type->kind == TYPE_ARRAY; type = type->element, at = skip_token(front, at))
        if (!type->count && word_at(front, at) == W_BRACKET && word_at(front, at + 1) != W_CLOSE_BRACKET)
            unsupported(front, at + 1, "an array whose length dshade cannot work out", NULL);
}

static void place_fields(FileBindings *file, const Type *type, Decls fields)
{
    Front *front = file->front;
    Placing *placings = NEW_ARRAY(front->arena, Placing, fields.count + 1);
    map_put(&file->placings, type, placings);
    FOR_EACH (i, fields) {
        const Decl *field = fields.items[i];
        if (file->is_strict) {
            refuse_unknown(front, head_of(field), LAYOUT_WORDS " location");
            refuse_unknown_length(front, field);
        }
        int64_t offset = find_number(front, head_of(field), "offset", 0);
        placings[i].offset = offset == UNSAID ? packed_offset(front, field) : offset;
        placings[i].alignment = find_number(front, head_of(field), "align", 0);
        placings[i].order = order_of(file, field);
        placings[i].follows_base = i && field->kind == DECL_FIELD && field->scope != fields.items[i - 1]->scope;
        place_struct(file, field->type);
    }
}

void place_struct(FileBindings *file, const Type *type)
{
    type = innermost(type);
    if (type->kind == TYPE_RESOURCE && type->element)
        place_struct(file, type->element);
    else if (type->kind == TYPE_STRUCT && map_get(&file->front->decl_of, type) && !map_get(&file->placings, type))
        place_fields(file, type, fields_of(file->front, type));
}

static const Type *block_type(FileBindings *file, const Declared *declared)
{
    Front *front = file->front;
    Field *fields = NEW_ARRAY(front->arena, Field, declared->members.count);
    FOR_EACH (i, declared->members)
        fields[i] = (Field){declared->members.items[i]->name, decl_type(front, declared->members.items[i]), false};
    const Type *type = type_struct(front->types, declared->binding.name, fields, (uint32_t)declared->members.count);
    place_fields(file, type, declared->members);
    return type;
}

static void apply_layout(const FileBindings *file, Binding *binding, TokenRange range)
{
    Front *front = file->front;
    if (file->is_strict)
        refuse_unknown(front, range,
                       "binding set push_constant counter_binding image_format std140 std430 scalar "
                       "row_major column_major location input_attachment_index combinedImageSampler");
    uint32_t packing = find_word(front, range, "std140 std430 scalar");
    if (packing != NO_TOKEN && !front->hlsl)
        binding->packing = is_listed(text_at(front, packing), "std140")   ? PACKING_STD140
                           : is_listed(text_at(front, packing), "std430") ? PACKING_STD430
                                                                          : PACKING_SCALAR;
    MatrixOrder order = order_said(front, find_word(front, range, "row_major column_major"));
    binding->order = order ? order : binding->order;
}

static unsigned access_qualifiers(Front *front, const Declared *declared)
{
    static const char *const words[] = {
        "readonly", "writeonly",
        "coherent globallycoherent devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent", "volatile",
        "restrict"};
    unsigned access = find_flags(front, declared->head, words, COUNT_OF(words));
    const Type *type = innermost(declared->binding.type);
    Decls fields = declared->is_block || type->kind != TYPE_STRUCT ? declared->members : fields_of(front, type);
    FOR_EACH (i, fields)
        access |=
            find_flags(front, head_of(fields.items[i]), words, COUNT_OF(words)) & (ACCESS_COHERENT | ACCESS_VOLATILE);
    return access;
}

static BindingKind kind_of(const FileBindings *file, const Declared *declared)
{
    Front *front = file->front;
    const Decl *first = declared->members.items[0], *record = map_get(&front->decl_of, innermost(first->type));
    if (innermost(declared->binding.type)->kind == TYPE_RESOURCE)
        return BINDS_HANDLE;
    if (file->is_strict && !front->hlsl && !declared->is_block && !(record && record->is_block))
        fail(front, first->name_at, "Vulkan has no uniforms outside a block; put '%s' in one", first->name);
    if (declared->binding.kind == BINDS_PUSH_CONSTANTS)
        return BINDS_PUSH_CONSTANTS;
    bool is_texture_buffer = find_word(front, declared->head, "tbuffer") != NO_TOKEN ||
                             find_in_type(front, first, "TextureBuffer") != NO_TOKEN;
    return is_qualified(first, W_BUFFER) || is_texture_buffer ? BINDS_STORAGE : BINDS_UNIFORMS;
}

static const ImageFormat *format_of(Front *front, TokenRange head)
{
    uint32_t said = front->hlsl ? find_word(front, head, "image_format") : NO_TOKEN;
    for (uint32_t at = head.first; !front->hlsl && at < head.end; at++)
        if (image_format_named(text_at(front, at)))
            return image_format_named(text_at(front, at));
    if (said == NO_TOKEN)
        return NULL;
    Name quoted = text_at(front, said + 2);
    Name name = intern_bytes(front->context, quoted + 1, strcspn(quoted + 1, "\""));
    if (!image_format_named(name) && strcmp(name, "unknown") != 0)
        unsupported(front, said + 2, format_string(front->arena, "the image format %s", quoted), NULL);
    return image_format_named(name);
}

void read_layout(FileBindings *file, Declared *declared)
{
    Front *front = file->front;
    Binding *binding = &declared->binding;
    Decl *first = declared->members.items[0];
    if (declared->is_read)
        return;
    binding->type = declared->is_block ? block_type(file, declared) : decl_type(front, first);
    place_struct(file, binding->type);
    binding->kind = kind_of(file, declared);
    binding->packing = binding->kind == BINDS_UNIFORMS ? PACKING_STD140 : PACKING_STD430;
    binding->order = front->hlsl ? order_of(file, first) : ORDER_ROWS;
    for (size_t i = 0; i < front->passages.count && front->passages.items[i].first < first->first; i++) {
        const Passage *passage = &front->passages.items[i];
        if (binding->kind != BINDS_PUSH_CONSTANTS &&
            sets_defaults(front, passage, binding->kind == BINDS_STORAGE ? W_BUFFER : W_UNIFORM))
            apply_layout(file, binding, (TokenRange){passage->first, passage->end});
    }
    apply_layout(file, binding, declared->head);
    binding->access = access_qualifiers(front, declared);
    if (front->hlsl && binding->kind == BINDS_STORAGE)
        binding->access |= ACCESS_READONLY;
    binding->format = format_of(front, declared->head);
    declared->is_read = true;
}

Declared *binding_of(Front *front, const Decl *variable)
{
    FileBindings *file = file_bindings(front);
    Declared *declared = map_get(&file->declared, variable);
    if (declared)
        read_layout(file, declared);
    return declared;
}

MatrixOrder order_in_memory(Front *front, const Decl *variable)
{
    const Declared *declared = binding_of(front, variable);
    if (variable->global->reference) {
        const Decl *block = map_get(&front->decl_of, variable->global->type);
        return find_word(front, (TokenRange){block->first, block->name_at}, "row_major") == NO_TOKEN ? ORDER_ROWS
                                                                                                     : ORDER_COLUMNS;
    }
    if (!declared) /* no host sees group memory */
        return ORDER_ROWS;
    MatrixOrder own = declared->is_block ? order_of(file_bindings(front), variable) : ORDER_INHERITED;
    return own ? own : declared->binding.order;
}
