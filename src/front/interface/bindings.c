/* Where each global lives, and the numbers of those that the host binds. What the source leaves open is settled as DXC
 * does it: every declared resource, used or not, takes the lowest free number of its set, in order of declaration. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/search.h"
#include "front/interface/qualifiers.h"

#define LAYOUT_WORDS "std140 std430 scalar row_major column_major offset align"
#define FORMATS                                                                                                        \
    "rgba32f rgba16f rg32f rg16f r11f_g11f_b10f r32f r16f rgba16 rgb10_a2 rgba8 rg16 rg8 r16 r8 rgba16_snorm "         \
    "rgba8_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i rg32i rg16i rg8i r32i r16i r8i "       \
    "rgba32ui rgba16ui rgb10_a2ui rgba8ui rg32ui rg16ui rg8ui r32ui r16ui r8ui"

/* A binding with its declarations. */
typedef struct Declared {
    Binding binding;
    Decls members; /* the globals of a block with no instance; or else the one variable */
    bool is_block, is_read;
    TokenRange head, tail;
} Declared;

typedef struct Reader {
    Front *front;
    Shader *shader;
    VEC(Declared *) all;
    Map declared;    /* by Decl */
    Declared *loose; /* HLSL's globals outside any cbuffer */
    Map taken;       /* number 1 for each "set:number" */
} Reader;

static void add_globals(Front *front, const Scope *scope, Decls *globals)
{
    FOR_EACH (i, scope->decls) {
        Decl *decl = scope->decls.items[i];
        if (decl->kind == DECL_NAMESPACE)
            add_globals(front, decl->members, globals);
        else if (decl->kind == DECL_GLOBAL)
            PUSH(front->arena, *globals, decl);
    }
}

static int compare_places(const void *a, const void *b)
{
    uint32_t left = (*(Decl *const *)a)->name_at, right = (*(Decl *const *)b)->name_at;
    return (left > right) - (left < right);
}

static void sort_by_place(Decls decls)
{
    if (decls.count)
        qsort(decls.items, decls.count, sizeof *decls.items, compare_places);
}

Decls all_globals(Front *front)
{
    Decls globals = {0};
    add_globals(front, front->top, &globals);
    sort_by_place(globals);
    return globals;
}

static bool is_bound(const Front *front, const Decl *decl)
{
    if (!front->hlsl)
        return is_qualified(decl, W_UNIFORM) || is_qualified(decl, W_BUFFER);
    return !is_qualified(decl, W_STATIC) && !is_qualified(decl, W_SHARED) &&
           find_word(front, head_of(decl), "constant_id") == NO_TOKEN;
}

/* Whether an HLSL variable has a binding of its own, and is no number in a block. */
static bool stands_alone(Front *front, Decl *decl)
{
    return find_in_type(front, decl, "ConstantBuffer TextureBuffer push_constant") != NO_TOKEN ||
           resource_type_of(front, decl);
}

static Declared *add_declared(Reader *reader, Name name, uint32_t token, TokenRange head, TokenRange tail)
{
    Declared *declared = NEW(reader->front->arena, Declared);
    *declared = (Declared){{.name = name, .span = span_at(reader->front, token)}, .head = head, .tail = tail};
    PUSH(reader->front->arena, reader->all, declared);
    return declared;
}

static Declared *block_of(Reader *reader, const Decl *member)
{
    Front *front = reader->front;
    for (size_t i = reader->all.count; i--;)
        if (reader->all.items[i]->is_block && reader->all.items[i] != reader->loose &&
            reader->all.items[i]->head.first == member->site.first)
            return reader->all.items[i];
    uint32_t name_at = skip_qualifiers(front, member->site.first, NULL) + front->hlsl, brace = name_at;
    while (word_at(front, brace) != W_BRACE && brace < member->first)
        brace++;
    return add_declared(reader, text_at(front, name_at), name_at, (TokenRange){member->site.first, name_at},
                        (TokenRange){name_at + 1, brace});
}

static void declare_binding(Reader *reader, Decl *decl)
{
    Front *front = reader->front;
    bool in_block = decl->first != decl->site.first, alone = front->hlsl ? stands_alone(front, decl) : !in_block;
    if (!alone && !in_block && !reader->loose)
        reader->loose = add_declared(reader, "$Globals", decl->name_at, (TokenRange){0}, (TokenRange){0});
    Declared *declared =
        alone      ? add_declared(reader, decl->name, decl->name_at, head_of(decl), tail_of(front, decl->name_at))
        : in_block ? block_of(reader, decl)
                   : reader->loose;
    declared->is_block = !alone;
    PUSH(front->arena, declared->members, decl);
    map_put(&reader->declared, decl, declared);
}

