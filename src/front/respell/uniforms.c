/* Moves the uniform parameters of entry points out of them. As in Slang, a resource takes a binding after those of the
 * globals, and numbers are push constants. DXC allows a file one block of those, so all its entry points share it. */
#include <string.h>

#include "front/respell/draft.h"
#include "front/syntax/skip.h"

#define OF_PARAMETERS "uniform const in"

typedef struct Mover {
    Draft *draft;
    Strings constants; /* the declaration of each field of the block */
    Name block;
    uint32_t block_at;
    Map moved; /* a set: the name of each resource */
} Mover;

static bool is_bound_alone(const Front *front, const EntryParameter *parameter)
{
    return word_at(front, parameter->type_at) == W_CONSTANT_BUFFER || innermost(parameter->type)->kind == TYPE_RESOURCE;
}

static const char *declaration_of(const Front *front, const EntryParameter *parameter)
{
    return copy_of(front, (TokenRange){parameter->first, skip_attributes(front, parameter->name_at + 1)},
                   OF_PARAMETERS);
}

static bool is_free(const FileBindings *file, int64_t number)
{
    FOR_EACH (i, file->all) {
        const Binding *binding = &file->all.items[i]->binding;
        if (!binding->set && (binding->number == number || binding->counter_number == number))
            return false;
    }
    return true;
}

static int64_t take_free(Front *front, int64_t *next)
{
    while (!is_free(file_bindings(front), *next))
        ++*next;
    return (*next)++;
}

/* It keeps its name, unless the file has another use for that. */
static void move_resource(Mover *mover, const Decl *entry, const EntryParameter *parameter, int64_t *next)
{
    Front *front = mover->draft->front;
    const char *binding = "";
    if (find_word(front, (TokenRange){parameter->first, parameter->end}, "binding register push_constant") == NO_TOKEN)
        binding = binding_attribute(front, take_free(front, next), 0);
    if (*binding && innermost(parameter->type)->resource.kind == RESOURCE_APPEND)
        binding =
            format_string(front->arena, "%s[[vk::counter_binding(%lld)]] ", binding, (long long)take_free(front, next));
    Name own = text_at(front, parameter->name_at), name = own;
    if (map_get(&front->top->by_name, own) || map_get(&front->language.functions, own) ||
        map_number(&mover->moved, own) || !strcmp(own, "sampler"))
        name = new_name(front, format_string(front->arena, "%s_%s", entry->name, own));
    map_put_number(&mover->moved, name, 1);
    put_before(mover->draft, entry->first,
               format_string(front->arena, "%s%s %s%s;\n", binding,
                             copy_of(front, (TokenRange){parameter->first, parameter->name_at}, OF_PARAMETERS), name,
                             copy_of(front, (TokenRange){parameter->name_at + 1, parameter->end}, "")));
    for (uint32_t at = entry->body_at; at < entry->end && name != own; at++)
        if (text_at(front, at) == own && word_at(front, at - 1) != W_DOT && word_at(front, at - 1) != W_SCOPE)
            put_instead(mover->draft, (TokenRange){at, at + 1}, name);
}

/* The body may assign to it, as to any parameter. */
static void move_constant(Mover *mover, const Decl *entry, const EntryParameter *parameter, size_t index)
{
    Front *front = mover->draft->front;
    Name name = text_at(front, parameter->name_at);
    if (index == mover->constants.count)
        PUSH(front->arena, mover->constants, declaration_of(front, parameter));
    if (!mover->block)
        mover->block = new_name(front, "pushed");
    mover->block_at = entry->first < mover->block_at ? entry->first : mover->block_at;
    TokenRange declarator = {parameter->type_at, skip_attributes(front, parameter->name_at + 1)};
    if (find_word(front, (TokenRange){entry->body_at, entry->end}, name) != NO_TOKEN)
        put_after(mover->draft, entry->body_at,
                  format_string(front->arena, "\n    %s = %s.%s;", copy_of(front, declarator, ""), mover->block, name));
}

static bool is_called(const Front *front, const Decl *entry)
{
    for (uint32_t at = 0; at < front->end; at++)
        if (text_at(front, at) == entry->name && at != entry->name_at && word_at(front, at - 1) != W_DOT &&
            (word_at(front, at + 1) == W_PAREN || word_at(front, at + 1) == W_CLOSE_PAREN))
            return true;
    return false;
}

