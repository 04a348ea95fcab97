/* A twin as integers, for compare-and-exchange: its declaration, and each use that the file's own code makes of it. */
#include <string.h>

#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"

bool holds_halves(const Type *type)
{
    return type_is_float(type) && scalar_bytes(type->scalar) == 2;
}

static const Type *fault(Twin *twin, const Span *span, const char *cause, const char *way_out)
{
    if (!twin->view_fault) {
        twin->view_fault = cause;
        twin->view_way_out = way_out;
        twin->view_span = span ? span : twin->global->span;
    }
    return NULL;
}

bool is_block(const Front *front, const Type *type)
{
    const Decl *decl = map_get(&front->decl_of, type);
    return decl && decl->is_block;
}

typedef enum Order { ORDER_UNKNOWN, ORDER_AS_INDEXED, ORDER_TRANSPOSED, ORDER_OPEN } Order;

/* Of matrices that are not marked. */
static Order default_order(Front *front)
{
    if (!front->hlsl)
        return map_number(&front->module->used_names, intern(front->context, "row_major")) ? ORDER_UNKNOWN
                                                                                           : ORDER_AS_INDEXED;
    FOR_EACH (i, front->file->directives) {
        const Directive *directive = &front->file->directives.items[i];
        Span span = directive->span;
        Name text = intern_bytes(front->context, span.source->text + span.start, span.end - span.start);
        if (directive->kind == DIRECTIVE_PRAGMA && strstr(text, "pack_matrix"))
            return ORDER_UNKNOWN;
    }
    MatrixOrder said = front->options->matrix_order;
    return !said ? ORDER_OPEN : said == ORDER_ROWS ? ORDER_AS_INDEXED : ORDER_TRANSPOSED;
}

/* `field` is NULL for a matrix that is in no struct. DXC obeys a mark in a template's argument only for SPIR-V. */
static Order order_of(Front *front, const Twin *twin, const Decl *field)
{
    const Decl *decl = field ? field : map_get(&front->decl_of, twin->global);
    uint32_t mark = decl && front->hlsl ? find_in_type(front, decl, "row_major column_major") : NO_TOKEN;
    if (mark == NO_TOKEN)
        return default_order(front);
    if (!field && !front->options->for_spirv && !twin->global->memory->is_shared)
        return ORDER_UNKNOWN;
    return *text_at(front, mark) == 'c' ? ORDER_TRANSPOSED : ORDER_AS_INDEXED;
}

static const Type *matrix_view(Front *front, const Type *type, bool by_columns)
{
    if (type->kind == TYPE_ARRAY)
        return type_array(front->types, matrix_view(front, type->element, by_columns), type->count);
    uint32_t rows = type->count, columns = type->element->count;
    return type_array(front->types, type_vector(front->types, SCALAR_UINT, by_columns ? rows : columns),
                      by_columns ? columns : rows);
}

/* A gradient and its bits need all the precision that GLSL ES has. */
static const char *precision_for(const Front *front, const Type *type)
{
    Scalar scalar = type_is_numeric(innermost(type)) ? innermost(type)->scalar : SCALAR_BOOL;
    return front->dialect.es && (scalar == SCALAR_FLOAT || scalar == SCALAR_UINT || scalar == SCALAR_INT) ? "highp "
                                                                                                          : "";
}

const char *spell_variable(Front *front, const Type *type, Name name)
{
    return format_string(front->arena, "%s%s %s%s", precision_for(front, type), spell(front, innermost(type)), name,
                         type->kind == TYPE_ARRAY ? strchr(spell(front, type), '[') : "");
}

static bool holds_matrices(const Type *type)
{
    return innermost(type)->kind == TYPE_MATRIX && innermost(type)->scalar == SCALAR_FLOAT;
}