/* The number after the letters of `t3` or `space1`. */
static int64_t number_in(Front *front, uint32_t token)
{
    const char *digits = text_at(front, token) + strcspn(text_at(front, token), "0123456789");
    char *end;
    unsigned long long number = strtoull(digits, &end, 10);
    if (!*digits || *end || number > INT32_MAX)
        fail(front, token, "expected a register such as t0 or space1, found '%s'", text_at(front, token));
    return (int64_t)number;
}

static void read_numbers(Front *front, Declared *declared)
{
    Binding *binding = &declared->binding;
    binding->number = find_number(front, declared->head, "binding", 0);
    binding->set =
        front->hlsl ? find_number(front, declared->head, "binding", 1) : find_number(front, declared->head, "set", 0);
    binding->counter_number = find_number(front, declared->head, "counter_binding", 0);
    uint32_t at = binding->number == UNSAID ? find_word(front, declared->tail, "register") : NO_TOKEN, slot = 0;
    for (uint32_t item = at + 2; at != NO_TOKEN && item < skip_token(front, at + 1); item = skip_item(front, item) + 1)
        if (!strncmp(text_at(front, item), "space", strlen("space")))
            binding->set = number_in(front, item);
        else if (!strchr(text_at(front, item), '_')) /* not a profile */
            slot = item;
    if (slot) {
        binding->number = number_in(front, slot);
        binding->bank = (char)tolower((unsigned char)*text_at(front, slot));
    }
    binding->set = binding->set == UNSAID ? 0 : binding->set;
    if (find_word(front, declared->head, "push_constant") != NO_TOKEN)
        binding->kind = BINDS_PUSH_CONSTANTS;
}

/* Whether it was free. */
static bool take_number(Reader *reader, int64_t set, int64_t number)
{
    Name key = intern_format(reader->front->context, "%lld:%lld", (long long)set, (long long)number);
    bool is_free = !map_number(&reader->taken, key);
    map_put_number(&reader->taken, key, 1);
    return is_free;
}

static void settle_number(Reader *reader, int64_t set, int64_t *number)
{
    for (int64_t next = 0; *number == UNSAID; next++)
        if (take_number(reader, set, next))
            *number = next;
}

static void assign_numbers(Reader *reader)
{
    Front *front = reader->front;
    FOR_EACH (i, reader->all) {
        Binding *binding = &reader->all.items[i]->binding;
        read_numbers(front, reader->all.items[i]);
        take_number(reader, binding->set, binding->number);
        take_number(reader, binding->set, binding->counter_number);
    }
    FOR_EACH (i, reader->all) {
        Binding *binding = &reader->all.items[i]->binding;
        if (binding->kind != BINDS_PUSH_CONSTANTS)
            settle_number(reader, binding->set, &binding->number);
        if (find_in_type(front, reader->all.items[i]->members.items[0],
                         "AppendStructuredBuffer ConsumeStructuredBuffer") != NO_TOKEN)
            settle_number(reader, binding->set, &binding->counter_number);
    }
}

static MatrixOrder order_said(const Front *front, uint32_t token)
{
    if (token == NO_TOKEN)
        return ORDER_INHERITED;
    return (*text_at(front, token) == 'r') == front->hlsl ? ORDER_ROWS : ORDER_COLUMNS;
}

