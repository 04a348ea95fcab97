#include "back/text/scope.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "back/text/wrap.h"
#include "base/search.h"
#include "ir/describe.h"

enum { FEW_NAMESAKES = 8 };

typedef struct Declaration {
    Name name;
    const Variable *variable; /* NULL for a name that cannot be hidden */
    int depth;
    const struct Declaration *hidden;
    Positions mentions; /* in order, once they have been asked for */
} Declaration;

static void reserve(Writer *writer, const char *spelling)
{
    static const Declaration reserved = {0};
    size_t length = 0;
    while (isalnum((unsigned char)spelling[length]) || spelling[length] == '_')
        length++;
    Name name = intern_bytes(writer->emitter->module->context, spelling, length);
    map_put(&writer->in_use, name, &reserved);
    map_put_number(&text_of(writer->layout)->variable_names, name, 1);
}

static void note_names(Writer *writer, Values values)
{
    FOR_EACH (i, values) {
        const Type *type = innermost(values.items[i]->type);
        if (values.items[i]->name)
            map_put_number(&text_of(writer->layout)->variable_names, values.items[i]->name, 1);
        if (type->name && !type->generated)
            reserve(writer, type->name);
    }
}

Writer writer_for(Layout *layout)
{
    Emitter *emitter = emitter_of(layout);
    Map empty = {.arena = layout->arena};
    Writer writer = {layout, emitter, {.arena = layout->arena}, .in_use = empty, .next_number = empty};
    FOR_NESTED (inst, layout->function->body) {
        const char *name = inst->op == OP_CALL     ? function_name(emitter, inst->callee)
                           : inst->op == OP_GLOBAL ? inst->global->name
                                                   : built_in_name(emitter->dialect, inst);
        if (name)
            reserve(&writer, name);
        note_names(&writer, inst->results);
        note_names(&writer, inst->op == OP_LOOP ? inst->regions[0]->params : inst->operands);
    }
    FOR_EACH (i, layout->function->params)
        map_put_number(&text_of(layout)->variable_names, layout->function->params.items[i].name, 1);
    note_names(&writer, layout->function->body->params);
    note_names(&writer, layout->function->body->yields);
    return writer;
}

static void write_pending_note(Writer *writer)
{
    if (writer->wants_gap && !writer->starts_block)
        text_add(&writer->text, "\n");
    if (writer->heading)
        wrap_comment(&writer->text, writer->depth * INDENT, writer->heading);
    if (writer->comment)
        wrap_code(&writer->text, writer->depth * INDENT, "// ", writer->comment);
    writer->heading = writer->comment = NULL;
    writer->wants_gap = writer->starts_block = false;
}