/* `key` is what Twin.transposed knows them by. */
static const Type *matrices_view(Front *front, Twin *twin, const Type *type, const Decl *field, const void *key)
{
    Order order = order_of(front, twin, field);
    if (order == ORDER_UNKNOWN)
        return fault(twin, NULL, "it has a matrix, in a file that changes the order of matrices in memory",
                     front->hlsl ? "make the matrix a field that is marked row_major or column_major"
                                 : "use --atomics native, or an array of its columns");
    if (order == ORDER_OPEN && !front->options->for_spirv && !twin->global->memory->is_shared)
        return fault(twin, NULL, "it has a matrix whose order in memory depends on whether DXC is given -Zpr",
                     "give dshade -Zpr if DXC gets that, and else -Zpc; or make the matrix a field that is marked "
                     "row_major or column_major");
    map_put_number(&twin->transposed, key, order != ORDER_AS_INDEXED);
    return matrix_view(front, type, order != ORDER_AS_INDEXED);
}

static const Type *struct_view(Front *front, Twin *twin, const Type *type, Text *text)
{
    const Decl *record = map_get(&front->decl_of, type);
    Field *fields = NEW_ARRAY(front->arena, Field, type->count);
    Text members = {.arena = front->arena};
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = &type->fields[i];
        const Decl *decl =
            record && record->members ? lookup_in(front, record->members, field->name, front->end) : NULL;
        fields[i].name = field->name;
        fields[i].type = holds_matrices(field->type) ? matrices_view(front, twin, field->type, decl, &fields[i])
                                                     : view_type(front, twin, field->type, text);
        if (!fields[i].type)
            return NULL;
        text_format(&members, " %s;", spell_variable(front, fields[i].type, field->name));
    }
    if (is_block(front, type))
        return type_struct(front->types, type->name, fields, type->count);
    Name name = unused_name(front->module, format_string(front->arena, "%s_bits", type->stem));
    text_format(text, "struct %s {%s };\n", name, text_string(&members));
    return type_struct(front->types, name, fields, type->count);
}

static const Type *buffer_view(Front *front, Twin *twin, const Type *type, Text *text)
{
    if (!type->element || !type_differential(front->types, type->element))
        return type;
    if (type->resource.kind == RESOURCE_TYPED_BUFFER && type->element->kind != TYPE_SCALAR)
        return fault(twin, NULL, "a typed buffer has atomics only for scalars", "make it an RWStructuredBuffer");
    const Type *element = view_type(front, twin, type->element, text);
    /* A buffer's element cannot be an array. */
    if (element && element->kind == TYPE_ARRAY) {
        Field *field = NEW(front->arena, Field);
        *field = (Field){intern(front->context, "cells"), element, false};
        Name name = unused_name(front->module, format_string(front->arena, "%s_bits", twin->global->stem));
        text_format(text, "struct %s { %s; };\n", name, spell_variable(front, element, field->name));
        element = type_struct(front->types, name, field, 1);
        twin->is_wrapped = true;
    }
    if (element && type->resource.kind == RESOURCE_TYPED_BUFFER)
        return resource_named(front, "RWBuffer", element);
    return element ? buffer_of(front, element) : NULL;
}

const Type *view_type(Front *front, Twin *twin, const Type *type, Text *text)
{
    if (type->kind == TYPE_RESOURCE)
        return buffer_view(front, twin, type, text);
    if (holds_matrices(type))
        return matrices_view(front, twin, type, NULL, twin);
    if (type->kind == TYPE_ARRAY) {
        const Type *element = view_type(front, twin, type->element, text);
        return element ? type_array(front->types, element, type->count) : NULL;
    }
    if (type->kind == TYPE_STRUCT)
        return struct_view(front, twin, type, text);
    if (!type_is_float(type))
        return type;
    if (type->scalar != SCALAR_FLOAT)
        return fault(twin, NULL,
                     format_string(front->arena, "it has a '%s' where only 'float' is supported", spell(front, type)),
                     "give it floats");
    return type_with_scalar(front->types, type, SCALAR_UINT);
}

static void add_edit(Front *front, Twin *twin, uint32_t first, uint32_t end, const char *text)
{
    PUSH(front->arena, twin->edits[1], (Edit){EDIT_REPLACE, first, end, text, NULL});
}

