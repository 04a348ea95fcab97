/* The names of generated functions and types, and the spelling of types. */
#include <ctype.h>
#include <string.h>

#include "back/text/emitter.h"

/* Reserved in one language or the other, yet likely as the name of a built-in's parameter. */
static const char *const RESERVED[] = {"in",     "out",   "sample", "sampler", "texture", "matrix", "vector",
                                       "half",   "input", "output", "filter",  "active",  "buffer", "shared",
                                       "point",  "line",  "linear", "precise", "patch",   "flat",   "smooth",
                                       "string", "pass",  "common", "operator"};

Name legal_name(const Emitter *emitter, Name wanted)
{
    Text text = {.arena = emitter->arena};
    const char *at = strncmp(wanted, "gl_", 3) == 0 ? wanted + 3 : wanted;
    for (; *at; at++) {
        char letter = isalnum((unsigned char)*at) || (unsigned char)*at > 127 ? *at : '_';
        /* GLSL reserves two underscores in a row. */
        if (letter != '_' || !text.length || text.bytes[text.length - 1] != '_')
            text_append(&text, &letter, 1);
    }
    const char *name = text_string(&text);
    if (strcmp(name, "this") == 0 || strcmp(name, "d_this") == 0)
        return intern(emitter->module->context, *name == 'd' ? "d_self" : "self");
    bool is_users = map_number(&emitter->module->used_names, wanted) && strcmp(name, wanted) == 0;
    for (size_t i = 0; i < COUNT_OF(RESERVED) && !is_users; i++)
        if (strcmp(name, RESERVED[i]) == 0)
            return intern_format(emitter->module->context, "%s_value", name);
    return intern(emitter->module->context, name);
}

bool is_global_name(const Emitter *emitter, Name name)
{
    return map_number(&emitter->module->global_names, name) || map_number(&emitter->taken, name);
}

static bool is_free(const Emitter *emitter, Name name)
{
    return !map_number(&emitter->module->used_names, name) && !is_global_name(emitter, name);
}

static Name take_name(Emitter *emitter, const void *subject, Name stem, Name detail)
{
    Context *context = emitter->module->context;
    Name name = legal_name(emitter, stem);
    if (detail && !is_free(emitter, name))
        name = legal_name(emitter, intern_format(context, "%s_%s", stem, detail));
    Name base = name;
    for (int number = 2; !is_free(emitter, name); number++)
        name = legal_name(emitter, intern_format(context, "%s_%d", base, number));
    map_put_number(&emitter->taken, name, 1);
    map_put(&emitter->names, subject, name);
    return name;
}

Name function_name(Emitter *emitter, const Function *function)
{
    if (!function->generated)
        return function->name;
    if (function->output.has_exact_name) {
        map_put_number(&emitter->taken, function->stem, 1);
        return function->stem;
    }
    /* Helpers that come from no source are overloads of one name. */
    const void *subject = function->span ? (const void *)function : function->stem;
    Name name = map_get(&emitter->names, subject);
    return name ? name : take_name(emitter, subject, function->stem, function->output.detail);
}

static const char *lengths(Arena *arena, const Type *type, bool in_name)
{
    Text text = {.arena = arena};
    for (; type->kind == TYPE_ARRAY; type = type->element)
        text_format(&text, in_name ? "_%s" : "[%s]", length_spelling(arena, type));
    return text_string(&text);
}

static const char *base_name(Emitter *emitter, const Type *type)
{
    if (type->is_block && !map_get(&emitter->names, type)) /* for a struct with the same members */
        take_name(emitter, type, intern_format(emitter->module->context, "%s_members", type->stem), NULL);
    if (type->is_block)
        return map_get(&emitter->names, type);
    if (!type->generated)
        return type_spelling(emitter->arena, type, emitter->dialect.language);
    if (type->exact_name)
        return type->stem;
    Name name = map_get(&emitter->names, type);
    if (name)
        return name;
    Name stem = type->stem;
    const Type *held = type->pair_of ? type->pair_of : type->differential_of ? NULL : type->fields[0].type;
    if (held)
        stem = intern_format(emitter->module->context, "%s_%s%s", stem, base_name(emitter, innermost(held)),
                             lengths(emitter->arena, held, true));
    return take_name(emitter, type, stem, NULL);
}

const char *type_name(Emitter *emitter, const Type *type)
{
    return format_string(emitter->arena, "%s%s", base_name(emitter, innermost(type)),
                         lengths(emitter->arena, type, false));
}

const char *with_lengths(Emitter *emitter, const Type *type, const char *name)
{
    return format_string(emitter->arena, "%s%s", name, lengths(emitter->arena, type, false));
}

const char *declarator(Emitter *emitter, const Type *type, const char *name)
{
    const Type *base = innermost(type);
    /* The file may have no default precision, or one too low for a gradient. */
    bool needs_precision =
        emitter->has_precisions && ((type_is_numeric(base) && !type_is_bool(base) && scalar_bytes(base->scalar) == 4) ||
                                    (base->kind == TYPE_RESOURCE && !base->is_reference));
    return format_string(emitter->arena, "%s%s %s", needs_precision ? "highp " : "", base_name(emitter, base),
                         with_lengths(emitter, type, name));
}

Name typedef_name(Emitter *emitter, const Type *array)
{
    Name name = map_get(&emitter->names, array);
    if (name)
        return name;
    const Type *base = innermost(array);
    return take_name(
        emitter, array,
        intern_format(emitter->module->context, "%s_array%s",
                      base->kind == TYPE_STRUCT && !base->generated ? base->stem : base_name(emitter, base),
                      lengths(emitter->arena, array, true)),
        NULL);
}

const char *print_typedef(Emitter *emitter, const Type *array)
{
    return format_string(emitter->arena, "typedef %s;\n", declarator(emitter, array, typedef_name(emitter, array)));
}

const char *print_struct(Emitter *emitter, const Type *type)
{
    Text text = {.arena = emitter->arena};
    text_format(&text, "struct %s\n{\n", base_name(emitter, type));
    for (uint32_t i = 0; i < type->count; i++) {
        Decoration around = type->decorations ? type->decorations[i] : (Decoration){"", ""};
        text_format(&text, "    %s%s%s;\n", around.before,
                    declarator(emitter, type->fields[i].type, type->fields[i].name), around.after);
    }
    text_add(&text, "};\n");
    return text_string(&text);
}
