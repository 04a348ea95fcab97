#include "back/text/scope.h"

#include <ctype.h>
#include <string.h>

#include "ir/describe.h"

enum { INDENT = 4, LINE_WIDTH = 120, FEW_NAMESAKES = 8 };

static void reserve(Writer *writer, const char *spelling)
{
    size_t length = 0;
    while (isalnum((unsigned char)spelling[length]) || spelling[length] == '_')
        length++;
    map_put_number(&writer->in_use, intern_bytes(writer->emitter->module->context, spelling, length), 1);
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
    }
    return writer;
}

/* Where to break `text` so that the first part fits `room`: at its last space, or in code after its least nested comma.
 */
static size_t break_point(const char *text, size_t room, bool is_prose)
{
    size_t best = 0;
    int depth = 0, least = INT32_MAX;
    for (size_t i = 1; i < room && text[i]; i++) {
        depth += (text[i] == '(') - (text[i] == ')');
        if (text[i] == ' ' && (is_prose || (text[i - 1] == ',' && depth <= least))) {
            best = i;
            least = depth;
        }
    }
    return best;
}

static void write_wrapped(Writer *writer, const char *text, const char *first, const char *later)
{
    for (const char *prefix = first; *text; prefix = later) {
        size_t used = (size_t)writer->depth * INDENT + strlen(prefix),
               room = used + 40 < LINE_WIDTH ? LINE_WIDTH - used : 40;
        size_t length = strnlen(text, room + 1), end = length > room ? break_point(text, room, *first) : 0;
        length = end ? end : strlen(text);
        text_format(&writer->text, "%*s%s%.*s\n", writer->depth * INDENT, "", prefix, (int)length, text);
        text += length + (end != 0);
    }
}

static void write_pending_note(Writer *writer)
{
    const char *note = writer->note;
    writer->note = NULL;
    if (note && !writer->starts_block) {
        text_add(&writer->text, "\n");
        write_wrapped(writer, note, "// ", "// ");
    }
    writer->starts_block = false;
}

void write_line(Writer *writer, const char *format, ...)
{
    Text line = {.arena = writer->text.arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    write_pending_note(writer);
    write_wrapped(writer, text_string(&line), "", "    ");
    writer->starts_block = line.length && line.bytes[line.length - 1] == '{';
}

void write_comment(Writer *writer, const char *comment)
{
    write_pending_note(writer);
    write_wrapped(writer, comment, "// ", "// ");
}

size_t open_scope(Writer *writer)
{
    return writer->scope.count;
}

void close_scope(Writer *writer, size_t mark)
{
    while (writer->scope.count > mark)
        map_put_number(&writer->in_use, writer->scope.items[--writer->scope.count], 0);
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

const char *declare_variable(Writer *writer, Variable *variable)
{
    Emitter *emitter = writer->emitter;
    Name base = legal_name(emitter, variable->name ? variable->name : wanted_name(writer, variable)), name = base;
    size_t tried = map_number(&writer->next_number, base), number = tried > FEW_NAMESAKES ? tried : 2;
    for (; map_number(&writer->in_use, name) || is_global_name(emitter, name); number++)
        name = legal_name(emitter, intern_format(emitter->module->context, "%s_%zu", base, number));
    map_put_number(&writer->next_number, base, number);
    map_put_number(&writer->in_use, name, 1);
    PUSH(writer->layout->arena, writer->scope, name);
    variable->name = name;
    variable->is_declared = true;
    note_variable_type(emitter, variable->type);
    return format_string(writer->layout->arena, "%s%s", variable->is_precise ? "precise " : "",
                         declarator(emitter, variable->type, name));
}