/* Follows `[i].field.xy` from `*at`, and gives the type there; NULL where that is not understood. */
static const Type *follow_path(Front *front, const Type *type, uint32_t *at)
{
    while (type && type->kind != TYPE_MATRIX) {
        if (word_at(front, *at) == W_BRACKET) {
            type = type->element;
            *at = skip_token(front, *at);
            continue;
        }
        if (word_at(front, *at) != W_DOT || word_at(front, *at + 2) == W_PAREN)
            return type;
        Name name = text_at(front, *at + 1);
        const Type *whole = type;
        type = type_is_numeric(whole) && strlen(name) <= 4
                   ? type_vector(front->types, whole->scalar, (uint32_t)strlen(name))
                   : NULL;
        for (uint32_t i = 0; whole->kind == TYPE_STRUCT && i < whole->count; i++)
            if (whole->fields[i].name == name)
                type = whole->fields[i].type;
        *at += 2;
    }
    return NULL;
}

/* The tokens as text; NULL if evaluating them twice might differ from once. */
static const char *repeatable_text(Front *front, uint32_t first, uint32_t end)
{
    Text text = {.arena = front->arena};
    for (uint32_t at = first; at < end; at++) {
        Word word = word_at(front, at);
        const Decl *decl = word == W_NAME ? map_get(&front->namesakes, text_at(front, at)) : NULL;
        if (word == W_INCREMENT || word == W_DECREMENT || (word >= W_BAR_ASSIGN && word <= W_ASSIGN) ||
            (decl && decl->kind == DECL_FUNCTION))
            return NULL;
        bool is_operator = word >= W_COMMA && word <= W_PERCENT;
        text_format(&text, is_operator ? " %s " : "%s", text_at(front, at));
    }
    return text_string(&text);
}

static bool plan_use(Front *front, Twin *twin, uint32_t first)
{
    uint32_t end = first + 1;
    const Type *type = follow_path(front, twin->global->type, &end);
    Word next = word_at(front, end), before = word_at(front, first - 1);
    bool asks_size = next == W_DOT &&
                     (!strcmp(text_at(front, end + 1), "GetDimensions") || !strcmp(text_at(front, end + 1), "length"));
    if (type && (asks_size || (type_is_numeric(type) && !type_is_float(type))))
        return true;
    if (!type || !type_is_float(type) || holds_halves(type) || next == W_INCREMENT || next == W_DECREMENT ||
        before == W_INCREMENT || before == W_DECREMENT)
        return false;
    const char *to_float = front->hlsl ? "asfloat" : "uintBitsToFloat",
               *to_bits = front->hlsl ? "asuint" : "floatBitsToUint";
    if (next < W_BAR_ASSIGN || next > W_ASSIGN) {
        add_edit(front, twin, first, first + 1, format_string(front->arena, "%s(%s", to_float, text_at(front, first)));
        add_edit(front, twin, end - 1, end, format_string(front->arena, "%s)", text_at(front, end - 1)));
        return end > first + 1 &&
               !(before == W_PAREN && strncmp(text_at(front, first - 2), "atomic", strlen("atomic")) == 0);
    }
    uint32_t last = skip_item(front, end);
    const char *place = next == W_ASSIGN ? "" : repeatable_text(front, first, end);
    bool is_statement = before == W_SEMICOLON || before == W_BRACE || before == W_CLOSE_BRACE ||
                        before == W_CLOSE_PAREN || before == W_ELSE || before == W_COLON;
    if (!place || !is_statement || word_at(front, last) != W_SEMICOLON)
        return false;
    const char *old =
        next == W_ASSIGN ? "" : format_string(front->arena, "%s(%s) %c ", to_float, place, *text_at(front, end));
    add_edit(
        front, twin, end, end + 1,
        format_string(front->arena, front->hlsl ? "= %s(%s(%s)(" : "= %s(%s%s(", to_bits, old, spell(front, type)));
    add_edit(front, twin, last, last + 1, "));");
    return true;
}

static void plan_uses(Front *front, Twin *twin, const Decl *decl)
{
    for (uint32_t at = decl->site.end; at < front->end; at++) {
        if (text_at(front, at) != decl->name || word_at(front, at - 1) == W_DOT)
            continue;
        if (declares_variable(front, at)) {
            at = end_of_scope(front, at);
            continue;
        }
        twin->is_mentioned = true;
        if (twin->view != twin->global->type && !plan_use(front, twin, at))
            fault(twin, span_at(front, at), "this use of it cannot be rewritten for that",
                  "read and assign its floats one statement at a time, or move this code to another file");
    }
}

