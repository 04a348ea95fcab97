/* Writes out the offsets that DXC would not choose as Slang does. Slang keeps to std140 and std430, whereas DXC lets a
 * vector start right after a scalar. */
#include "front/respell/draft.h"
#include "ir/packing.h"

typedef struct Pinner {
    Draft *draft;
    Declared *declared; /* in hand */
    Packer strict, relaxed;
    Map seen;    /* a set: each strict Packed */
    Map offsets; /* from the token of a field's name to its offset + 1, or to SEVERAL */
    Decls moved; /* the fields that DXC would put elsewhere */
} Pinner;

#define SEVERAL SIZE_MAX

static void compare(Pinner *pinner, const Packed *strict, const Packed *relaxed, Decls fields);

static void compare_inside(Pinner *pinner, const Packed *strict, const Packed *relaxed)
{
    Front *front = pinner->draft->front;
    for (; !strict->offsets && strict->parts; relaxed = relaxed->parts[0])
        strict = strict->parts[0];
    if (!strict->offsets || !map_get(&front->decl_of, strict->type) || map_number(&pinner->seen, strict))
        return;
    map_put_number(&pinner->seen, strict, 1);
    compare(pinner, strict, relaxed, fields_of(front, strict->type));
}

static void compare(Pinner *pinner, const Packed *strict, const Packed *relaxed, Decls fields)
{
    Front *front = pinner->draft->front;
    for (uint32_t i = 0; i < fields.count && fields.count == strict->type->count; i++) {
        const Token *token = &front->tokens[fields.items[i]->name_at];
        size_t offset = strict->offsets[i], known = map_number(&pinner->offsets, token);
        map_put_number(&pinner->offsets, token, known && known != offset + 1 ? SEVERAL : offset + 1);
        if (i && strict->parts[i]->type->kind == TYPE_VECTOR && offset != relaxed->offsets[i] &&
            offset > strict->offsets[i - 1] + strict->parts[i - 1]->size)
            PUSH(front->arena, pinner->moved, fields.items[i]);
        compare_inside(pinner, strict->parts[i], relaxed->parts[i]);
    }
}

static void compare_binding(Front *front, void *data)
{
    Pinner *pinner = data;
    Declared *declared = pinner->declared;
    read_layout(file_bindings(front), declared);
    const Binding *binding = &declared->binding;
    const Type *type = innermost(binding->type);
    if (type->kind != TYPE_STRUCT && !type_is_buffer(type))
        return;
    const Packed *strict = packed_as(&pinner->strict, type, binding->packing, binding->order);
    const Packed *relaxed = packed_as(&pinner->relaxed, type, binding->packing, binding->order);
    if (declared->is_block)
        compare(pinner, strict, relaxed, declared->members);
    else
        compare_inside(pinner, strict, relaxed);
}

static void pin(Pinner *pinner, const Decl *field)
{
    Front *front = pinner->draft->front;
    const Token *token = &front->tokens[field->name_at];
    size_t known = map_number(&pinner->offsets, token);
    map_put_number(&pinner->offsets, token, 0);
    if (!known)
        return;
    if (known != SEVERAL && field->kind == DECL_FIELD && word_at(front, field->name_at - 1) != W_COMMA &&
        word_at(front, field->name_at + 1) != W_COMMA) {
        put_before(pinner->draft, field->first, format_string(front->arena, "[[vk::offset(%zu)]] ", known - 1));
        return;
    }
    report_warning(front->context, &token->span, "for Vulkan, '%s' will lie at a lower offset than Slang gives it",
                   field->name);
    report_note(front->context, NULL, "pad what comes before it, or give DXC -fvk-use-gl-layout");
}

void pin_offsets(Draft *draft)
{
    Front *front = draft->front;
    knows_bindings(front);
    FileBindings *file = front->host.bindings;
    if (!file || front->options->is_header)
        return;
    Map empty = {.arena = front->arena};
    Pinner pinner = {draft, .strict = {front->types, &file->placings, false, true, empty},
                     .relaxed = {front->types, &file->placings, true, true, empty}, .seen = empty, .offsets = empty};
    FOR_EACH (i, file->all) {
        pinner.declared = file->all.items[i];
        quietly(front, compare_binding, &pinner);
    }
    FOR_EACH (i, pinner.moved)
        pin(&pinner, pinner.moved.items[i]);
}