/* As `#pragma pack_matrix` has it at `token`; ORDER_INHERITED before the first. */
static MatrixOrder packed_order(const Reader *reader, uint32_t token)
{
    for (size_t i = COUNT_UP_TO_BY(reader->front->file->directives, token, token); i--;) {
        const char *said =
            pragma_argument(reader->front->context, &reader->front->file->directives.items[i], "pack_matrix");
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
static MatrixOrder order_of(const Reader *reader, const Decl *decl)
{
    Front *front = reader->front;
    MatrixOrder order = order_said(front, find_in_type(front, decl, "row_major column_major"));
    if (order || !front->hlsl)
        return order;
    if (has_type_from_argument(front, decl))
        return reader->shader->is_row_major ? ORDER_ROWS : ORDER_COLUMNS;
    for (order = ORDER_COLUMNS; decl; decl = typedef_in(front, decl)) {
        MatrixOrder packed = packed_order(reader, decl->name_at);
        order = packed ? packed : order;
    }
    return order;
}

/* Of `packoffset(c1.y)` or `register(c1)`. */
static int64_t packed_offset(Front *front, const Decl *field)
{
    uint32_t at = find_word(front, tail_of(front, field->name_at), "packoffset register");
    if (at == NO_TOKEN || tolower((unsigned char)*text_at(front, at + 2)) != 'c')
        return UNSAID;
    const char *lanes = "xyzwrgba", *lane = word_at(front, at + 3) == W_DOT ? text_at(front, at + 4) : lanes;
    return 16 * number_in(front, at + 2) + 4 * (int64_t)(strcspn(lanes, (char[]){*lane, 0}) % 4);
}

static void refuse_unknown_length(Front *front, const Decl *decl)
{
    uint32_t at = decl->name_at + 1;
    for (const Type *type = decl->type; type->kind == TYPE_ARRAY; type = type->element, at = skip_token(front, at))
        if (!type->count && word_at(front, at) == W_BRACKET && word_at(front, at + 1) != W_CLOSE_BRACKET)
            unsupported(front, at + 1, "an array whose length is a specialization constant", NULL);
}

static void place_struct(Reader *reader, const Type *type);

static void place_fields(Reader *reader, const Type *type, Decls fields)
{
    Front *front = reader->front;
    Placing *placings = NEW_ARRAY(front->arena, Placing, fields.count + 1);
    FOR_EACH (i, fields) {
        const Decl *field = fields.items[i];
        refuse_unknown(front, head_of(field), LAYOUT_WORDS " location");
        refuse_unknown_length(front, field);
        int64_t offset = find_number(front, head_of(field), "offset", 0);
        placings[i].offset = offset == UNSAID ? packed_offset(front, field) : offset;
        placings[i].alignment = find_number(front, head_of(field), "align", 0);
        placings[i].order = order_of(reader, field);
        placings[i].follows_base = i && field->kind == DECL_FIELD && field->scope != fields.items[i - 1]->scope;
        place_struct(reader, field->type);
    }
    map_put(&reader->shader->placings, type, placings);
}

static void place_struct(Reader *reader, const Type *type)
{
    type = innermost(type);
    if (type->kind == TYPE_RESOURCE && type->element)
        place_struct(reader, type->element);
    else if (type->kind == TYPE_STRUCT && !map_get(&reader->shader->placings, type))
        place_fields(reader, type, fields_of(reader->front, type));
}

static const Type *block_type(Reader *reader, const Declared *declared)
{
    Front *front = reader->front;
    Field *fields = NEW_ARRAY(front->arena, Field, declared->members.count);
    FOR_EACH (i, declared->members)
        fields[i] = (Field){declared->members.items[i]->name, decl_type(front, declared->members.items[i]), false};
    const Type *type = type_struct(front->types, declared->binding.name, fields, (uint32_t)declared->members.count);
    place_fields(reader, type, declared->members);
    return type;
}

static void apply_layout(Front *front, Binding *binding, TokenRange range)
{
    refuse_unknown(front, range,
                   "binding set push_constant counter_binding image_format std140 std430 scalar "
                   "row_major column_major " FORMATS);
    uint32_t packing = find_word(front, range, "std140 std430 scalar");
    if (packing != NO_TOKEN && !front->hlsl)
        binding->packing = is_listed(text_at(front, packing), "std140")   ? PACKING_STD140
                           : is_listed(text_at(front, packing), "std430") ? PACKING_STD430
                                                                          : PACKING_SCALAR;
    MatrixOrder order = order_said(front, find_word(front, range, "row_major column_major"));
    binding->order = order ? order : binding->order;
}

static unsigned access_of(Front *front, const Declared *declared)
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

static BindingKind kind_of(Front *front, const Declared *declared)
{
    const Decl *first = declared->members.items[0], *record = map_get(&front->decl_of, innermost(first->type));
    if (innermost(declared->binding.type)->kind == TYPE_RESOURCE)
        return BINDS_HANDLE;
    if (!front->hlsl && !declared->is_block && !(record && record->is_block))
        fail(front, first->name_at, "Vulkan has no uniforms outside a block; put '%s' in one", first->name);
    if (declared->binding.kind == BINDS_PUSH_CONSTANTS)
        return BINDS_PUSH_CONSTANTS;
    bool is_texture_buffer = find_word(front, declared->head, "tbuffer") != NO_TOKEN ||
                             find_in_type(front, first, "TextureBuffer") != NO_TOKEN;
    return is_qualified(first, W_BUFFER) || is_texture_buffer ? BINDS_STORAGE : BINDS_UNIFORMS;
}

static void read_binding(Reader *reader, Declared *declared)
{
    Front *front = reader->front;
    Binding *binding = &declared->binding;
    const Decl *first = declared->members.items[0];
    binding->type = declared->is_block ? block_type(reader, declared) : first->type;
    place_struct(reader, binding->type);
    binding->kind = kind_of(front, declared);
    binding->packing = binding->kind == BINDS_UNIFORMS ? PACKING_STD140 : PACKING_STD430;
    binding->order = front->hlsl ? order_of(reader, first) : ORDER_ROWS;
    for (size_t i = 0; i < front->passages.count && front->passages.items[i].first < first->first; i++) {
        const Passage *passage = &front->passages.items[i];
        if (binding->kind != BINDS_PUSH_CONSTANTS &&
            sets_defaults(front, passage, binding->kind == BINDS_STORAGE ? W_BUFFER : W_UNIFORM))
            apply_layout(front, binding, (TokenRange){passage->first, passage->end});
    }
    apply_layout(front, binding, declared->head);
    binding->access = access_of(front, declared);
    if (front->hlsl && binding->kind == BINDS_STORAGE)
        binding->access |= ACCESS_READONLY;
    uint32_t format = find_word(front, declared->head, front->hlsl ? "image_format" : FORMATS);
    if (format != NO_TOKEN)
        binding->format = text_at(front, format + (front->hlsl ? 2 : 0));
    declared->is_read = true;
}

static Origin origin_of(Reader *reader, Decl *decl)
{
    Front *front = reader->front;
    Declared *declared = map_get(&reader->declared, decl);
    refuse_unknown_length(front, decl);
    if (declared) {
        if (!declared->is_read)
            read_binding(reader, declared);
        FOR_EACH (i, declared->members)
            if (declared->is_block && declared->members.items[i] == decl)
                return (Origin){ORIGIN_BOUND, &declared->binding, (int64_t)i};
        return (Origin){ORIGIN_BOUND, &declared->binding, UNSAID};
    }
    refuse_unknown(front, head_of(decl), "constant_id");
    if (decl->qualifiers & (QUALIFIER(W_IN) | QUALIFIER(W_OUT) | QUALIFIER(W_VARYING)))
        unsupported(front, decl->name_at, "an input or output of a compute shader", NULL);
    if (!front->hlsl && is_qualified(decl, W_SHARED) && find_initializer(front, decl->name_at))
        unsupported(front, decl->name_at, "group memory with an initializer", NULL);
    if (!decl->global->initializer && find_initializer(front, decl->name_at))
        lower_global_initializer(front, decl); /* it has failed in silence */
    if (type_contains(decl->type, TYPE_RESOURCE))
        unsupported(front, decl->name_at, "a static variable that holds a resource", "use the resource itself");
    int64_t id = find_number(front, head_of(decl), "constant_id", 0);
    return (Origin){id != UNSAID                   ? ORIGIN_SPECIALIZED
                    : is_qualified(decl, W_SHARED) ? ORIGIN_GROUP
                                                   : ORIGIN_PRIVATE,
                    NULL, id};
}

/* With their numbers, but not yet their types. */
static Reader declare_bindings(Front *front, Shader *shader)
{
    Map empty = {.arena = front->arena};
    Reader reader = {front, shader, .declared = empty, .taken = empty};
    Decls globals = all_globals(front);
    FOR_EACH (i, globals)
        if (is_bound(front, globals.items[i]))
            declare_binding(&reader, globals.items[i]);
    assign_numbers(&reader);
    shader->placings = empty;
    shader->bindings.count = 0;
    FOR_EACH (i, reader.all)
        PUSH(front->arena, shader->bindings, &reader.all.items[i]->binding);
    return reader;
}

void read_origins(Front *front, Shader *shader)
{
    Reader reader = declare_bindings(front, shader);
    sort_by_place(front->pending_globals);
    FOR_EACH (i, front->pending_globals) {
        Decl *decl = front->pending_globals.items[i];
        Origin *origin = NEW(front->arena, Origin);
        *origin = origin_of(&reader, decl);
        PUSH(front->arena, shader->globals, decl->global);
        map_put(&shader->origins, decl->global, origin);
    }
    FOR_EACH (i, front->pending_functions) /* for Load<T> and Store */
        if (front->pending_functions.items[i]->is_built_in && front->pending_functions.items[i]->params.count) {
            place_struct(&reader, front->pending_functions.items[i]->result);
            place_struct(&reader, LAST(front->pending_functions.items[i]->params).type);
        }
}

typedef struct Attempt {
    Reader *reader;
    Declared *declared;
} Attempt;

static void try_binding(Front *front, void *data)
{
    const Attempt *one = data;
    FOR_EACH (i, one->declared->members)
        decl_type(front, one->declared->members.items[i]);
    read_binding(one->reader, one->declared);
}

static void read_every_binding(Front *front, void *shader)
{
    Reader reader = declare_bindings(front, shader);
    FOR_EACH (i, reader.all)
        if (!quietly(front, try_binding, &(Attempt){&reader, reader.all.items[i]}))
            reader.all.items[i]->binding.type = NULL;
}

bool read_all_bindings(Shader *shader)
{
    return attempt(((ShaderSource *)shader)->front, read_every_binding, shader);
}