static void retype_member(Front *front, Twin *twin, const Decl *decl, const Type *type, const Type *view)
{
    for (uint32_t at = decl->first; at < decl->type_at && *precision_for(front, view); at++)
        if (is_listed(text_at(front, at), "highp mediump lowp"))
            add_edit(front, twin, at, at + 1, "");
    add_edit(front, twin, decl->type_at, skip_type_name(front, decl->type_at),
             format_string(front->arena, "%s%s", precision_for(front, view), spell(front, innermost(view))));
    if (!holds_matrices(type))
        return;
    uint32_t last = skip_item(front, decl->name_at) - 1;
    add_edit(front, twin, last, last + 1,
             format_string(front->arena, "%s[%u]", text_at(front, last), innermost(type)->count));
}

/* The declarations whose types change: a GLSL block's members, or the twin's own. */
static void retype(Front *front, Twin *twin, const Decl *decl)
{
    const Type *type = twin->global->type, *view = twin->view;
    if (front->hlsl) {
        bool keeps_kind = word_at(front, decl->type_at + 1) == W_LESS && !holds_halves(type->element);
        add_edit(front, twin, decl->type_at + (keeps_kind ? 2 : 0), skip_type_name(front, decl->type_at) - keeps_kind,
                 spell(front, keeps_kind ? view->element : view));
    } else if (!is_block(front, type)) {
        retype_member(front, twin, decl, type, view);
    }
    for (uint32_t i = 0; is_block(front, type) && i < view->count; i++) {
        const Decl *block = map_get(&front->decl_of, type);
        retype_member(front, twin, map_get(&block->members->by_name, view->fields[i].name), type->fields[i].type,
                      view->fields[i].type);
    }
}

/* Two halves share each word. */
static const Type *words_view(Front *front, const Type *type)
{
    if (type->kind == TYPE_STRUCT && type->count == 1) {
        Field *field = NEW(front->arena, Field);
        *field = (Field){type->fields[0].name, words_view(front, type->fields[0].type), false};
        return field->type ? type_struct(front->types, type->name, field, 1) : NULL;
    }
    if (!type->element || type->count || !holds_halves(type->element) || type->element->kind == TYPE_MATRIX ||
        type->element->count == 3)
        return NULL;
    return buffer_of(front, type_scalar(front->types, SCALAR_UINT));
}

/* Other references may have the same type, so the view gets one of its own. */
static void retype_reference(Front *front, Twin *twin, const Decl *decl)
{
    Name name = unused_name(front->module, format_string(front->arena, "%s_bits", twin->global->type->name));
    PUSH(front->arena, twin->edits[1],
         (Edit){EDIT_BEFORE, decl->site.first, decl->site.first, declare_reference_type(front, decl, name, twin->view),
                NULL});
    add_edit(front, twin, decl->type_at, decl->type_at + 1, name);
}

static void refuse_uses(Front *front, Twin *twin, const Decl *decl)
{
    for (uint32_t at = decl->site.end; at < front->end; at++)
        if (text_at(front, at) == decl->name) {
            twin->is_mentioned = true;
            fault(twin, span_at(front, at), "the file's own uses of a buffer reference cannot be rewritten for that",
                  "use --atomics native, or move this code to another file");
        }
}

void plan_view(Front *front, Twin *twin, const Decl *decl)
{
    const Type *type = twin->global->type, *words = words_view(front, type);
    Text structs = {.arena = front->arena};
    twin->view = words ? words : view_type(front, twin, type, &structs);
    if (structs.length)
        PUSH(front->arena, twin->edits[1],
             (Edit){EDIT_BEFORE, decl->site.first, decl->site.first, text_string(&structs), NULL});
    if (twin->view && twin->view != type)
        (twin->global->reference ? retype_reference : retype)(front, twin, decl);
    (twin->global->reference ? refuse_uses : plan_uses)(front, twin, decl);
}
