/* Where each global lives, and the numbers of those that the host binds. What the source leaves open is settled as DXC
 * does it: every declared resource, used or not, takes the lowest free number of its set, in order of declaration. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/outline.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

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

void sort_by_place(Decls decls)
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

bool is_bound(const Front *front, const Decl *decl)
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

static Declared *add_declared(FileBindings *file, Name name, uint32_t token, TokenRange head, TokenRange tail)
{
    Declared *declared = NEW(file->front->arena, Declared);
    *declared = (Declared){{.name = name, .span = span_at(file->front, token)}, .head = head, .tail = tail};
    PUSH(file->front->arena, file->all, declared);
    return declared;
}

static Declared *block_of(FileBindings *file, const Decl *member)
{
    Front *front = file->front;
    for (size_t i = file->all.count; i--;)
        if (file->all.items[i]->is_block && file->all.items[i] != file->loose &&
            file->all.items[i]->head.first == member->site.first)
            return file->all.items[i];
    uint32_t name_at = skip_qualifiers(front, member->site.first, NULL) + front->hlsl, brace = name_at;
    while (word_at(front, brace) != W_BRACE && brace < member->first)
        brace++;
    return add_declared(file, text_at(front, name_at), name_at, (TokenRange){member->site.first, name_at},
                        (TokenRange){name_at + 1, brace});
}

/* Of GLSL: whether it holds numbers, and is neither a block's instance nor in a block. */
static bool is_loose_uniform(Front *front, Decl *decl)
{
    const Type *type = !front->hlsl && decl->first == decl->site.first ? try_variable_type(front, decl) : NULL;
    const Decl *record = type ? map_get(&front->decl_of, innermost(type)) : NULL;
    return type && !type_contains(type, TYPE_RESOURCE) && !(record && record->is_block);
}

bool has_loose_uniform(const SourceMap *map)
{
    Front *front = map->front;
    size_t reached = map->reached.count;
    bool found = false;
    Decls globals = front->hlsl ? (Decls){0} : all_globals(front);
    for (size_t i = 0; i < globals.count && !found; i++)
        found = is_qualified(globals.items[i], W_UNIFORM) && is_loose_uniform(front, globals.items[i]);
    front->map->reached.count = reached; /* no derivative depends on what was read here */
    return found;
}

static void declare_binding(FileBindings *file, Decl *decl)
{
    Front *front = file->front;
    bool in_block = decl->first != decl->site.first, alone = front->hlsl ? stands_alone(front, decl) : !in_block;
    if (!alone && !in_block && !file->loose)
        file->loose = add_declared(file, "$Globals", decl->name_at, (TokenRange){0}, (TokenRange){0});
    Declared *declared =
        alone      ? add_declared(file, decl->name, decl->name_at, head_of(decl), tail_of(front, decl->name_at))
        : in_block ? block_of(file, decl)
                   : file->loose;
    declared->is_block = !alone || (front->options->has_no_loose_uniforms && is_loose_uniform(front, decl));
    PUSH(front->arena, declared->members, decl);
    map_put(&file->declared, decl, declared);
}

int64_t register_number(Front *front, uint32_t token)
{
    const char *digits = text_at(front, token) + strcspn(text_at(front, token), "0123456789");
    char *end;
    unsigned long long number = strtoull(digits, &end, 10);
    if (!*digits || *end || number > INT32_MAX)
        fail(front, token, "expected a register such as t0 or space1, found '%s'", text_at(front, token));
    return (int64_t)number;
}

/* Of `register(t3, space1)`, which may leave out either, and may name a profile first. */
static void read_register(Front *front, const Declared *declared, Register *place)
{
    uint32_t at = find_word(front, declared->tail, "register");
    for (uint32_t item = at + 2; at != NO_TOKEN && item < skip_token(front, at + 1);
         item = skip_item(front, item) + 1) {
        if (!strncmp(text_at(front, item), "space", strlen("space"))) {
            place->space = register_number(front, item);
        } else if (word_at(front, item + 1) != W_COMMA ||
                   !strncmp(text_at(front, item + 2), "space", strlen("space"))) {
            place->number = register_number(front, item);
            place->bank = (char)tolower((unsigned char)*text_at(front, item));
        }
    }
}

static char bank_of(Front *front, const Declared *declared)
{
    Decl *first = declared->members.items[0];
    const Type *resource = declared->is_block ? NULL : resource_type_of(front, first);
    if (resource && resource->resource.kind == RESOURCE_SAMPLER)
        return 's';
    if (resource)
        return !resource->writable ? 't' : front->hlsl ? 'u' : 'i';
    bool is_texture_buffer = find_word(front, declared->head, "tbuffer") != NO_TOKEN ||
                             find_in_type(front, first, "TextureBuffer") != NO_TOKEN;
    return is_texture_buffer ? 't' : is_qualified(first, W_BUFFER) ? 'u' : 'b';
}

