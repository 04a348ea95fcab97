#include "base/context.h"

#include <string.h>

#include "base/table.h"

typedef struct NameEntry {
    UT_hash_handle hh;
    char bytes[];
} NameEntry;

Context *context_create(Arena *arena)
{
    Context *context = NEW(arena, Context);
    context->arena = arena;
    return context;
}

Context *context_create_under(Context *parent)
{
    Context *context = context_create(arena_create_under(parent->arena));
    context->parent = parent;
    return context;
}

Context *outermost_context(Context *context)
{
    while (context->parent)
        context = context->parent;
    return context;
}

void hold_outside(Context *context, void *thing, void (*release)(void *))
{
    context = outermost_context(context);
    context->held = thing;
    context->release = release;
}

void release_held(Context *context)
{
    context = outermost_context(context);
    if (context->held)
        context->release(context->held);
    context->held = NULL;
}

Name intern_bytes(Context *context, const char *bytes, size_t length)
{
    Arena *arena = context->arena;
    NameEntry *entry = NULL;
    for (const Context *owner = context; owner && !entry; owner = owner->parent)
        HASH_FIND(hh, owner->names, bytes, length, entry);
    if (!entry) {
        entry = arena_alloc(arena, 1, sizeof(NameEntry) + length + 1);
        memcpy(entry->bytes, bytes, length);
        HASH_ADD_KEYPTR(hh, context->names, entry->bytes, length, entry);
    }
    return entry->bytes;
}

Name intern(Context *context, const char *string)
{
    return intern_bytes(context, string, strlen(string));
}

Name intern_format(Context *context, const char *format, ...)
{
    Text text = {.arena = context->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return intern(context, text_string(&text));
}