void write_line(Writer *writer, const char *format, ...)
{
    Text line = {.arena = writer->text.arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    write_pending_note(writer);
    wrap_code(&writer->text, writer->depth * INDENT, "", text_string(&line));
    writer->starts_block = line.length && line.bytes[line.length - 1] == '{';
}

void write_comment(Writer *writer, const char *comment)
{
    write_pending_note(writer);
    wrap_comment(&writer->text, writer->depth * INDENT, comment);
}

size_t open_scope(Writer *writer)
{
    return writer->scope.count;
}

void close_scope(Writer *writer, size_t mark)
{
    while (writer->scope.count > mark) {
        const Declaration *declaration = writer->scope.items[--writer->scope.count];
        map_put(&writer->in_use, declaration->name, declaration->hidden);
    }
}

static Name wanted_name(const Writer *writer, const Variable *variable)
{
    const Value *best = variable->values.items[0];
    FOR_EACH (i, variable->values) {
        const Value *value = variable->values.items[i];
        if (value->name && (!best->name || (value->named_by_user && !best->named_by_user)))
            best = value;
    }
    if (variable->is_counter && !best->name)
        return intern(writer->emitter->module->context, "i");
    return describe_value(writer->emitter->module, best);
}

static int by_position(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void add_mentions(Layout *layout, const Value *value, Positions *mentions)
{
    const Slot *slot = slot_of(layout, value);
    FOR_EACH (i, slot->uses) {
        const Inst *user = slot->uses.items[i].inst;
        PUSH(layout->arena, *mentions, user ? start_of(layout, user) : end_of(layout, slot->uses.items[i].region));
        if (user && user->results.count && inlined_inst(layout, user->results.items[0]))
            add_mentions(layout, user->results.items[0], mentions);
    }
}

/* Whether the open block has no use for an outer variable, so that one of its own may have the same name. */
static bool can_hide(Writer *writer, Declaration *outer)
{
    Layout *layout = writer->layout;
    if (!outer->variable || outer->variable->is_counter || outer->depth >= writer->depth || writer->depth == 1)
        return false;
    if (!outer->mentions.count) {
        FOR_EACH (i, outer->variable->writes)
            PUSH(layout->arena, outer->mentions, outer->variable->writes.items[i]);
        FOR_EACH (i, outer->variable->values)
            add_mentions(layout, outer->variable->values.items[i], &outer->mentions);
        PUSH(layout->arena, outer->mentions, UINT32_MAX);
        qsort(outer->mentions.items, outer->mentions.count, sizeof(uint32_t), by_position);
    }
    return outer->mentions.items[COUNT_UP_TO(outer->mentions, start_of(layout, writer->block))] >
           end_of(layout, writer->block);
}

/* A variable of the user's may hide a global here as it does in their own function. */
static bool is_free(Writer *writer, const Variable *variable, Name name)
{
    Declaration *outer = map_get(&writer->in_use, name);
    const Emitter *emitter = writer->emitter;
    bool may_hide_global = name == variable->users_name && !map_number(&emitter->taken, name);
    FOR_EACH (i, text_of(writer->layout)->literals)
        if (text_of(writer->layout)->literals.items[i]->text == name)
            return false;
    return (!outer || (!variable->is_counter && can_hide(writer, outer))) &&
           (may_hide_global || !is_global_name(emitter, name)) && !map_number(&emitter->module->kept_macros, name);
}

static Name free_name(Writer *writer, const Variable *variable, Name base)
{
    Emitter *emitter = writer->emitter;
    Context *context = emitter->module->context;
    size_t prefix = strncmp(base, "d_", 2) == 0 ? 2 : 0, tried = map_number(&writer->next_number, base);
    const Declaration *outer = map_get(&writer->in_use, base);
    const char *word = !outer || !outer->variable                     ? "local"
                       : variable->is_counter                         ? "inner"
                       : outer->depth < writer->depth && outer->depth ? "new"
                                                                      : "other";
    Name name = is_free(writer, variable, base)
                    ? base
                    : legal_name(emitter, intern_format(context, "%.*s%s_%s", (int)prefix, base, word, base + prefix));
    size_t number = tried > FEW_NAMESAKES ? tried : 2;
    for (; !is_free(writer, variable, name); number++)
        name = legal_name(emitter, intern_format(context, "%s_%zu", base, number));
    map_put_number(&writer->next_number, base, number);
    return name;
}

const char *declare_variable(Writer *writer, Variable *variable)
{
    Emitter *emitter = writer->emitter;
    Name name = free_name(writer, variable,
                          legal_name(emitter, variable->name ? variable->name : wanted_name(writer, variable)));
    Declaration *declaration = NEW(writer->layout->arena, Declaration);
    *declaration = (Declaration){name, variable, writer->depth, .hidden = map_get(&writer->in_use, name)};
    map_put(&writer->in_use, name, declaration);
    map_put_number(&text_of(writer->layout)->variable_names, name, 1);
    PUSH(writer->layout->arena, writer->scope, declaration);
    variable->name = name;
    variable->is_declared = true;
    note_variable_type(emitter, variable->type);
    return format_string(writer->layout->arena, "%s%s", variable->is_precise ? "precise " : "",
                         declarator(emitter, variable->type, name));
}

void write_declaration(Writer *writer, Variable *variable, const char *initializer, const void *joins,
                       const void *group)
{
    Arena *arena = writer->layout->arena;
    Text *text = &writer->text;
    const char *declared = declare_variable(writer, variable), *name = strrchr(declared, ' ') + 1;
    if (initializer && !has_assignment(writer->emitter, variable->type)) {
        write_line(writer, "%s;", declared);
        write_line(writer, "%s", print_assignment(writer->emitter, variable->type, variable->name, initializer));
        return;
    }
    const char *type = format_string(arena, "%.*s", (int)(name - declared), declared);
    const char *part = initializer ? format_string(arena, "%s = %s", name, initializer) : name;
    bool is_next = joins && joins == writer->declaration.group && text->length == writer->declaration.end &&
                   !strcmp(type, writer->declaration.type) && !writer->wants_gap && !writer->comment &&
                   !writer->heading;
    if (!is_next || !extend_line(text, part))
        write_line(writer, "%s%s;", type, part);
    writer->declaration.end = text->length;
    writer->declaration.type = type;
    writer->declaration.group = group;
}

void write_plain_declaration(Writer *writer, Variable *variable, const char *initializer)
{
    write_declaration(writer, variable, initializer, writer, writer);
}
