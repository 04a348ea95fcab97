/* A twin as integers, for compare-and-exchange: its declaration, and each use that the file's own code makes of it. */
#include <string.h>

#include "front/kernels.h"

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

/* 1 for a field that is `column_major`, 0 for `row_major`, else -1. */
static int majorness(Front *front, const Type *owner, Name field)
{
    const Decl *record = map_get(&front->decl_of, owner);
    const Decl *decl = record && record->members ? map_get(&record->members->by_name, field) : NULL;
    for (uint32_t at = decl ? decl->first : 0; decl && at < decl->name_at && front->hlsl; at++)
        if (!strcmp(text_at(front, at), "row_major") || !strcmp(text_at(front, at), "column_major"))
            return *text_at(front, at) == 'c';
    return -1;
}

static const Type *matrix_view(Front *front, const Type *type, bool by_columns)
{
    if (type->kind == TYPE_ARRAY)
        return type_array(front->types, matrix_view(front, type->element, by_columns), type->count);
    uint32_t rows = type->count, columns = type->element->count;
    return type_array(front->types, type_vector(front->types, SCALAR_UINT, by_columns ? rows : columns),
                      by_columns ? columns : rows);
}

static const char *declarator(Front *front, const Type *type, Name name)
{
    return format_string(front->arena, "%s %s%s", spell(front, innermost(type)), name,
                         type->kind == TYPE_ARRAY ? strchr(spell(front, type), '[') : "");
}

static const Type *struct_view(Front *front, Twin *twin, const Type *type, Text *text)
{
    Field *fields = NEW_ARRAY(front->arena, Field, type->count);
    Text members = {.arena = front->arena};
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = &type->fields[i];
        int order = innermost(field->type)->kind == TYPE_MATRIX && innermost(field->type)->scalar == SCALAR_FLOAT
                        ? majorness(front, type, field->name)
                        : -1;
        fields[i] = (Field){
            field->name,
            order >= 0 ? matrix_view(front, field->type, order) : view_type(front, twin, field->type, text), false};
        if (!fields[i].type)
            return NULL;
        map_put_number(&twin->transposed, &fields[i], order == 1);
        text_format(&members, " %s;", declarator(front, fields[i].type, field->name));
    }
    const Decl *block = map_get(&front->decl_of, type);
    if (block && block->is_block)
        return type_struct(front->types, type->name, fields, type->count);
    Name name = unused_name(front, format_string(front->arena, "%s_bits", type->stem));
    text_format(text, "struct %s {%s };\n", name, text_string(&members));
    return type_struct(front->types, name, fields, type->count);
}

const Type *view_type(Front *front, Twin *twin, const Type *type, Text *text)
{
    if (type->kind == TYPE_ARRAY) {
        const Type *element = view_type(front, twin, type->element, text);
        return element ? type_array(front->types, element, type->count) : NULL;
    }
    if (type->kind == TYPE_STRUCT)
        return struct_view(front, twin, type, text);
    if (!type_is_float(type))
        return type;
    if (type->kind == TYPE_MATRIX)
        return fault(twin, NULL, "it has a matrix whose order in memory is left to the compiler",
                     front->hlsl
                         ? "make the matrix a field that is marked row_major or column_major, or an array of its rows"
                         : "use --atomics native, or an array of its columns");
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
        bool is_use = text_at(front, at) == decl->name && word_at(front, at - 1) != W_DOT;
        if (is_use && !plan_use(front, twin, at))
            fault(twin, span_at(front, at), "this use of it cannot be rewritten for that",
                  "read and assign its floats one statement at a time, or move this code to another file");
    }
}

/* The declarations whose types change: a GLSL block's members, or the twin's own. */
static void retype(Front *front, Twin *twin, const Decl *decl, const Type *view)
{
    const Decl *block = map_get(&front->decl_of, twin->global->type);
    if (!block || !block->is_block) {
        uint32_t first = decl->type_at + (front->hlsl ? 2 : 0),
                 end = skip_type_name(front, decl->type_at) - front->hlsl;
        add_edit(front, twin, first, end, spell(front, innermost(front->hlsl ? view->element : view)));
        return;
    }
    for (uint32_t i = 0; i < view->count; i++) {
        const Decl *member = map_get(&block->members->by_name, view->fields[i].name);
        add_edit(front, twin, member->type_at, skip_type_name(front, member->type_at),
                 spell(front, innermost(view->fields[i].type)));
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
    const Type *word = type_scalar(front->types, SCALAR_UINT);
    if (!type->element || type->count || !holds_halves(type->element) || type->element->kind == TYPE_MATRIX ||
        type->element->count == 3)
        return NULL;
    return front->hlsl ? type_resource(front->types, intern(front->context, "RWStructuredBuffer<uint>"), word, true)
                       : type_array(front->types, word, 0);
}

void plan_view(Front *front, Twin *twin, const Decl *decl)
{
    const Type *type = twin->global->type;
    Text structs = {.arena = front->arena};
    if (type->kind == TYPE_RESOURCE && (!type->element || !type_differential(front->types, type->element))) {
        twin->view = type;
        return;
    }
    twin->view = words_view(front, type);
    if (!twin->view && type->kind != TYPE_RESOURCE) {
        twin->view = view_type(front, twin, type, &structs);
    } else if (!twin->view) {
        const Type *element = view_type(front, twin, type->element, &structs);
        if (element && strncmp(type->name, "RWBuffer", strlen("RWBuffer")) == 0 && element->kind != TYPE_SCALAR)
            fault(twin, NULL, "a typed buffer has atomics only for scalars", "make it an RWStructuredBuffer");
        twin->view = element
                         ? type_resource(front->types,
                                         intern_format(front->context, "RWStructuredBuffer<%s>", spell(front, element)),
                                         element, true)
                         : NULL;
    }
    if (!twin->view)
        return;
    if (structs.length)
        PUSH(front->arena, twin->edits[1],
             (Edit){EDIT_BEFORE, decl->site.first, decl->site.first, text_string(&structs), NULL});
    retype(front, twin, decl, twin->view);
    plan_uses(front, twin, decl);
}