static int64_t element_count(Front *front, const Declared *declared)
{
    const Type *type = declared->is_block ? NULL : try_variable_type(front, declared->members.items[0]);
    int64_t count = 1;
    for (; type && type->kind == TYPE_ARRAY; type = type->element)
        count *= type->count;
    return count;
}

static int64_t shift_of(const FrontOptions *options, Register place)
{
    int64_t shift = 0;
    FOR_EACH (i, options->shifts) {
        RegisterShift given = options->shifts.items[i];
        if (given.bank == place.bank && (given.space == place.space || given.space == UNSAID))
            shift = given.amount;
    }
    return shift;
}

static void read_numbers(Front *front, Declared *declared)
{
    Binding *binding = &declared->binding;
    Register *place = &binding->in_direct3d;
    *place = (Register){bank_of(front, declared), UNSAID, 0, element_count(front, declared)};
    read_register(front, declared, place);
    binding->number = find_number(front, declared->head, "binding", 0);
    binding->set =
        front->hlsl ? find_number(front, declared->head, "binding", 1) : find_number(front, declared->head, "set", 0);
    binding->counter_number = find_number(front, declared->head, "counter_binding", 0);
    binding->attachment = find_number(front, declared->head, "input_attachment_index", 0);
    binding->numbering = binding->number != UNSAID ? NUMBERED_BY_BINDING
                         : place->number != UNSAID ? NUMBERED_BY_REGISTER
                                                   : NUMBERED_BY_COMPILER;
    if (front->hlsl && binding->number == UNSAID)
        binding->set = place->space;
    if (binding->numbering == NUMBERED_BY_REGISTER)
        binding->number = place->number + shift_of(front->options, *place);
    binding->set = binding->set == UNSAID ? 0 : binding->set;
    if (find_word(front, declared->head, "push_constant") != NO_TOKEN)
        binding->kind = BINDS_PUSH_CONSTANTS;
}

/* Whether it was free. */
static bool take_number(Front *front, Map *taken, int64_t set, int64_t number)
{
    Name key = intern_format(front->context, "%lld:%lld", (long long)set, (long long)number);
    bool is_free = !map_number(taken, key);
    map_put_number(taken, key, 1);
    return is_free;
}

static void settle_number(Front *front, Map *taken, int64_t set, int64_t *number)
{
    for (int64_t next = 0; *number == UNSAID; next++)
        if (take_number(front, taken, set, next))
            *number = next;
}

static void assign_numbers(FileBindings *file)
{
    Front *front = file->front;
    Map taken = {.arena = front->arena};
    FOR_EACH (i, file->all) {
        Binding *binding = &file->all.items[i]->binding;
        read_numbers(front, file->all.items[i]);
        /* The members of a uniform struct count on from the number that it has. */
        if (i && binding->number != UNSAID &&
            file->all.items[i]->members.items[0]->name_at == file->all.items[i - 1]->members.items[0]->name_at)
            binding->number = file->all.items[i - 1]->binding.number + 1;
        take_number(front, &taken, binding->set, binding->number);
        take_number(front, &taken, binding->set, binding->counter_number);
    }
    if (front->slang.is_draft && file->loose)
        settle_number(front, &taken, 0, &file->loose->binding.number);
    FOR_EACH (i, file->all) {
        Binding *binding = &file->all.items[i]->binding;
        if (binding->kind != BINDS_PUSH_CONSTANTS)
            settle_number(front, &taken, binding->set, &binding->number);
        if (find_in_type(front, file->all.items[i]->members.items[0],
                         "AppendStructuredBuffer ConsumeStructuredBuffer") != NO_TOKEN)
            settle_number(front, &taken, binding->set, &binding->counter_number);
    }
}

static bool has_own_set(const Front *front, const Decl *decl)
{
    return front->slang.is_draft && !strcmp(text_at(front, decl->type_at), "ParameterBlock");
}

FileBindings *file_bindings(Front *front)
{
    if (front->host.bindings)
        return front->host.bindings;
    Map empty = {.arena = front->arena};
    FileBindings *file = NEW(front->arena, FileBindings);
    *file = (FileBindings){front, .declared = empty, .placings = empty, .next_number = UNSAID};
    front->module->placings = &file->placings;
    State saved = front->now;
    front->now.scope = front->top;
    Decls globals = with_uniforms_split(front, all_globals(front));
    FOR_EACH (i, globals)
        if (is_bound(front, globals.items[i]) && !has_own_set(front, globals.items[i]))
            declare_binding(file, globals.items[i]);
    assign_numbers(file);
    front->now = saved;
    return front->host.bindings = file;
}