/* `index` counts the entry point's constants before it. */
static Refusal obstacle_to(const Mover *mover, const EntryHead *entry, const EntryParameter *parameter, size_t index)
{
    Front *front = mover->draft->front;
    const char *outside = "declare it outside the function";
    if (!parameter->type || (!is_bound_alone(front, parameter) && type_contains(parameter->type, TYPE_RESOURCE)))
        return (Refusal){"a uniform parameter of this type",
                         "give each resource and each number a parameter of its own"};
    if (entry->stage >= STAGE_RAYGEN && entry->stage <= STAGE_CALLABLE)
        return (Refusal){"a uniform parameter in ray tracing", outside};
    if (is_called(front, entry->decl))
        return (Refusal){"a uniform parameter of an entry point that the file calls too", outside};
    if (is_bound_alone(front, parameter))
        return knows_bindings(front) ? (Refusal){0}
                                     : (Refusal){"a parameter whose binding dshade cannot work out",
                                                 "declare it outside the function, with a [[vk::binding]]"};
    if (find_word(front, (TokenRange){0, front->end}, "push_constant") != NO_TOKEN)
        return (Refusal){"a uniform parameter beside a block of push constants", "make it a field of that block"};
    if (index < mover->constants.count && strcmp(mover->constants.items[index], declaration_of(front, parameter)) != 0)
        return (Refusal){"a second list of uniform parameters in one file",
                         "DXC allows one block of push constants; run dshade once for each entry point, with --entry"};
    return (Refusal){0};
}

static bool can_move(const Mover *mover, const EntryHead *entry)
{
    size_t constants = 0;
    FOR_EACH (i, entry->parameters) {
        const EntryParameter *parameter = &entry->parameters.items[i];
        Refusal obstacle = parameter->is_uniform ? obstacle_to(mover, entry, parameter, constants) : (Refusal){0};
        if (obstacle.what) {
            refuse_token(mover->draft, parameter->type_at, obstacle.what, obstacle.way_out);
            return false;
        }
        constants += parameter->is_uniform && !is_bound_alone(mover->draft->front, parameter);
    }
    return true;
}

static void remove_uniforms(Draft *draft, const EntryHead *entry)
{
    bool keeps_later = false;
    for (size_t i = entry->parameters.count; i--;) {
        const EntryParameter *parameter = &entry->parameters.items[i];
        uint32_t end = parameter->end + (word_at(draft->front, parameter->end) == W_COMMA);
        if (parameter->is_uniform || (!keeps_later && end > parameter->end))
            put_instead(draft, (TokenRange){parameter->is_uniform ? parameter->first : parameter->end, end}, "");
        keeps_later |= !parameter->is_uniform;
    }
}

static void declare_block(const Mover *mover)
{
    Front *front = mover->draft->front;
    Name type = new_name(front, "Pushed");
    Text text = {.arena = front->arena};
    text_format(&text, "struct %s {\n", type);
    FOR_EACH (i, mover->constants)
        text_format(&text, "    %s;\n", mover->constants.items[i]);
    text_format(&text, "};\n[[vk::push_constant]] ConstantBuffer<%s> %s;\n", type, mover->block);
    put_before(mover->draft, mover->block_at, text_string(&text));
}

void move_uniforms(Draft *draft)
{
    Front *front = draft->front;
    Mover mover = {draft, .block_at = NO_TOKEN, .moved = {.arena = front->arena}};
    EntryHeads entries = find_entries(front);
    FOR_EACH (i, entries) {
        const EntryHead *entry = &entries.items[i];
        if (!can_move(&mover, entry))
            continue;
        remove_uniforms(draft, entry);
        int64_t next = 0;
        size_t constants = 0;
        FOR_EACH (k, entry->parameters) {
            const EntryParameter *parameter = &entry->parameters.items[k];
            if (parameter->is_uniform && is_bound_alone(front, parameter))
                move_resource(&mover, entry->decl, parameter, &next);
            else if (parameter->is_uniform)
                move_constant(&mover, entry->decl, parameter, constants++);
        }
    }
    if (mover.block)
        declare_block(&mover);
}
